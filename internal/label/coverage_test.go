package label_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
)

// Each trial imports and judges a new dataset, labels it through a mix of queues,
// and reads the rate that a report would show. The judge is lenient, and errs
// most where it is unsure, so unweighted labels would be wrong too.
func TestQueuesKeepTheirCoverage(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	const trials, rate = 200, 0.7
	w, random := newWorkbench(t), rand.New(rand.NewPCG(4, 17))
	answer := func(int) row {
		r, confidence, wrong := row{right: random.Float64() < rate}, 0.9+random.Float64()/10, 0.03
		if !r.right {
			wrong = 0.5
		}
		if r.first = r.right; random.Float64() < wrong {
			r.first, confidence = !r.right, 0.5+random.Float64()/2
		}
		if r.chance = confidence; !r.first {
			r.chance = 1 - confidence
		}
		return r
	}
	var corrected, judged int
	var bias float64
	for trial := range trials {
		w.write("assay.yaml", strings.Replace(config, "Is it right?", fmt.Sprintf("Is number %d right?", trial), 1))
		run := w.eval("alpha", 200, answer)
		q := w.open(run)
		for range 3 {
			order := []label.Order{label.Default, label.Random, label.Uncertain}[random.IntN(3)]
			_, err := q.AnswerBy(t.Context(), label.Request{By: rule, Order: order, N: 10 + random.IntN(20)}, byPrefix)
			testenv.Check(t, err)
		}
		got := w.rate(run)
		if bias += (got.Corrected.Point - rate) / trials; got.Corrected.Contains(rate) {
			corrected++
		}
		if got.Judged.Contains(rate) {
			judged++
		}
	}
	t.Logf("covered %d of %d, with a bias of %.4f; as judged, %d", corrected, trials, bias, judged)
	if corrected < 0.935*trials || max(bias, -bias) > 0.015 || judged > trials/4 {
		t.Error("want 93.5% covered with no bias, where the judge alone fails")
	}
}
