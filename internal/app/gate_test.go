package app_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
)

// withContract adds the contract "ship", which asks for a pass rate of 90%.
func withContract(t *testing.T) *rivals {
	r := evaluatedRivals(t)
	testenv.Must(r.InitContract(t.Context(), app.InitContractRequest{Name: "ship"}))
	return r
}

func TestInitContractRefusesABadNameOrEvaluation(t *testing.T) {
	r := writeRivals(t)
	_, err := r.InitContract(t.Context(), app.InitContractRequest{Name: "../up"})
	r.refuses(notice.InvalidRequest, err)
	_, err = r.InitContract(t.Context(), app.InitContractRequest{Name: "ship", Evaluation: "other"})
	r.refuses(notice.NotFound, err)
}

func TestALoosenedContractNeedsAReason(t *testing.T) {
	r, ctx := withContract(t), t.Context()
	_, err := r.DiffContract(ctx, app.DiffContractRequest{Contract: "ship"})
	if next := notice.NextAfter(err); next == nil || next.Code != notice.ContractFreeze {
		t.Errorf("before freezing: %v, then %v", err, next)
	}
	testenv.Must(r.FreezeContract(ctx, app.FreezeContractRequest{Contract: "ship"}))
	const path = "data/contracts/ship.yaml"
	strict := string(testenv.Must(os.ReadFile(filepath.Join(r.dir, path))))
	testenv.WriteFiles(t, r.dir, map[string]string{"old.yaml": strict, path: strings.ReplaceAll(strict, "90%", "50%")})

	for _, old := range []string{"", "old.yaml"} {
		if changes := testenv.Must(r.DiffContract(ctx, app.DiffContractRequest{Contract: "ship", Old: old})); changes.Loosened != 1 {
			t.Errorf("since %q: %+v", old, changes)
		}
	}
	_, err = r.Gate(ctx, app.GateRequest{Contract: "ship", Arm: "v1"})
	r.refuses(notice.OutOfDate, err)
	_, err = r.FreezeContract(ctx, app.FreezeContractRequest{Contract: "ship"})
	r.refuses(notice.Refused, err)
	if frozen := testenv.Must(r.FreezeContract(ctx, app.FreezeContractRequest{Contract: "ship", Reason: "half will do now"})); frozen.Version != 2 {
		t.Errorf("frozen as version %d", frozen.Version)
	}
}

func TestDecisionsAreListed(t *testing.T) {
	r, ctx := withContract(t), t.Context()
	if gates := testenv.Must(r.Gates(ctx)); len(gates.Decisions) != 0 || !slices.Equal(gates.Ungated, []string{"ship"}) {
		t.Errorf("before any gate: %+v", gates)
	}
	_, err := r.LastDecision(ctx, app.LastDecisionRequest{ContractID: "ship"})
	r.refuses(notice.NotFound, err)
	for _, arm := range []string{"v1", "v2"} {
		testenv.Must(r.Gate(ctx, app.GateRequest{Contract: "ship", Arm: arm}))
	}
	if gates := testenv.Must(r.Gates(ctx)); len(gates.Decisions) != 2 || gates.Ungated != nil {
		t.Errorf("after two: %+v", gates)
	}
	newest := testenv.Must(r.LastDecision(ctx, app.LastDecisionRequest{ContractID: "ship"}))
	ofV1 := testenv.Must(r.LastDecision(ctx, app.LastDecisionRequest{ContractID: "ship", Arm: new("v1")}))
	if newest.Decision.Decision != gate.Accept || ofV1.Decision.Decision != gate.Reject || !slices.Equal(newest.Arms, []string{"v1", "v2"}) {
		t.Errorf("the newest is %s and v1's %s, among %v", newest.Decision.Decision, ofV1.Decision.Decision, newest.Arms)
	}
}

func TestGateRefusesARequestThatContradictsItself(t *testing.T) {
	r := withContract(t)
	for _, request := range []app.GateRequest{
		{}, {Arm: "v1", Observations: "seen.json"}, {Arm: "v1", Bundle: true}, {Observations: "seen.json", Out: "out.json", Bundle: true},
	} {
		request.Contract = "ship"
		_, err := r.Gate(t.Context(), request)
		r.refuses(notice.InvalidRequest, err)
	}
	_, err := r.Gate(t.Context(), app.GateRequest{Contract: "ship", Arm: "v1", Out: filepath.Join(r.dir, "data/contracts/ship.yaml")})
	r.refuses(notice.Exists, err)
}

func TestASignedBundleVerifiesUntilItIsEdited(t *testing.T) {
	r, ctx := withContract(t), t.Context()
	name, bundle := filepath.Join(r.dir, "release"), filepath.Join(r.dir, "bundle.json")
	keys := testenv.Must(r.Keygen(name))
	_, err := r.Keygen(name)
	r.refuses(notice.Exists, err)

	d := testenv.Must(r.Gate(ctx, app.GateRequest{Contract: "ship", Arm: "v1", Out: bundle, Bundle: true, SigningKey: keys.Private}))
	request := app.VerifyRequest{Path: bundle, Digest: d.ReportDigest.String(), PublicKey: keys.Public}
	if v := testenv.Must(r.Verify(ctx, request)); !v.Verified || v.Rows != 120 || v.KeyID == "" || v.Decision != gate.Reject {
		t.Errorf("as written: %+v", v)
	}
	edited := bytes.Replace(testenv.Must(os.ReadFile(bundle)), []byte(`"cells":"F"`), []byte(`"cells":"P"`), 1)
	testenv.WriteFile(t, r.dir, "bundle.json", string(edited))
	if v := testenv.Must(r.Verify(ctx, request)); v.Verified || v.Problem == "" {
		t.Errorf("as edited: %+v", v)
	}
}

func TestAContractLeadsToItsProject(t *testing.T) {
	r, outside := withContract(t), t.TempDir()
	path := filepath.Join(r.dir, "data", "contracts", "ship.yaml")
	if dir, name := app.ProjectOfContract(outside, path); dir != filepath.Dir(path) || name != path {
		t.Errorf("from outside: %s in %s", name, dir)
	}
	if dir, name := app.ProjectOfContract(r.dir, "ship"); dir != r.dir || name != "ship" {
		t.Errorf("from inside: %s in %s", name, dir)
	}
}
