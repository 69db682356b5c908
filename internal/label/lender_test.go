package label_test

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
)

func worded(wording string) func(int) row {
	return func(i int) row {
		r := usual(i)
		r.wording = wording
		return r
	}
}

func TestARunBorrowsFromItselfAndThenFromItsArmsLatestLabels(t *testing.T) {
	w := newWorkbench(t)
	w.label(w.eval("alpha", 200, worded(" a")), 60)
	w.label(w.eval("beta", 200, worded(" b")), 50)
	second := w.eval("beta", 200, worded(" c"))
	w.label(second, 40)

	whole := w.table(second)
	part := whole.Where(func(row results.Row) bool { return row.Case%5 == 0 })
	lenders := sampling.NewCalibrations(sampling.NewStore(w.store, nil))
	rate := testenv.Must(sampling.RateOf(t.Context(), part, part.Criteria[0], lenders))
	if rate.Basis != estimate.Borrowed || !rate.Labels.WholeRun || rate.Labels.Count != 40 {
		t.Errorf("a part of the run rests on %s, %+v", rate.Basis, rate.Labels)
	}

	w.wantRate(w.eval("beta", 200, worded(" d")), estimate.Borrowed, 40)
	ci := checkout(t, w.save(false))
	ci.wantRate(ci.eval("beta", 200, worded(" e")), estimate.Borrowed, 40)
}
