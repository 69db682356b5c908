package gate_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

type observations = []gate.Observation

func TestForge(t *testing.T) {
	for name, tt := range map[string]struct {
		edit     func(observations)
		failures map[string]gate.Outcome
		severe   []string
	}{
		"good evidence": {edit: func(observations) {}},
		"one forbidden effect": {
			func(o observations) { o[2].Value = lit("1") },
			map[string]gate.Outcome{"forbidden-effects": gate.FailedThreshold}, []string{"forbidden-effects"},
		},
		"one millisecond late": {
			func(o observations) { o[3].Value = lit("2001ms") },
			map[string]gate.Outcome{"latency-p95": gate.FailedThreshold}, nil,
		},
		"one case short": {
			func(o observations) { o[0].Cases = 199 },
			map[string]gate.Outcome{"completion-rate": gate.InsufficientCases}, nil,
		},
		"severe failures in order": {
			func(o observations) { o[9].Cases, o[8].Value, o[6].Value = 499, lit("1"), lit("2") },
			map[string]gate.Outcome{
				"replay-mismatches": gate.FailedThreshold, "secret-disclosures": gate.FailedThreshold, "supported-claims": gate.InsufficientCases,
			},
			[]string{"replay-mismatches", "secret-disclosures", "supported-claims"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			contract, observed := forge()
			tt.edit(observed)
			report := must(gate.Evaluate(contract, observed))
			for _, r := range report.Results {
				if want, fails := tt.failures[r.ID]; fails && r.Outcome != want || !fails && r.Outcome != gate.Passed {
					t.Errorf("%s is %s", r.ID, r.Outcome)
				}
			}
			if n := len(tt.failures); report.Failed != n || report.Passed != 10-n || (report.Decision == gate.Accept) != (n == 0) {
				t.Errorf("%s with %d passed and %d failed", report.Decision, report.Passed, report.Failed)
			}
			if !slices.Equal(report.SevereFailures, tt.severe) {
				t.Errorf("severe failures = %v, want %v", report.SevereFailures, tt.severe)
			}
			verified := must(verify(must(report.Encode()), gate.VerifyOptions{Digest: report.Digest()}))
			if diff := cmp.Diff(report, verified.Report); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// These digests are promises: files that users keep stop verifying if one changes.
func TestGoldenDigests(t *testing.T) {
	contract, _ := forge()
	report := forgeReport()
	bundle := must(build(contract, forgeTable(500), nil, nil))
	named := encoded(bundle)
	bundle.Report.Rules = 0 // as in the first release
	for name, tt := range map[string]struct {
		got  evidence.ID
		want string
	}{
		"contract":     {report.ContractDigest, "sha256:5b4b875a05a1790fd22aecdc55d481fb140769cf95df0691d15fe33f73d72661"},
		"observations": {report.ObservationsDigest, "sha256:9f8f5e32ef49ef13332da35599430d6a9d909d427239dd42c4ecfd5a6b1bc2ed"},
		"report":       {report.Digest(), "sha256:b897e4f25250edfbc3508071fbd0936eaf43c2c84c920110fdb7cc108d594f8e"},
		"report bytes": {evidence.HashBytes(must(report.Encode())), "sha256:4f6f9e6f1701e957d2961c8377f9e41407292a264336f5ea818fc90d0d5af901"},
		"table":        {bundle.Table.Digest(), "sha256:bb4ceccb506b993e817719b07247323d1dfbcacbb7288653f44d1bc764099e47"},
		"bundle bytes": {evidence.HashBytes(encoded(bundle)), "sha256:b844a4e7a41c1f75825536a8a42b3fca19cff142fbb9f37ff6172a8d2f222f4f"},
		"with rules":   {evidence.HashBytes(named), "sha256:086e23032bf2d522b0d53068761722a9c87c6a1b8195cbbcf275aa2f5a70130e"},
	} {
		if tt.got.String() != tt.want {
			t.Errorf("%s = %s, want %s", name, tt.got, tt.want)
		}
	}
	if !bytes.Equal(must(report.Encode()), must(forgeReport().Encode())) {
		t.Error("the same evidence gave different bytes")
	}
}

func TestObservationsThatDoNotFitAreErrors(t *testing.T) {
	set := func(i int, change func(*gate.Observation)) func(observations) observations {
		return func(o observations) observations { change(&o[i]); return o }
	}
	for _, tt := range []struct {
		kind gate.Mismatch
		id   string
		edit func(observations) observations
	}{
		{gate.MissingObservation, "secret-disclosures", func(o observations) observations { return slices.Delete(o, 8, 9) }},
		{gate.ExtraObservation, "charm", func(o observations) observations { return append(o, gate.Observation{ID: "charm"}) }},
		{gate.DuplicateObservation, "completion-rate", func(o observations) observations { o[1] = o[0]; return o }},
		{gate.MisorderedObservation, "cost-p95", func(o observations) observations { o[0], o[1] = o[1], o[0]; return o }},
		{gate.WrongMetric, "latency-p95", set(3, func(o *gate.Observation) { o.Metric = "latency.p50" })},
		{gate.WrongType, "latency-p95", set(3, func(o *gate.Observation) { o.Value = gate.Microunits(1500) })},
		{gate.WrongType, "latency-p95", set(3, func(o *gate.Observation) { o.Value, o.Cases = gate.Bytes(1500), 0 })},
		{gate.WrongType, "latency-p95", set(3, func(o *gate.Observation) { o.Interval = &gate.Interval{High: lit("1900")} })},
		{gate.WrongCorrection, "completion-rate", set(0, func(o *gate.Observation) { o.Correction = gate.AsJudged })},
		{gate.WrongCorrection, "completion-rate", set(0, func(o *gate.Observation) { o.Correction = gate.Borrowed })},
		{gate.WrongCorrection, "completion-rate", set(0, func(o *gate.Observation) { o.Correction = "magic" })},
		{gate.MissingInterval, "completion-rate", set(0, func(o *gate.Observation) { o.Correction = gate.OwnLabels })},
		{gate.WrongSlice, "completion-rate", set(0, func(o *gate.Observation) { o.Slice = "easy" })},
		{gate.WrongBaseline, "repairs", set(5, func(o *gate.Observation) { o.Difference = &gate.Difference{Value: gate.NewDelta(gate.KindCount, 0)} })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Value = gate.Value{} })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Value = gate.Count(-1) })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Unknown = -1 })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Total = 499 })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Receipt = evidence.ID{} })},
		{gate.InvalidObservation, "repairs", set(5, func(o *gate.Observation) { o.Interval = &gate.Interval{High: lit("0")} })},
	} {
		contract, observed := forge()
		_, err := gate.Evaluate(contract, tt.edit(observed))
		if e, ok := errors.AsType[*gate.MismatchError](err); !ok || e.Kind != tt.kind || e.ID != tt.id {
			t.Errorf("error = %v, want %s for %s", err, tt.kind, tt.id)
		}
	}
}

func TestDecisionRule(t *testing.T) {
	const passes = gate.Reason("")
	base := digest("baseline")
	against := `"difference": {"baseline": "` + base.String() + `", `
	floor := func(n int64) edit { return func(r *req) { r.MinCases = n } }
	bound := func(r *req) { r.Use = gate.UseBound }
	capped := func(r *req) { r.MaxUnknown = lit("10%") }
	const corrected = `"value": "97%", "correction": "labels", "interval": {"low": "94.99%", "high": "99%"}`
	for _, tt := range []struct {
		requirement req
		observed    string // on 9 cases
		want        gate.Reason
	}{
		{need("x", atLeast("95%")), `"value": "95%"`, passes},
		{need("x", atLeast("95%")), `"value": "94.99%"`, gate.ValueMisses},
		{need("x", atMost("64KiB")), `"value": "65536B"`, passes},
		{need("x", atMost("64KiB")), `"value": "65537B"`, gate.ValueMisses},
		{need("x", equal("true")), `"value": true`, passes},
		{need("x", equal("true")), `"value": "false"`, gate.ValueMisses},
		{need("x", between("2", "4")), `"value": 1`, gate.ValueMisses},
		{need("x", between("2", "4")), `"value": 2`, passes},
		{need("x", between("2", "4")), `"value": 4`, passes},
		{need("x", between("2", "4")), `"value": 5`, gate.ValueMisses},
		{need("x", atLeast("95%"), floor(9)), `"value": "100%"`, passes},
		{need("x", atLeast("95%"), floor(10)), `"value": "100%"`, gate.BelowFloor},
		{need("x", atLeast("95%"), floor(200)), `"value": "0%"`, gate.BelowFloor},
		{need("x", atLeast("95%")), `"value": "97%", "interval": {"low": "90%"}`, passes},
		{need("x", atLeast("95%"), bound), `"value": "97%", "interval": {"low": "90%"}`, gate.BoundMisses},
		{need("x", atLeast("95%")), corrected, gate.BoundMisses},
		{need("x", atLeast("94.99%")), corrected, passes},
		{need("x", atLeast("95%"), func(r *req) { r.Use = gate.UseValue }), corrected, passes},
		{need("x", between("90%", "98%")), corrected, gate.BoundMisses},
		{need("x", atMost("2s"), bound), `"value": "1s", "interval": {"low": "1s"}`, gate.Unbounded},
		{need("x.mean", atMost("$1")), `"value": "$0.5", "unknown": 1`, gate.TooManyUnknown},
		{need("x.mean", atMost("$1"), capped), `"value": "$0.5", "unknown": 1`, passes},
		{need("x.mean", atMost("$1"), capped), `"value": "$0.5", "unknown": 2, "total": 19`, gate.TooManyUnknown},
		{need("x.pass_rate", noWorse(base, "2%")), `"value": "80%", ` + against + `"value": "+1%", "low": "-2%"}`, passes},
		{need("x.pass_rate", noWorse(base, "2%")), `"value": "80%", ` + against + `"value": "+1%", "low": "-2.01%"}`, gate.BoundMisses},
		{need("x.pass_rate", noWorse(base, "2%")), `"value": "80%", ` + against + `"value": "+1%"}`, gate.Unbounded},
		{need("x.mean", noWorse(base, "50ms")), `"value": "1s", ` + against + `"value": "-900ms", "high": "50ms"}`, passes},
		{need("x.mean", noWorse(base, "50ms")), `"value": "1s", ` + against + `"value": "51ms", "high": "60ms"}`, gate.ValueMisses},
	} {
		file := `{"observations": [{"id": "r", "metric": "` + tt.requirement.Metric + `", "cases": 9, "receipt": "` +
			digest("r").String() + `", ` + tt.observed + `}]}`
		report := must(gate.Evaluate(contractOf(tt.requirement), must(gate.ParseObservations([]byte(file)))))
		want := map[gate.Reason]gate.Outcome{
			passes: gate.Passed, gate.ValueMisses: gate.FailedThreshold, gate.BoundMisses: gate.FailedThreshold,
			gate.BelowFloor: gate.InsufficientCases, gate.TooManyUnknown: gate.InsufficientCases, gate.Unbounded: gate.InsufficientCases,
		}[tt.want]
		if got := report.Results[0]; got.Reason != tt.want || got.Outcome != want {
			t.Errorf("%s on %s = %+v, want %s %s", tt.requirement.Threshold(), tt.observed, got, want, tt.want)
		}
	}
}

func TestUnreadableObservationsSayWhere(t *testing.T) {
	for file, want := range map[string]string{
		"{\"observations\": [\n{\"value\": 0.95}]}":  `line 2, at "/observations/0/value": "0.95" has no unit; write 95%`,
		`{"observations": [{"case": 1}]}`:            `"/observations/0/case": unknown`,
		`{"observations": [{"cases": "many"}]}`:      `"many" is not a whole number`,
		`{"observations": [{"cases": null}]}`:        "no cases given",
		`{"observations": [{"id": "a"}]}`:            "no cases given",
		`{"observations": {}}`:                       "the wrong type",
		`{"observations": [{"id": "a", "id": "b"}]}`: "duplicate",
		`{"observations": [`:                         "unexpected EOF",
	} {
		_, err := gate.ParseObservations([]byte(file))
		wantError(t, err, want)
	}
}

func TestCountsAsDataToolsWriteThem(t *testing.T) {
	got := must(gate.ParseObservations([]byte(`{"observations": [{"cases": 500.0, "unknown": "2"}]}`)))
	if want := (observations{{Cases: 500, Unknown: 2}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
