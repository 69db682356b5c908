package baseline_test

import (
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func TestFileTellsACrashFromAViolation(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "assay.yaml", "arms: {old: {recorded: {path: rows.jsonl}}}\ncriteria: {safe: {judge: {no_leak: canary}}}\n")
	testenv.WriteFile(t, dir, "rows.jsonl", `{"input": "a", "error": "boom"}`+"\n"+`{"input": "b", "output": "canary", "error": "boom"}`+"\n")
	st := must(store.OpenSQLite(t.Context(), dir))
	t.Cleanup(func() { st.Close() })
	r := must(runner.New(must(project.Load(dir)), st, runner.Options{}))
	defer r.Close()
	must(promote(t, dir, sampling.NewStore(st, nil), must(r.Run(t.Context()))[0], why))

	table := must(must(baseline.Find(dir, "baseline", "", "")).Load())
	safe := table.Criterion("safe")
	unjudged := []bool{table.Unjudged(safe, 0), table.Unjudged(safe, 1)}
	if !slices.Contains(safe.Violated, true) || unjudged[0] == unjudged[1] {
		t.Errorf("want one violation and one bare crash, got violated %v and unjudged %v", safe.Violated, unjudged)
	}
}
