package stats_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/stats"
)

// Two strata, of 10% and 90% of the items, get 25 and 75 labels.
func TestWeightedAgreementCovers(t *testing.T) {
	type stratum struct {
		share, rate, sensitivity, specificity float64
		labels                                int
	}
	strata := []stratum{{0.1, 0.3, 0.5, 0.95, 25}, {0.9, 0.85, 0.95, 0.6, 75}}
	var passes, truePasses, trueFails float64
	for _, h := range strata {
		passes += h.share * h.rate
		truePasses += h.share * h.rate * h.sensitivity
		trueFails += h.share * (1 - h.rate) * h.specificity
	}
	judged := truePasses + 1 - passes - trueFails
	chance := passes*judged + (1-passes)*(1-judged)
	truth := [...]float64{truePasses / passes, trueFails / (1 - passes), (truePasses + trueFails - chance) / (1 - chance)}

	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	outcome := func(chance float64) stats.Outcome {
		if random.Float64() < chance {
			return stats.Pass
		}
		return stats.Fail
	}
	var covered [len(truth)]int
	for range runs {
		var items []stats.Judged
		for _, h := range strata {
			for range h.labels {
				it := stats.Judged{Label: outcome(h.rate), Verdict: outcome(h.sensitivity), Weight: h.share / float64(h.labels)}
				if it.Label == stats.Fail {
					it.Verdict = outcome(1 - h.specificity)
				}
				items = append(items, it)
			}
		}
		a := stats.WeightedAgreement(items)
		for i, e := range [...]stats.Estimate{a.Sensitivity, a.Specificity, a.Kappa} {
			if e.Contains(truth[i]) {
				covered[i]++
			}
		}
	}
	for i, name := range [...]string{"sensitivity", "specificity", "kappa"} {
		if share := float64(covered[i]) / runs; share < 0.935 {
			t.Errorf("the interval of %s covered %.3f", name, share)
		}
	}
}
