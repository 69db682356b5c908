package gate_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/stats"
)

// traced is a judged run with a word for each case. A word that ends in ! has a trace of
// this run's own, and the others have the same trace in every run.
func traced(run string, settings gate.JudgeSettings, words string) draft {
	lender := estimate.Calibration{Sample: stats.Sample{Strata: []stats.Stratum{
		{Verdict: stats.Pass, Size: 700, Labels: stats.Counts{Pass: 66, Fail: 4}},
		{Verdict: stats.Fail, Size: 300, Labels: stats.Counts{Pass: 4, Fail: 26}},
	}}}
	column := gate.Column{Name: "x", Fallible: true, Settings: settings.Value(), Calibration: gate.CalibrationValue(lender)}
	d := tableOf(column, strings.ReplaceAll(words, "!", ""))
	for i, word := range strings.Fields(words) {
		d.Rows[i].Trace = digest(i)
		if strings.HasSuffix(word, "!") {
			d.Rows[i].Trace = digest([]any{run, i})
		}
	}
	return d
}

// against gates a candidate at a margin of 2%, and verifies the bundle.
func against(t *testing.T, before, after string, evidence gate.Against, edits ...edit) (*gate.Report, error) {
	t.Helper()
	baseline := traced("baseline", gate.JudgeSettings{}, before)
	r := need("x.pass_rate", noWorse(baseline.digest(), "2%"), edits...)
	evidence.Requirement = r.ID
	candidate := traced("candidate", gate.JudgeSettings{Against: []gate.Against{evidence}}, after)
	bundle, err := build(contractOf(r), candidate, []draft{baseline}, gate.StandardEstimator)
	if err != nil {
		return nil, err
	}
	if _, err := verify(encoded(bundle), gate.VerifyOptions{}); err != nil {
		t.Error(err)
	}
	return bundle.Report, nil
}

func TestACandidateThatLosesNoCaseIsNoWorse(t *testing.T) {
	rest := times(40, "P") + times(10, "F")
	own := func(i int) string { return gate.TraceKey(digest([]any{"candidate", i}).Key()) }
	for _, test := range []struct {
		name, before, after string
		evidence            gate.Against
		floor               int64
		want                gate.Decision
	}{
		{"the same UNKNOWNs", "U U U", "U U U", gate.Against{}, 1, gate.Accept},
		{"one failure fixed", "F U", "P! U", gate.Against{}, 1, gate.Accept},
		{"the judge's noise", "P P", "F F", gate.Against{TraceDecides: true}, 1, gate.Accept},
		{"a judge that reads more than the trace", "P P", "F F", gate.Against{}, 1, gate.Reject},
		{"other steps to the same output", "U", "U!", gate.Against{ReadAlike: map[string]string{own(0): gate.TraceKey(digest(0).Key())}}, 1, gate.Accept},
		{"an UNKNOWN of another output", "U", "U!", gate.Against{}, 1, gate.Reject},
		{"a win and a loss", "F P", "P! F!", gate.Against{}, 1, gate.Reject},
		{"a win and another output that passes too", "F P", "P! P!", gate.Against{}, 1, gate.Reject},
		{"a win that a drawn label denies", "F", "P=F!", gate.Against{}, 1, gate.Reject},
		{"a win that another label denies", "F", "P!", gate.Against{Overruled: []string{own(0)}}, 1, gate.Reject},
		{"UNKNOWNs fill no floor", "U U U", "U U U", gate.Against{}, 51, gate.Reject},
	} {
		t.Run(test.name, func(t *testing.T) {
			report := must(against(t, test.before+" "+rest, test.after+" "+rest, test.evidence, borrowed, minCases(test.floor)))
			if o := report.Observations[0]; report.Decision != test.want || test.want == gate.Accept && !o.Difference.OnTheseCases {
				t.Errorf("%s, with %+v", report.Decision, *o.Difference)
			}
		})
	}
}

func TestOwnLabelsComeBeforeBorrowedOnes(t *testing.T) {
	// The judge sees a gain of 10 points. In truth many of the candidate's passes are wrong.
	before := times(200, "P") + times(20, "P") + times(50, "F") + times(30, "F")
	after := times(200, "P!") + times(20, "F!") + times(50, "P!") + times(30, "F!")
	pairs := gate.Against{Pairs: map[string]gate.DrawnPairs{"": {Labelled: 80, Strata: []stats.PairStratum{
		{Verdict: stats.Tie, Size: 230, Labels: stats.Pairs{Ties: 35, Losses: 15}},
		{Verdict: stats.Loss, Size: 20, Labels: stats.Pairs{Losses: 10}},
		{Verdict: stats.Win, Size: 50, Labels: stats.Pairs{Ties: 18, Wins: 2}},
	}}}}
	later := &gate.LaterSample{Cells: map[string]gate.Cells{}}
	for i := range 30 {
		later.Cells[gate.TraceKey(digest(100+i).Key())] = cells("P=P")
		later.Cells[gate.TraceKey(digest(270+i).Key())] = cells("F=F")
	}
	labelled := times(20, "P=F!") + times(20, "P=P!") + times(160, "P!") + times(20, "F=F!") + times(50, "P!") + times(30, "F!")
	for _, test := range []struct {
		name, after string
		evidence    gate.Against
		by          gate.Correction
		want        gate.Decision
	}{
		{"no labels", after, gate.Against{}, gate.Borrowed, gate.Accept},
		{"labelled pairs", after, pairs, gate.OwnLabels, gate.Reject},
		{"a baseline labelled since its promotion", labelled, gate.Against{BaselineSample: later}, gate.OwnLabels, gate.Reject},
	} {
		report := must(against(t, before, test.after, test.evidence, borrowed))
		if o := report.Observations[0]; report.Decision != test.want || o.Correction != test.by {
			t.Errorf("%s: %s by %s, with %+v", test.name, report.Decision, o.Correction, *o.Difference)
		}
	}
	if _, err := against(t, before, after, gate.Against{}); !errors.Is(err, gate.ErrNeedsLabels) {
		t.Errorf("without leave to borrow: %v", err)
	}
}
