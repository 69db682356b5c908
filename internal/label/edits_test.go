package label_test

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

func TestPairsOutliveAFewEdits(t *testing.T) {
	w := newWorkbench(t)
	alpha := w.eval("alpha", 300, usual)
	w.labelPairs(alpha, w.eval("beta", 300, pleasing(0)), 200)
	for _, edits := range []int{0, 1, 2} {
		beta := w.eval("beta", 300, pleasing(edits))
		pairs := testenv.Must(sampling.LabelledPairs(t.Context(), w.store, w.table(alpha), w.table(beta), "correct"))
		if pairs == nil || pairs.Needed > 0 {
			t.Fatalf("after %d edits the pairs are %+v", edits, pairs)
		}
		got := testenv.Must(stats.CompareCorrected(pairs.Sample, stats.DefaultAlpha)).Difference
		if got.High >= 0 || !got.Contains(-0.4) {
			t.Errorf("after %d edits the difference is %v", edits, got)
		}
		if pairs.Labels.Count < 100-edits {
			t.Errorf("after %d edits only %d of the 100 pairs count", edits, pairs.Labels.Count)
		}
	}
}

func TestASampleOutlivesAnEditButNotTheRepairOfItsFailures(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 400, usual)
	w.label(run, 100)
	table := w.table(run)
	edited := w.eval("alpha", 400, func(i int) row {
		r := usual(i)
		if i == 0 {
			r.wording = " now"
		}
		return r
	})
	if rate := w.rate(edited); rate.Basis != estimate.OwnLabels || rate.Labels.Count < 99 {
		t.Errorf("after one edit the rate is %+v", rate)
	}
	repaired := 0
	for i, outcome := range table.Criteria[0].Sample.Labels {
		if outcome == evidence.Fail && repaired < 10 {
			repaired++
			table.Rows[i].Trace++
		}
	}
	if d := testenv.Must(sampling.NewDesign(t.Context(), w.store, "correct", table)); len(d.Strata) > 0 {
		t.Errorf("the sample holds after %d of its failures were repaired", repaired)
	}
}
