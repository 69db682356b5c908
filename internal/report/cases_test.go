package report

import (
	"slices"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/dev/testrun"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func TestCasesThatAreReadTogetherKeepTheirOwnText(t *testing.T) {
	trials := slices.Collect(mixed(3*store.KeysInQuery, 2))
	st := testrun.NewStore(t)
	run := testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", evidence.Random), testrun.Judged("polite", "")), slices.Values(trials))
	_, all, err := cases.ReadRun(t.Context(), sampling.NewStore(st, nil), run, results.Filter{}, "test")
	testenv.Check(t, err)
	n := 0
	for c, err := range all {
		testenv.Check(t, err)
		want := trials[n]
		if c.Item.Case.Input.String() != want.Input || c.Trace.Case != c.Item.Case.ID() || c.TraceID != c.Trace.ID() {
			t.Errorf("%s has the item %s and the trace %+v", want.Input, c.Item.Case.Input, c.Trace)
		}
		if c.Verdicts[0].Outcome != want.Verdicts[0] || c.Verdicts[1].Outcome != want.Verdicts[1] || c.Verdicts[0].Label != want.Label {
			t.Errorf("%s has the verdicts %+v", want.Input, c.Verdicts)
		}
		n++
	}
	if n != len(trials) {
		t.Errorf("read %d cases of %d", n, len(trials))
	}
}
