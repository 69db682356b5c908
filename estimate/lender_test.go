package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
)

func TestALenderThatPleasesTheJudgeGivesNoSureAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, lenience := range []float64{0.6, 0.7, 0.75, 0.8} {
		a, b := simulateArm(random, 1000, 0.5, 0.05).Verdicts("c"), simulateArm(random, 1000, 0.5, lenience)
		b.label("ana", random.Perm(1000)[:300], truthfully)
		by := b.Verdicts("c").Calibration()
		rate, err := a.BorrowedRate(estimate.OtherRun{Calibration: by})
		if err != nil || !rate.Refused && !rate.Best().Contains(0.5) {
			t.Errorf("at a lenience of %v, got %+v and %v", lenience, rate.Best(), err)
		}
		if d, err := by.BorrowedDifference(stats.Estimate{Point: 0.3, Low: 0.26, High: 0.34}, a, b.Verdicts("c")); err == nil {
			t.Errorf("at a lenience of %v, equal arms differ by %+v", lenience, d)
		}
	}
}
