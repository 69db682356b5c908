package runner

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// A page is no multiple of itemsPerCase, so pages end in the middle of units.
const (
	plannedCases   = 200
	itemsPerCase   = 3
	plannedRepeats = 2
)

// startedJob returns a run that is stored, with none of its units done.
func startedJob(t *testing.T) *Job {
	var cases strings.Builder
	for i := range plannedCases * itemsPerCase {
		fmt.Fprintf(&cases, `{"input": "question %d", "reference": "answer %d"}`+"\n", i%plannedCases, i)
	}
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"cases.jsonl": cases.String(),
		"assay.yaml": `
datasets: {qa: {path: cases.jsonl}}
models: {app: {provider: fake}}
arms: {v1: {model: app, prompt: "{{input}}"}}
criteria: {correct: {judge: {contains: "{{reference}}"}}}
`,
	})
	st := testenv.Must(store.OpenSQLite(t.Context(), dir))
	t.Cleanup(func() { st.Close() })
	r := testenv.Must(New(testenv.Must(project.Load(dir)), st, Options{Repeats: plannedRepeats}))
	t.Cleanup(func() { r.Close() })
	return testenv.Must(r.Start(t.Context()))[0]
}

// wholeUnits names the units of a plan, each of which must have all its case's items.
func wholeUnits(t *testing.T, plan iter.Seq2[Unit, error]) (names []string) {
	t.Helper()
	for unit, err := range plan {
		testenv.Check(t, err)
		name := fmt.Sprintf("case %d, slot %d", unit.Case, unit.Slot)
		if len(unit.items) != itemsPerCase {
			t.Fatalf("%s has %d items, want %d", name, len(unit.items), itemsPerCase)
		}
		names = append(names, name)
	}
	return names
}

func TestSpansHoldEachUnitThatIsLeftOnce(t *testing.T) {
	job, ctx := startedJob(t), t.Context()
	all := wholeUnits(t, job.Units(ctx))
	if len(all) != plannedCases*plannedRepeats {
		t.Fatalf("%d units, want %d", len(all), plannedCases*plannedRepeats)
	}
	// An odd size ends spans between the repeats of a case.
	spans := testenv.Must(job.Spans(ctx, func() int { return 7 }))
	for unit, err := range job.UnitsOf(ctx, spans[0]) {
		testenv.Check(t, err)
		testenv.Check(t, job.Do(ctx, unit))
	}
	testenv.Check(t, job.runner.store.Flush())
	var left []string
	for _, span := range spans {
		left = append(left, wholeUnits(t, job.UnitsOf(ctx, span))...)
	}
	if diff := cmp.Diff(all[7:], left); diff != "" {
		t.Errorf("units left (-want +got):\n%s", diff)
	}
}
