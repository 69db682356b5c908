package gate_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

var (
	check   = gate.Column{}
	judge   = gate.Column{Fallible: true}
	micros  = gate.Column{Kind: gate.KindMilliseconds, Scale: 1000}
	counter = gate.Column{Kind: gate.KindCount}
)

// summary builds and verifies a bundle for one requirement, and describes its observation and result.
func summary(r req, table draft, estimator gate.Estimator, baselines ...draft) string {
	bundle := must(build(contractOf(r), table, baselines, estimator))
	must(verify(encoded(bundle), gate.VerifyOptions{Estimator: estimator}))
	o, result := bundle.Report.Observations[0], bundle.Report.Results[0]
	text := o.Value.String()
	if o.Interval != nil {
		text += fmt.Sprintf(" [%s,%s]", o.Interval.Low, o.Interval.High)
	}
	if d := o.Difference; d != nil {
		text += fmt.Sprintf(" %s [%s,%s]", d.Value, d.Low, d.High)
	}
	text += fmt.Sprintf(" on %d", o.Cases)
	for _, word := range []string{o.Slice, string(o.Correction), string(result.Reason)} {
		if word != "" {
			text += " " + word
		}
	}
	return text
}

func maxUnknown(share string) edit { return func(r *req) { r.MaxUnknown = lit(share) } }
func minCases(n int64) edit        { return func(r *req) { r.MinCases = n } }
func byLanguage(r *req)            { r.WorstSlice = "lang" }
func useValue(r *req)              { r.Use = gate.UseValue }
func useBound(r *req)              { r.Use = gate.UseBound }
func borrowed(r *req)              { r.Correction = gate.Borrowed }

func TestAggregation(t *testing.T) {
	collapsed := times(96, "P/lang=en") + "P/lang=fr F/lang=fr F/lang=fr"
	for _, tt := range []struct {
		name        string
		requirement req
		column      gate.Column
		rows, want  string
	}{
		{"99.996% is not 100%", need("x.pass_rate", equal("100%")), check, times(24_999, "P") + "F", "99.99% on 25000 value_misses"},
		{"a floor rounds down", need("x.pass_rate", atLeast("66.67%")), check, "P P F", "66.66% on 3 value_misses"},
		{"a ceiling rounds up", need("x.pass_rate", atMost("33.33%")), check, "P F F", "33.34% on 3 value_misses"},
		{"just under a range", need("x.mean", between("2", "3")), counter, "2 2 1", "1 on 3 value_misses"},
		{"just over a range", need("x.mean", between("2", "3")), counter, "3 3 4", "4 on 3 value_misses"},
		{"a microsecond late", need("x.max", atMost("2s")), micros, "5 2000001", "2001ms on 2 value_misses"},
		{"only the sum is rounded", need("x.sum", atMost("1ms")), micros, "300 300 400", "1ms on 3"},
		{"min", need("x.min", atLeast("2")), counter, "5 2 9", "2 on 3"},
		{"quantile on a rank", need("x.p95", atMost("1")), counter, "9 " + times(19, "1"), "1 on 20"},
		{"quantile between ranks", need("x.p95", atMost("1")), counter, "9 " + times(18, "1"), "9 on 19 value_misses"},
		{"repeats fill no floor", need("x.pass_rate", atLeast("50%"), minCases(3)), check, "P,P,P P,F", "75% on 2 below_floor"},
		{"unknowns fill no floor", need("x.pass_rate", atLeast("50%"), minCases(3)), check, "P P U", "66.66% on 2 below_floor"},
		{"not applicable is left out", need("x.pass_rate", equal("100%")), check, "P - -", "100% on 1"},
		{"nothing applicable", need("x.fail_count", equal("0")), check, "- -", "0 on 0 below_floor"},
		{"nothing measured", need("x.max", atMost("1")), counter, "U", "0 on 0 below_floor"},
		{"unknown as a failure", need("x.fail_count", equal("0")), check, "P U", "1 on 1 value_misses"},
		{"unknown as a pass", need("x.pass_rate", atMost("10%")), check, "F U", "50% on 1 value_misses"},
		{"unknown is not all passing", need("x.all_pass", equal("true")), check, "P U", "false on 1 value_misses"},
		{"all pass", need("x.all_pass", equal("true")), check, "P P", "true on 2"},
		{"unknown within its cap", need("x.pass_rate", equal("100%"), maxUnknown("25%")), check, "P P P U", "100% on 3"},
		{"unknown over its cap", need("x.pass_rate", equal("100%"), maxUnknown("25%")), check, "P P U", "100% on 2 too_many_unknown"},
		{"missing is never zero", need("x.mean", atMost("9")), counter, "4 U", "4 on 1 too_many_unknown"},
		{"a total hides a language", need("x.pass_rate", atLeast("95%")), check, collapsed, "97.97% on 99"},
		{"its slice does not", need("x.pass_rate", atLeast("95%"), func(r *req) { r.Slice = "lang=fr" }), check, collapsed, "33.33% on 3 value_misses"},
		{"nor the worst slice", need("x.pass_rate", atLeast("95%"), byLanguage), check, collapsed, "33.33% on 3 lang=fr value_misses"},
		{"each slice has the floor", need("x.pass_rate", atLeast("50%"), byLanguage, minCases(2)), check, "P/lang=en F/lang=en P/lang:fr", "100% on 1 lang:fr below_floor"},
		{"untagged cases are a slice", need("x.pass_rate", atLeast("50%"), byLanguage), check, "P/lang=en F/language=en", "0% on 1 lang= value_misses"},
		{"the closest passing slice", need("x.max", atMost("9"), byLanguage), counter, "1/lang=de 7/lang=en 3/lang=fr", "7 on 1 lang=en"},
		{"a population", need("x.sum", atMost("9"), func(r *req) { r.Population, r.Slice = "test", "a" }), counter, "1/test/a 2/test 4/a", "1 on 1"},
		{"a judge taken at its word", need("x.pass_rate", atLeast("50%"), func(r *req) { r.Correction = gate.AsJudged }), judge, "P=F P", "100% on 2 none"},
		{"a judge's count", need("x.fail_count", equal("0")), judge, "P P", "0 on 2 none"},
		{"a failure that the judge missed", need("x.fail_count", equal("0")), judge, "P P=F", "1 on 2 none value_misses"},
	} {
		if got := summary(tt.requirement, tableOf(tt.column, tt.rows), nil); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestEstimates(t *testing.T) {
	calibrated := gate.Column{Fallible: true, Calibration: evidence.Text("9 of 9")}
	for _, tt := range []struct {
		name        string
		requirement req
		column      gate.Column
		rows, want  string
	}{
		{"an exact rate goes by its value", need("x.pass_rate", atLeast("75%")), check, "P P P F", "75% [70%,80%] on 4"},
		{"limits round outward", need("x.pass_rate", atLeast("62%"), useBound), check, "P P F", "66.66% [61.66%,71.67%] on 3 bound_misses"},
		{"unknowns widen the limits", need("x.pass_rate", atLeast("1%")), check, "P F U U", "25% [22.5%,77.5%] on 2"},
		{"capped unknowns do not", need("x.pass_rate", atLeast("1%"), maxUnknown("50%")), check, "P F U U", "50% [45%,55%] on 2"},
		{"a corrected rate goes by its bound", need("x.pass_rate", atLeast("75%")), judge, "P@1=F P P P", "75% [70%,80%] on 4 labels bound_misses"},
		{"unless told otherwise", need("x.pass_rate", atLeast("75%"), useValue), judge, "P@1=F P P P", "75% [70%,80%] on 4 labels"},
		{"a label answers an unknown", need("x.pass_rate", atLeast("95%")), judge, "U=P P", "100% [95%,100%] on 2 labels"},
		{"borrowing", need("x.pass_rate", atLeast("45%"), borrowed), calibrated, "P P", "50% [45%,55%] on 2 borrowed"},
		{"borrowing with an unknown", need("x.pass_rate", atLeast("45%"), borrowed), calibrated, "P U", "25% [22.5%,77.5%] on 1 borrowed value_misses"},
		{"own labels do for borrowed", need("x.pass_rate", atLeast("45%"), borrowed), judge, "P=P", "100% [95%,100%] on 1 labels"},
		{"nothing judged", need("x.pass_rate", atLeast("45%"), useBound), check, "U", "0% [,] on 0 below_floor"},
		{"a mean", need("x.mean", atMost("501ms"), useBound), micros, "1000 1001", "2ms [0ms,502ms] on 2 bound_misses"},
	} {
		if got := summary(tt.requirement, tableOf(tt.column, tt.rows), plusMinus(500)); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
	open := func(gate.Sample) (gate.Estimate, error) {
		return gate.Estimate{Low: -gate.NoLimit, High: gate.NoLimit}, nil
	}
	if got, want := summary(need("x.p95", atMost("9"), useBound), tableOf(counter, "1 2"), open), "2 [0,] on 2 unbounded"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoWorseThan(t *testing.T) {
	for _, tt := range []struct {
		name, metric, margin string
		edit                 edit
		column               gate.Column
		before, after, want  string
	}{
		{"equal", "x.pass_rate", "5%", nil, check, "P F", "P F", "50% +0% [-5%,+5%] on 2"},
		{"not shown", "x.pass_rate", "4.99%", nil, check, "P F", "P F", "50% +0% [-5%,+5%] on 2 bound_misses"},
		{"repeats are averaged", "x.pass_rate", "30%", nil, check, "P P", "P,F P", "66.66% -25% [-30%,-20%] on 2"},
		{"a case the candidate lacks", "x.pass_rate", "5%", nil, check, "P P", "P", "50% -50% [-55%,-45%] on 1 value_misses"},
		{"a case the baseline lacks", "x.pass_rate", "5%", nil, check, "P", "P F", "50% -50% [-55%,-45%] on 1 value_misses"},
		{"unknown on both sides", "x.pass_rate", "5%", nil, check, "P U", "P U", "50% -50% [-55%,-45%] on 1 value_misses"},
		{"capped unknowns are left out", "x.pass_rate", "5%", maxUnknown("50%"), check, "P P", "P U", "100% +0% [-5%,+5%] on 1"},
		{"lower is better", "x.pass_rate", "5%", func(r *req) { r.NoWorseThan.Better = gate.Lower }, check, "F F", "F U", "50% +50% [+45%,+55%] on 1 value_misses"},
		{"by slice", "x.pass_rate", "5%", byLanguage, check, "F/lang=en P/lang=fr", "P/lang=en F/lang=fr", "0% -100% [-100%,-95%] on 1 lang=fr value_misses"},
		{"a count", "x.fail_count", "0", useValue, check, "P F", "U F", "2 +1 [,] on 1 value_misses"},
		{"a mean", "x.mean", "501ms", nil, micros, "1000 2000", "2000 3000", "3ms +1ms [-499ms,+501ms] on 2"},
		{"a missing measurement", "x.mean", "1s", nil, micros, "1000 2000", "1000 U", "1ms +0ms [-500ms,+500ms] on 1 too_many_unknown"},
		{"no pairs", "x.mean", "1s", nil, micros, "1000", "U", "0ms +0ms [,] on 0 below_floor"},
	} {
		baseline := tableOf(tt.column, tt.before)
		r := need(tt.metric, noWorse(baseline.digest(), tt.margin), tt.edit)
		if got := summary(r, tableOf(tt.column, tt.after), plusMinus(500), tableOf(check, "F F F"), baseline); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestBuildRefuses(t *testing.T) {
	rate := atLeast("50%")
	same, foreign, coarse := tableOf(micros, "1"), tableOf(micros, "1"), tableOf(gate.Column{Kind: gate.KindMilliseconds}, "1")
	foreign.Policy = digest("another policy")
	short := tableOf(check, "P")
	short.Rows[0].Cells = nil
	for _, tt := range []struct {
		requirement req
		table       draft
		want        string
	}{
		{need("x.p100", rate), same, "names no aggregate"},
		{need("y.pass_rate", rate), same, `no results for "y", only for "x"`},
		{need("x.pass_rate", rate), same, "is a measurement"},
		{need("x.mean", rate), tableOf(check, "P"), "is a criterion"},
		{need("x.mean", atMost("$1")), same, "write a time"},
		{need("x.max", atMost("1s"), useBound), same, "has no interval"},
		{need("x.mean", atMost("1s"), useBound), same, gate.ErrNoEstimator.Error()},
		{need("x.sum", atMost("1")), tableOf(counter, "9223372036854775807 1"), "64 bits"},
		{need("x.pass_rate", rate), tableOf(judge, "P"), gate.ErrNeedsLabels.Error()},
		{need("x.pass_rate", rate, borrowed), tableOf(judge, "P"), gate.ErrNeedsLabels.Error()},
		{need("x.pass_rate", rate), tableOf(gate.Column{Fallible: true, Calibration: evidence.Text("9 of 9")}, "P"), gate.ErrNeedsLabels.Error()},
		{need("x.pass_rate", rate, byLanguage), tableOf(judge, "P=P/lang=en"), `slice "lang=en": an interval`},
		{need("x.pass_rate", rate, func(r *req) { r.Slice = "lang=rf" }), tableOf(check, "P/lang=fr"), `no case is tagged "lang=rf"`},
		{need("x.pass_rate", rate, byLanguage), tableOf(check, "P"), "check worst_slice"},
		{need("x.pass_rate", rate), tableOf(check, "7"), "does not fit"},
		{need("x.pass_rate", rate), tableOf(check, "P=X"), "does not fit"},
		{need("x.mean", rate), tableOf(gate.Column{Kind: gate.KindBasisPoints}, "10001"), "does not fit"},
		{need("x.mean", rate), tableOf(gate.Column{Kind: "parsecs"}, "1"), "do not fit its kind"},
		{need("x.pass_rate", rate), short, "needs a case and 1 cells"},
		{need("x.mean", atMost("1s")), foreign, gate.ErrWrongPolicy.Error()},
		{need("x.mean", noWorse(foreign.digest(), "1s")), same, "baseline: " + gate.ErrWrongPolicy.Error()},
		{need("x.mean", noWorse(digest("lost"), "1s")), same, "no baseline given"},
		{need("x.mean", noWorse(coarse.digest(), "1s")), same, "has scale 1"},
		{need("x.p95", noWorse(same.digest(), "1s")), same, "add use: value"},
	} {
		_, err := build(contractOf(tt.requirement), tt.table, []draft{same, foreign, coarse}, nil)
		wantError(t, err, tt.want)
	}
}

func TestOrderOfRowsAndUnreadColumnsChangeNothing(t *testing.T) {
	contract := contractOf(need("x.pass_rate", atLeast("50%")))
	const rows = "P,F,U,P/b/a F,F=P,F@1 U - P/c"
	want := encoded(must(build(contract, tableOf(check, rows), nil, nil)))
	rapid.Check(t, func(t *rapid.T) {
		table := tableOf(check, rows)
		table.Rows = rapid.Permutation(table.Rows).Draw(t, "rows")
		table.Columns = append(table.Columns, gate.Column{Name: "latency", Kind: gate.KindMilliseconds})
		for i := range table.Rows {
			row := &table.Rows[i]
			slices.Reverse(row.Tags)
			row.Cells = append(row.Cells, gate.Cell{State: gate.Measured, Amount: rapid.Int64Min(0).Draw(t, "latency")})
		}
		if got := encoded(must(build(contract, table, nil, nil))); !bytes.Equal(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	})
}

func TestOffenders(t *testing.T) {
	for _, tt := range []struct {
		requirement req
		table       draft
		cases       []int
	}{
		{need("x.pass_rate", atLeast("99%")), tableOf(check, "P F U - P=F"), []int{1, 2, 4}},
		{need("x.pass_rate", atLeast("99%"), byLanguage), tableOf(check, "F/lang=en P/lang=en F/lang=fr"), []int{2}},
		{need("x.p95", atMost("2ms")), tableOf(micros, "2000 2001 5"), []int{1}},
	} {
		bundle := must(build(contractOf(tt.requirement), tt.table, nil, nil))
		got := must(bundle.Offenders("r"))
		for _, i := range tt.cases {
			if len(got) != len(tt.cases) || !slices.ContainsFunc(got, func(u gate.Unit) bool { return u.Case == digest(i).Key() }) {
				t.Errorf("%s: offenders = %v, want cases %v", tt.requirement.Metric, got, tt.cases)
			}
		}
		_, err := bundle.Offenders("other")
		wantError(t, err, "no requirement")
	}
}

func TestDeletedEvidence(t *testing.T) {
	bundle := richBundle()
	private, public := keyPair(t)
	var file bytes.Buffer
	data := must(&file, gate.Forget(&file, bytes.NewReader(signedBy(private, bundle)), digest(0))).Bytes()
	if bytes.Contains(data, []byte("private")) {
		t.Error("a tombstone kept its tags")
	}
	_, err := verify(data, gate.VerifyOptions{Estimator: plusMinus(500), PublicKey: public})
	wantError(t, err, "evidence deleted")
	if e, ok := errors.AsType[*gate.DeletedError](err); !ok || !isRefusal(err) || len(e.Cases) != 1 || e.Cases[0] != digest(0) {
		t.Errorf("error = %#v", err)
	}
	if _, err := verify(must(bundle.Report.Encode()), gate.VerifyOptions{}); err != nil {
		t.Errorf("the report alone: %v", err)
	}
}

func TestForgetChangesNothingElse(t *testing.T) {
	bundle := richBundle()
	data := encoded(bundle)
	var file bytes.Buffer
	if err := gate.Forget(&file, bytes.NewReader(data), digest("a stranger")); err != nil || !bytes.Equal(file.Bytes(), data) {
		t.Errorf("got %s, %v\nwant %s", &file, err, data)
	}
	for name, other := range map[string][]byte{
		"a report": must(bundle.Report.Encode()), "words": []byte("words"),
		"cut in a row": data[:len(data)-20], "cut at the end": data[:len(data)-2],
	} {
		if gate.Forget(io.Discard, bytes.NewReader(other)) == nil {
			t.Errorf("%s was taken for a bundle", name)
		}
	}
}

func TestRowsAsAStream(t *testing.T) {
	stream := func(end error, cases ...evidence.ID) gate.Rows {
		return func(yield func(gate.Row, error) bool) {
			reused := make(gate.Cells, 1)
			for i, id := range cases {
				reused[0].State = []gate.State{gate.Pass, gate.Fail}[i%2]
				if !yield(gate.Row{Case: id, Cells: reused}, nil) {
					return
				}
			}
			if end != nil {
				yield(gate.Row{}, end)
			}
		}
	}
	policy, columns := digest("policy"), []gate.Column{{Name: "x"}}
	low, high := evidence.ID{1}, evidence.ID{2}
	want := draft{policy, columns, []gate.Row{{Case: high, Cells: cells("P")}, {Case: low, Cells: cells("F")}, {Case: low, Cells: cells("P")}}}
	table := must(gate.NewTable(policy, columns, stream(nil, low, low, high)))
	if table.Digest() != want.digest() || table.Len() != 3 || !table.Has(high) || table.Has(evidence.ID{3}) {
		t.Errorf("the table of %d rows differs from that of a list", table.Len())
	}
	for text, rows := range map[string]gate.Rows{
		"row 2 of case " + low.String() + " is out of order": stream(nil, high, low),
		"only after 63 bits": stream(nil, low, evidence.ID{0: 1, 31: 1}),
		"the disk is gone":   stream(errors.New("the disk is gone"), low),
	} {
		_, err := gate.NewTable(policy, columns, rows)
		wantError(t, err, text)
	}
}

func TestClustersAreNumberedAlikeOnBothSides(t *testing.T) {
	before, after := tableOf(check, "P P P P"), tableOf(check, "P P P P")
	for i, names := range [][2]string{{"", "a"}, {"b", "b"}, {"c", "d"}, {"e", ""}} {
		before.Rows[i].Cluster, after.Rows[i].Cluster = names[0], names[1]
	}
	numbers := map[int32]int{}
	must(build(contractOf(need("x.pass_rate", noWorse(before.digest(), "1%"))), after, []draft{before}, func(s gate.Sample) (gate.Estimate, error) {
		for candidate, baseline := range s.Pairs() {
			numbers[candidate[0].Cluster]++
			numbers[baseline[0].Cluster]++
			if same := candidate[0].Cluster == baseline[0].Cluster; same != (candidate[0].Case == digest(1).Key()) {
				t.Errorf("%+v is paired with %+v", candidate, baseline)
			}
		}
		return gate.Estimate{}, nil
	}))
	if len(numbers) != 6 || numbers[0] != 2 {
		t.Errorf("units by cluster: %v", numbers)
	}
}

func TestTryAndOffendersAgainstABaseline(t *testing.T) {
	baseline := tableOf(check, "F P F P P")
	r := need("x.pass_rate", noWorse(baseline.digest(), "40%"))
	bundle := must(build(contractOf(r), tableOf(check, "F F U P U"), []draft{baseline}, plusMinus(500)))
	var got []int64
	for _, u := range must(bundle.Offenders("r")) {
		got = append(got, u.Case)
	}
	if want := slices.Sorted(slices.Values([]int64{digest(1).Key(), digest(2).Key(), digest(4).Key()})); !slices.Equal(got, want) {
		t.Errorf("offenders = %v, want %v", got, want)
	}
	r.MaxUnknown = lit("50%")
	if tried := must(bundle.Try(r, plusMinus(500))); tried.Outcome != gate.Passed || bundle.Report.Decision != gate.Reject {
		t.Errorf("without the UNKNOWN %+v, and with it %s", tried, bundle.Report.Decision)
	}
	_, err := bundle.Try(need("y.pass_rate", atLeast("1%")), nil)
	wantError(t, err, "no results")
}

func BenchmarkBuild100kCases(b *testing.B) {
	contract, _ := forge()
	table := forgeTable(100_000)
	for b.Loop() {
		encoded(must(build(contract, table, nil, plusMinus(1))))
	}
}

func BenchmarkVerify100kCases(b *testing.B) {
	contract, _ := forge()
	data := encoded(must(build(contract, forgeTable(100_000), nil, plusMinus(1))))
	for b.Loop() {
		must(verify(data, gate.VerifyOptions{Estimator: plusMinus(1)}))
	}
	b.ReportMetric(float64(len(data))/1e6, "MB")
}

func BenchmarkVerify100kPairedCases(b *testing.B) {
	contract, _ := forge()
	table := forgeTable(100_000)
	contract.Requirements[0].Comparator = noWorse(table.digest(), "1%")
	contract.Requirements[9].WorstSlice = "language"
	data := encoded(must(build(contract, table, []draft{table}, plusMinus(1))))
	for b.Loop() {
		must(verify(data, gate.VerifyOptions{Estimator: plusMinus(1)}))
	}
}
