package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// drawPairs labels a share of the pairs of two arms whose rows line up.
func drawPairs(random *rand.Rand, a, b *simulatedArm, share float64) estimate.PairOptions {
	weights := estimate.NewLayout(a, b).PairWeights("c")
	drawn := &estimate.PairLabels{Labels: estimate.LabelsUsed{Source: evidence.ByPerson}}
	drawn.Sample.Strata = []stats.PairStratum{{Verdict: stats.Win}, {Verdict: stats.Loss}, {Verdict: stats.Tie}}
	for row := range a.Len() {
		verdict, _ := estimate.PairVerdict(a.verdicts[row], b.verdicts[row])
		h := &drawn.Sample.Strata[verdict-1]
		h.Size++
		h.Weights.All.Add(weights[row])
		if random.Float64() < share {
			estimate.WeighLabels(h, a.truth[row], b.truth[row], weights[row])
			drawn.Labels.Count++
		}
	}
	return estimate.PairOptions{Drawn: func() (*estimate.PairLabels, error) { return drawn, nil }}
}

func TestDrawnPairsCountEachDatasetRowOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The first fifth of the rows have ten repeats and the second rate.
	arm := func(rate, repeatedRate float64) *simulatedArm {
		a := &simulatedArm{}
		for i := range 200 {
			repeats, chance := 1, rate
			if i < 40 {
				repeats, chance = 10, repeatedRate
			}
			for range repeats {
				truth, passed := "F", 0.15
				if random.Float64() < chance {
					truth, passed = "P", 0.9
				}
				a.add(i, i, truth)
				a.verdicts[a.Len()-1] = evidence.PassIf(random.Float64() < passed)
			}
		}
		return a
	}
	const runs, truth = 400, 0.8*(0.45-0.9) + 0.2*(0.95-0.1)
	covered := 0
	for run := range runs {
		a, b := arm(0.9, 0.1), arm(0.45, 0.95)
		subject := estimate.Subject{Criterion: "c", Basis: estimate.AsJudged, LowerIsBetter: run%2 == 0}
		p, err := estimate.NewLayout(a, b).Pair(subject, drawPairs(random, a, b, 0.2))
		if err != nil {
			t.Fatal(err)
		}
		c, err := p.Decider.At(stats.DefaultAlpha)
		if err != nil || p.DecidedBy != estimate.OwnLabels {
			t.Fatalf("decided by %s: %v", p.DecidedBy, err)
		}
		if p.TestOf(c).Difference.Contains(truth) {
			covered++
		}
	}
	t.Logf("covered %d of %d", covered, runs)
	if covered < runs*935/1000 {
		t.Errorf("covered the truth %d times in %d", covered, runs)
	}
}
