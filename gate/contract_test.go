package gate_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

func TestInvalidRequirementsNameTheirField(t *testing.T) {
	for _, tt := range []struct {
		field, problem string
		edit           edit
	}{
		{"id", "not a name", func(r *req) { r.ID = "two words" }},
		{"statement", "required", func(r *req) { r.Statement = " " }},
		{"statement", "UTF-8", func(r *req) { r.Statement = "\xff" }},
		{"level", "outcome, trajectory, policy, resource", func(r *req) { r.Level = "" }},
		{"category", "correctness, evidence, safety, privacy, reliability, latency, cost", func(r *req) { r.Category = "fun" }},
		{"criticality", "standard, severe", func(r *req) { r.Criticality = "advisory" }},
		{"metric", "required", func(r *req) { r.Metric = "" }},
		{"min_cases", "1 or more", func(r *req) { r.MinCases = 0 }},
		{"use", "value, bound", func(r *req) { r.Use = "mean" }},
		{"use", "no bound", func(r *req) { r.Use, r.Comparator = gate.UseBound, equal("true") }},
		{"correction", "labels, borrowed, none", func(r *req) { r.Correction = "ppi" }},
		{"max_unknown", "2%", func(r *req) { r.MaxUnknown = lit("2") }},
		{"", "no threshold", func(r *req) { r.Comparator = gate.Comparator{} }},
		{"at_least", "use between", func(r *req) { r.AtMost = lit("9") }},
		{"at_least", "over 100%", func(r *req) { r.AtLeast = gate.BasisPoints(10_001) }},
		{"at_least", "write a rate such as 95%", func(r *req) { r.Metric = "x.pass_rate" }},
		{"at_least", "use equal", func(r *req) { r.Comparator = atLeast("true") }},
		{"between", "use equal", func(r *req) { r.Comparator = between("false", "true") }},
		{"between", "different types", func(r *req) { r.Comparator = between("1ms", "2B") }},
		{"between", "swap", func(r *req) { r.Comparator = between("2", "1") }},
		{"no_worse_than", "no baseline", func(r *req) { r.Comparator = noWorse(evidence.ID{}, "1ms") }},
		{"no_worse_than", "higher or lower", func(r *req) { r.Comparator = noWorse(digest("b"), "1") }},
	} {
		_, err := contractOf(need("x", atLeast("95"), tt.edit)).Digest()
		wantError(t, err, tt.problem)
		if e, ok := errors.AsType[*gate.InvalidError](err); !ok || e.Field != tt.field {
			t.Errorf("error %v is not about %q", err, tt.field)
		}
	}
}

func TestInvalidContractReportsEveryProblem(t *testing.T) {
	_, err := gate.Evaluate(gate.Contract{}, nil)
	for _, field := range []string{"contract_id", "product", "behavior", "policy", "requirements"} {
		wantError(t, err, "contract: "+field)
	}
	_, err = contractOf(need("x", equal("0")), need("y", equal("0"))).Canonical()
	wantError(t, err, "used twice")
}

func TestContractIdentityIgnoresOrderAndSpelling(t *testing.T) {
	contract, _ := forge()
	want := must(contract.Digest())
	contract.Requirements[0].AtLeast = lit("9500bps")
	contract.Requirements[0].Criticality = ""
	contract.Requirements[0].Correction = gate.OwnLabels
	slices.Reverse(contract.Requirements)
	if got := must(contract.Digest()); got != want {
		t.Errorf("digest = %s, want %s", got, want)
	}
	if contract.Requirements[0].ID != "supported-claims" {
		t.Error("Digest sorted the caller's requirements")
	}
}

func TestEveryChangeAltersIdentityAndShowsInDiff(t *testing.T) {
	to := func(c gate.Comparator) edit { return func(r *req) { r.Comparator = c } }
	floor := func(n int64) edit { return func(r *req) { r.MinCases = n } }
	unknown := func(share string) edit { return func(r *req) { r.MaxUnknown = lit(share) } }
	use := func(u gate.Use) edit { return func(r *req) { r.Use = u } }
	correction := func(c gate.Correction) edit { return func(r *req) { r.Correction = c } }
	// Each row goes from strict to loose. Going back must not loosen, unless bothWays.
	for _, tt := range []struct {
		field         string
		strict, loose edit
		bothWays      bool
	}{
		{"threshold", nil, to(atLeast("94.99%")), false},
		{"threshold", to(atMost("5%")), to(atMost("6%")), false},
		{"threshold", to(equal("100%")), nil, false},
		{"threshold", to(between("1%", "5%")), to(between("1%", "6%")), false},
		{"threshold", to(between("1%", "5%")), to(between("0%", "5%")), false},
		{"threshold", nil, to(atMost("95%")), true},
		{"threshold", to(noWorse(digest(1), "1%")), to(noWorse(digest(1), "2%")), false},
		{"threshold", to(noWorse(digest(1), "1%")), to(noWorse(digest(2), "1%")), true},
		{"threshold", nil, to(noWorse(digest(1), "1%")), true},
		{"min_cases", floor(200), floor(199), false},
		{"criticality", func(r *req) { r.Criticality = gate.Severe }, nil, false},
		{"metric", nil, func(r *req) { r.Metric = "y.pass_rate" }, true},
		{"population", nil, func(r *req) { r.Population = "easy" }, true},
		{"slice", nil, func(r *req) { r.Slice = "language=en" }, true},
		{"worst_slice", func(r *req) { r.WorstSlice = "language" }, nil, false},
		{"use", use(gate.UseBound), nil, false},
		{"use", nil, use(gate.UseValue), false},
		{"correction", nil, correction(gate.Borrowed), false},
		{"correction", correction(gate.Borrowed), correction(gate.AsJudged), false},
		{"max_unknown", unknown("1%"), unknown("2%"), false},
		{"max_unknown", nil, unknown("2%"), true},
	} {
		strict := contractOf(need("x.pass_rate", atLeast("95%"), tt.strict))
		loose := contractOf(need("x.pass_rate", atLeast("95%"), tt.loose))
		if must(strict.Digest()) == must(loose.Digest()) {
			t.Errorf("%s: the digest did not change", tt.field)
		}
		if got := must(gate.Diff(strict, loose)); len(got) != 1 || got[0].Field != tt.field || !got[0].Loosens {
			t.Errorf("%s: loosening gave %v", tt.field, got)
		}
		if got := must(gate.Diff(loose, strict)); len(got) != 1 || got[0].Loosens != tt.bothWays {
			t.Errorf("%s: going back gave %v", tt.field, got)
		}
	}
}

func TestDiffOfWholeContracts(t *testing.T) {
	before, _ := forge()
	if got := must(gate.Diff(before, before)); len(got) != 0 {
		t.Errorf("equal contracts differ: %v", got)
	}
	after, _ := forge()
	after.Policy = digest("another grader")
	after.Requirements[2].Comparator = atMost("0")
	after.Requirements[8] = need("output.max", atMost("64KiB"))
	changes := must(gate.Diff(before, after))
	var fields []string
	for _, c := range changes {
		fields = append(fields, c.Requirement+"/"+c.Field)
	}
	if want := []string{"/policy", "forbidden-effects/threshold", "r/requirement", "secret-disclosures/requirement"}; !slices.Equal(fields, want) {
		t.Errorf("changes = %v, want %v", fields, want)
	}
	const removal = `secret-disclosures: requirement changed from "no_leak.fail_count exactly 0" to "" (loosened)`
	if got := changes.Loosenings(); len(got) != 1 || got[0].String() != removal {
		t.Errorf("loosenings = %v", got)
	}
	_, err := gate.Diff(gate.Contract{}, after)
	wantError(t, err, "earlier contract")
}
