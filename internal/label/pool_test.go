package label_test

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

func (w *workbench) runSample(arm string, cases int) store.Run {
	r := testenv.Must(runner.New(testenv.Must(project.Load(w.dir)), w.store, runner.Options{Arms: []string{arm}, Sample: cases}))
	runs := testenv.Must(r.Run(w.t.Context()))
	testenv.Check(w.t, r.Close())
	return runs[0]
}

func TestASamplesLabelsSpeakForTheRestOfItsCases(t *testing.T) {
	testenv.Long(t)
	w := newWorkbench(t)
	w.eval("alpha", 1000, usual)
	sample := w.runSample("alpha", 100)
	w.label(sample, 60)
	width := w.wantRate(sample, estimate.OwnLabels, 60).Corrected.Width()
	full := w.run("alpha")
	for _, labels := range []int{60, 62, 120} {
		if more := labels - w.rate(full).Labels.Count; more > 0 {
			w.label(full, more)
		}
		if got := w.wantRate(full, estimate.OwnLabels, labels).Corrected; got.Width() > 1.1*width || !got.Contains(0.7) {
			t.Errorf("%d labels give %v, after a width of %.3f on the sample", labels, got, width)
		}
	}
	// Cases that are added later were never in the draw.
	if grown := w.rate(w.eval("alpha", 1500, usual)); grown.Best().Width() < 0.33 {
		t.Errorf("with a third of the cases new, the rate is %v", grown.Best())
	}
}

func TestASamplesPairsSpeakForTheRestOfItsCases(t *testing.T) {
	testenv.Long(t)
	w, ctx := newWorkbench(t), t.Context()
	alpha := w.eval("alpha", 1000, usual)
	beta := w.eval("beta", 1000, func(i int) row { r := usual(i); r.wording = " now"; return r })
	sample := w.runSample("beta", 100)
	q := testenv.Must(label.Open(ctx, sampling.NewStore(w.store, nil), label.Options{Run: alpha, Versus: &sample}))
	testenv.Must(q.AnswerBy(ctx, label.Request{By: rule, N: 120}, byPrefix))
	width := func(a, b store.Run) float64 {
		pairs := testenv.Must(sampling.LabelledPairs(ctx, w.store, w.table(a), w.table(b), "correct"))
		return testenv.Must(stats.CompareCorrected(pairs.Sample, stats.DefaultAlpha)).Difference.Width()
	}
	if before, after := width(alpha, sample), width(beta, alpha); after > 1.2*before {
		t.Errorf("the width is %.3f on the sample, and %.3f on the whole", before, after)
	}
}
