package contract_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func TestLockWithoutCasesInAnEmptyStore(t *testing.T) {
	const a, b, c = `{"input":"a"}` + "\n", `{"input":"b"}` + "\n", `{"input":"c"}` + "\n"
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml": "datasets: {d: {path: d.jsonl}}\ncriteria: {ok: {judge: {contains: a}}}\n",
		"k.yaml": `{contract_id: k, product: assay.yaml, behavior: assay.yaml, evaluation: d, requirements: [
  {id: ok, statement: It agrees., level: outcome, category: correctness, metric: ok.pass_rate, min_cases: 1, at_least: 90%}]}`,
	})
	freeze := func(rows string) (*contract.Frozen, error) {
		testenv.WriteFiles(t, dir, map[string]string{"d.jsonl": rows})
		at := contract.Place{Project: must(project.Load(dir)), Store: sampling.NewStore(must(store.OpenSQLite(t.Context(), t.TempDir())), nil)}
		defer at.Store.Close()
		return must(contract.Load(at.Project.Path("k.yaml"), at.Project)).Freeze(t.Context(), at, "")
	}
	path := must(freeze(a + b)).Lock
	lists := regexp.MustCompile(`(?s),\s*"graders":.*"cases": "[^"]*"`)
	bare := lists.ReplaceAllString(string(must(os.ReadFile(path))), "")

	for rows, allowed := range map[string]bool{a + b: true, a + b + c: true, a: false, a + c: false} {
		testenv.WriteFiles(t, dir, map[string]string{"k.lock.json": bare})
		if _, err := freeze(rows); (err == nil) != allowed {
			t.Errorf("freezing %q without a reason gave %v", rows, err)
		}
		if listed := lists.Match(must(os.ReadFile(path))); listed != allowed {
			t.Errorf("after freezing %q, the lock lists its cases: %v", rows, listed)
		}
	}
}
