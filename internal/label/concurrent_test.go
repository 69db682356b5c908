package label_test

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
)

func TestLabellingGoesOnDuringAnImportAndARun(t *testing.T) {
	w := newWorkbench(t)
	first := w.eval("alpha", 60, usual)
	items := w.next(w.open(first), label.Request{By: ana, N: 40})
	// The labeller has connections of her own, as another process would.
	hers, err := store.OpenSQLite(t.Context(), w.dir)
	testenv.Check(t, err)
	defer func() { testenv.Check(t, hers.Close()) }()
	answered := make(chan error, len(items))
	go func() {
		defer close(answered)
		for _, item := range items {
			answered <- label.Answer(t.Context(), hers, ana, item.Token, truth(item), "")
		}
	}()
	second := w.eval("beta", 2000, usual)
	for err := range answered {
		testenv.Check(t, err)
	}
	if second.State != store.RunComplete {
		t.Errorf("the run is %v", second.State)
	}
	w.wantRate(first, estimate.OwnLabels, len(items))
}
