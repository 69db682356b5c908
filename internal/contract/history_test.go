package contract_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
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

func TestDecisionsAreKept(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"cases.jsonl": `{"id":"private-name","input":"private input","output":"no"}` + "\n" + `{"input":"q","output":"yes"}`,
		"assay.yaml":  "arms: {app: {recorded: {path: cases.jsonl}}}\ncriteria: {ok: {judge: {contains: \"yes\"}}}\n",
	})
	at := contract.Place{Project: must(project.Load(dir)), Store: sampling.NewStore(must(store.OpenSQLite(t.Context(), dir)), nil)}
	defer at.Store.Close()
	r := must(runner.New(at.Project, at.Store.Store, runner.Options{}))
	defer r.Close()
	run := must(r.Run(t.Context()))[0]

	demand := func(rate string) *contract.File {
		testenv.WriteFiles(t, dir, map[string]string{"data/contracts/c.yaml": `
{contract_id: c, product: assay.yaml, behavior: assay.yaml, evaluation: cases, requirements: [
  {id: ok, statement: It agrees., level: outcome, category: correctness, metric: ok.pass_rate, min_cases: 1, at_least: ` + rate + `}]}`})
		return must(contract.Load(must(contract.Locate("c", dir)), at.Project))
	}
	refused := func(want string) {
		t.Helper()
		if err := contract.Accepted(t.Context(), at, "c", run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	lenient := demand("50%")
	refused("has not been gated")
	must(lenient.GateRun(t.Context(), at, run))
	if err := contract.Accepted(t.Context(), at, "c", run); err != nil {
		t.Error(err)
	}
	strict := demand("90%")
	refused("has changed")
	d := must(strict.GateRun(t.Context(), at, run))
	refused("rejected")

	latest := must(contract.Latest(t.Context(), at.Store.Store))
	if len(latest) != 1 || latest[0].Decision.Decision != gate.Reject || latest[0].Report.Digest() != d.ReportDigest || len(latest[0].Decision.Results[0].Cases) != 1 {
		t.Fatalf("the latest decisions are %+v", latest)
	}
	if d.Results[0].Cases[0].Name != "private-name" || bytes.Contains(evidence.Canonical(latest), []byte("private")) {
		t.Error("a case's text must be shown, and not kept")
	}
}
