package baseline_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// evaluated returns a project with a run of 60 labelled rows, in groups and with tags.
func evaluated(t *testing.T, options runner.Options) (string, *store.Store, store.Run) {
	dir := t.TempDir()
	var rows strings.Builder
	for i := range 60 {
		fmt.Fprintf(&rows, `{"input":"secret question %d","output":"a%d","group_id":"g%d","tags":["a, \"b\"","n%d"],"judged":%t,"human":%t,"latency_ms":%d.5}`+"\n",
			i, i, i/3, i%2, i%3 > 0, i%4 > 0, i)
	}
	for name, content := range map[string]string{"rows.jsonl": rows.String(), "assay.yaml": `
arms:
  old: {recorded: {path: rows.jsonl, labels: {correct: human}}}
criteria:
  correct: {question: "Right?\nresults: |\nReally?", judge: {recorded: {field: judged}}}
  has_one: {judge: {contains: "1"}}
`} {
		testenv.WriteFile(t, dir, name, content)
	}
	st := must(store.OpenSQLite(t.Context(), dir))
	t.Cleanup(func() { st.Close() })
	r := must(runner.New(must(project.Load(dir)), st, options))
	defer r.Close()
	return dir, st, must(r.Run(t.Context()))[0]
}

var why = baseline.Promotion{Reason: "the first version"}

func TestFileGivesBackTheTable(t *testing.T) {
	dir, st, run := evaluated(t, runner.Options{})
	path := must(promote(t, dir, sampling.NewStore(st, nil), run, why)).Path()
	content := must(os.ReadFile(path))
	if bytes.Contains(content, []byte("secret question")) {
		t.Error("the file holds a case's text")
	}
	must(0, os.WriteFile(path, bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")), 0o600))

	want := must(results.LoadSnapshot(t.Context(), sampling.NewStore(st, nil), run, "test"))
	got := must(must(baseline.Find(dir, "baseline", "", "")).Load())
	if !bytes.Equal(evidence.Canonical(want.Run.Manifest), evidence.Canonical(got.Run.Manifest)) {
		t.Error("the manifest differs")
	}
	if diff := cmp.Diff([]any{want.IDs, want.Rows}, []any{got.IDs, got.Rows}, cmpopts.IgnoreFields(results.Row{}, "ItemRow", "ExecutionRow")); diff != "" {
		t.Error(diff)
	}
	summary := func(table *results.Table) (out []any) {
		for _, c := range table.Criteria {
			out = append(out, c.Name(), c.Outcomes, c.Labels, string(evidence.Canonical(must(sampling.RateOf(t.Context(), table, c, nil)))))
		}
		for _, m := range table.Metrics {
			out = append(out, string(evidence.Canonical(report.Summarise(table, m))))
		}
		return out
	}
	if diff := cmp.Diff(summary(want.Table), summary(got.Table)); diff != "" {
		t.Error(diff)
	}

	must(0, os.WriteFile(path, bytes.Replace(content, []byte(",F,"), []byte(",P,"), 1), 0o600))
	if err := baseline.Check(dir); err == nil || !strings.Contains(err.Error(), "changed after it was promoted") {
		t.Errorf("an edited verdict gave %v", err)
	}
}

func TestNames(t *testing.T) {
	dir, st, run := evaluated(t, runner.Options{})
	if _, err := baseline.Find(dir, "baseline", "", ""); !errors.Is(err, baseline.ErrNone) {
		t.Errorf("with none: %v", err)
	}
	for _, goal := range []string{"cheap", "cheap", "best"} {
		must(promote(t, dir, sampling.NewStore(st, nil), run, baseline.Promotion{Reason: why.Reason, Goal: goal}))
	}
	for ask, want := range map[[2]string]string{
		{"baseline", "cheap"}: "002-old", {"baseline:best", "cheap"}: "003-old", {"baseline:001-old", ""}: "001-old",
	} {
		if got := must(baseline.Find(dir, ask[0], "rows", ask[1])).Name; got != want {
			t.Errorf("%q is %s, want %s", ask, got, want)
		}
	}
	if _, err := baseline.Find(dir, "baseline", "", ""); err == nil || !strings.Contains(err.Error(), "several goals") {
		t.Errorf("with two goals: %v", err)
	}
}

func TestSampleIsRefused(t *testing.T) {
	dir, st, run := evaluated(t, runner.Options{Sample: 10})
	if _, err := promote(t, dir, sampling.NewStore(st, nil), run, why); err == nil || !strings.Contains(err.Error(), "is a sample") {
		t.Errorf("got %v", err)
	}
}

func promote(t *testing.T, dir string, st *results.Store, run store.Run, p baseline.Promotion) (*baseline.Baseline, error) {
	draft, err := baseline.Prepare(t.Context(), dir, st, run, p)
	if err != nil {
		return nil, err
	}
	return draft.Baseline, draft.Save()
}
