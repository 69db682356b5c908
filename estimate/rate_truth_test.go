package estimate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// judgedRun is a simulated run whose rows' true outcomes are known.
type judgedRun struct {
	estimate.Verdicts
	truth []evidence.Outcome
}

func newJudgedRun(r *rand.Rand, rows int, rate, sensitivity, specificity float64) judgedRun {
	j := judgedRun{Verdicts: run{verdicts: times("P", rows)}.Verdicts("c")}
	for row := range rows {
		passes, chance := r.Float64() < rate, 1-specificity
		if passes {
			chance = sensitivity
		}
		j.truth, j.Outcomes[row] = append(j.truth, evidence.PassIf(passes)), evidence.PassIf(r.Float64() < chance)
	}
	return j
}

// labelFirst labels the first rows, which are as good as any.
func (j *judgedRun) labelFirst(n int) {
	j.Labels = make([]evidence.Outcome, len(j.truth))
	copy(j.Labels, j.truth[:n])
	j.Sample = &estimate.Sample{Labels: j.Labels, Uniform: true, Source: evidence.ByRule}
}

// tune makes the judge right on every labelled row but each third, which it is not shown.
func (j *judgedRun) tune() {
	j.Sample.Strata, j.Sample.Unseen = make([]uint16, len(j.truth)), make([]bool, len(j.truth))
	for row, label := range j.Labels {
		j.Sample.Strata[row], j.Sample.Unseen[row] = estimate.FrozenStratum(1, j.Outcomes[row]), row%3 == 0
		if label != 0 && !j.Sample.Unseen[row] {
			j.Outcomes[row] = label
		}
	}
}

func (j *judgedRun) rateBy(t *testing.T, lender *judgedRun) estimate.Rate {
	t.Helper()
	rate, err := j.Rate(func() (*estimate.OtherRun, error) {
		return &estimate.OtherRun{Calibration: lender.JudgeCalibration(), Arm: "lender"}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rate
}

// wantCovered fails unless nine intervals in ten hold the truth. The faults that these
// tests guard against cover far less.
func wantCovered(t *testing.T, runs int, truth float64, interval func(*rand.Rand) stats.Estimate) {
	t.Helper()
	r, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range runs {
		if interval(r).Contains(truth) {
			covered++
		}
	}
	if 10*covered < 9*runs {
		t.Errorf("%d of %d intervals hold %v", covered, runs, truth)
	}
}

func TestTuningAJudgeOnItsLabelsLeavesTheCorrectionAlone(t *testing.T) {
	j := newJudgedRun(rand.New(rand.NewPCG(1, 2)), 1000, 0.6, 0.95, 0.5)
	j.labelFirst(150)
	before := j.rateBy(t, nil)
	j.tune()
	after := j.rateBy(t, nil)
	if *after.Corrected != *before.Corrected || !after.Corrected.Contains(0.6) {
		t.Errorf("the rate went from %v to %v", before.Corrected, after.Corrected)
	}
	if a := after.Agreement; a.Labels.Count != 50 || a.TunedOn != 100 || after.Labels.Count != 150 {
		t.Errorf("%d labels measure the judge, %d are left out and %d correct it", a.Labels.Count, a.TunedOn, after.Labels.Count)
	}
}

func TestTunedLabelsNeitherMeasureTheJudgeNorAreLent(t *testing.T) {
	tuned := func(r *rand.Rand) *judgedRun {
		j := newJudgedRun(r, 600, 0.6, 0.95, 0.5)
		j.labelFirst(300)
		j.tune()
		return &j
	}
	wantCovered(t, 50, 0.5, func(r *rand.Rand) stats.Estimate { return tuned(r).rateBy(t, nil).Agreement.Specificity })
	wantCovered(t, 50, 0.6, func(r *rand.Rand) stats.Estimate {
		next := newJudgedRun(r, 600, 0.6, 0.95, 0.5)
		return *next.rateBy(t, tuned(r)).Corrected
	})
}

func TestUnknownVerdictsWidenJudgedAndBorrowedRates(t *testing.T) {
	abstaining := func(r *rand.Rand) *judgedRun {
		j := newJudgedRun(r, 1000, 0.65, 0.97, 0.95)
		for row, truth := range j.truth {
			if truth == evidence.Fail && r.Float64() < 0.6 {
				j.Outcomes[row] = evidence.Unknown
			}
		}
		return &j
	}
	wantCovered(t, 40, 0.65, func(r *rand.Rand) stats.Estimate {
		lender := newJudgedRun(r, 1000, 0.75, 0.97, 0.95)
		lender.labelFirst(100)
		return *abstaining(r).rateBy(t, &lender).Corrected
	})
	wantCovered(t, 40, 0.65, func(r *rand.Rand) stats.Estimate {
		rate, err := abstaining(r).Rate(nil)
		if err != nil {
			t.Fatal(err)
		}
		return rate.Best()
	})
}

func TestUnknownLabelsWidenAgreementAndWhatIsLent(t *testing.T) {
	// The labeller cannot say on just those rows that the judge wrongly passed.
	unsure := func(r *rand.Rand) *judgedRun {
		j := newJudgedRun(r, 1000, 0.6, 0.95, 0.6)
		j.labelFirst(200)
		for row, label := range j.Labels {
			if label == evidence.Fail && j.Outcomes[row] == evidence.Pass {
				j.Labels[row] = evidence.Unknown
			}
		}
		return &j
	}
	wantCovered(t, 30, 0.6, func(r *rand.Rand) stats.Estimate { return unsure(r).rateBy(t, nil).Agreement.Specificity })
	wantCovered(t, 30, 0.6, func(r *rand.Rand) stats.Estimate {
		next := newJudgedRun(r, 1000, 0.6, 0.95, 0.6)
		return *next.rateBy(t, unsure(r)).Corrected
	})
	wantCovered(t, 30, 0.6, func(r *rand.Rand) stats.Estimate {
		j := unsure(r)
		j.Estimator = "rogan_gladen"
		return *j.rateBy(t, nil).Corrected
	})
}

func TestAMeanOfFewClustersHasNoInterval(t *testing.T) {
	// Nineteen values in twenty are 0, so ten of them are often all alike.
	values := func(r *rand.Rand, n int) (clusters []stats.Cluster) {
		for range n {
			clusters = append(clusters, stats.Cluster{Total: float64(r.IntN(20) / 19), Size: 1})
		}
		return clusters
	}
	wantCovered(t, 200, 0.05, func(r *rand.Rand) stats.Estimate { return estimate.Mean(values(r, 10)) })

	enough := values(rand.New(rand.NewPCG(1, 2)), estimate.MinMeanClusters)
	if got := estimate.Mean(enough); got != stats.Mean(enough) {
		t.Errorf("with enough clusters: %v", got)
	}
	padded := append(slices.Clone(enough[1:]), stats.Cluster{})
	if got := estimate.Mean(padded); !math.IsInf(got.High, 1) || !got.Defined() {
		t.Errorf("an empty cluster counted: %v", got)
	}
}

func TestOwnLabelsOutrankALenderThatTheyContradict(t *testing.T) {
	for _, labels := range []int{25, 60} {
		wantCovered(t, 30, 0.3, func(r *rand.Rand) stats.Estimate {
			lender, lenient := newJudgedRun(r, 500, 0.7, 0.95, 0.9), newJudgedRun(r, 300, 0.3, 0.95, 0.2)
			lender.labelFirst(200)
			lenient.labelFirst(labels)
			rate, err := lenient.BorrowedRate(estimate.OtherRun{Calibration: lender.Calibration()})
			if err != nil {
				t.Fatal(err)
			}
			return *rate.Corrected
		})
	}
}
