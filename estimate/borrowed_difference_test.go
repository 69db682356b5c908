package estimate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// pullRequest draws a baseline with 100 labels and a candidate, seen through a judge
// with a sensitivity of 0.90 and a specificity of 0.85.
type pullRequest struct {
	cases int
	// changed is the share of outputs that the candidate makes afresh, and drop how much
	// lower its true pass rate is than the baseline's 80%.
	changed, drop float64
}

// draw returns the judged pairs, and the baseline's calibration.
func (p pullRequest) draw(r *rand.Rand) (pairs stats.Pairs, by estimate.Calibration) {
	judged := func(good bool) int {
		if good && r.Float64() < 0.90 || !good && r.Float64() < 0.15 {
			return 1
		}
		return 0
	}
	strata := []stats.Stratum{{Verdict: stats.Fail}, {Verdict: stats.Pass}}
	for i := range p.cases {
		good := r.Float64() < 0.8
		before := judged(good)
		after := before
		if r.Float64() < p.changed {
			after = judged(r.Float64() < 0.8-p.drop/p.changed)
		}
		estimate.CountPair(&pairs, float64(after-before))
		strata[before].Size++
		if i < 100 {
			estimate.AddOutcome(&strata[before].Labels, evidence.PassIf(good))
		}
	}
	by.Sample = stats.Sample{Strata: strata, Verdicts: stats.Independent(stats.Counts{Fail: strata[0].Size, Pass: strata[1].Size})}
	by.Count()
	return pairs, by
}

// accepted is the share of candidates that borrowed labels show to be within a margin.
func (p pullRequest) accepted(t *testing.T, margin float64, runs int) float64 {
	t.Helper()
	r, passed := rand.New(rand.NewPCG(1, 2)), 0
	var signal stats.Estimate
	for n := range runs {
		pairs, by := p.draw(r)
		judged, err := stats.ComparePairs(pairs, stats.DefaultAlpha)
		if err != nil {
			t.Fatal(err)
		}
		// Measuring the judge is slow, so each measurement serves several candidates.
		if n%20 == 0 {
			if signal, err = by.Signal(estimate.CurrentRules); err != nil {
				t.Fatal(err)
			}
		}
		judged.Difference.Low = judged.Floor
		if estimate.OverSignal(judged.Difference, signal).Low >= -margin {
			passed++
		}
	}
	return float64(passed) / float64(runs)
}

func TestBorrowedLabelsPassEqualCandidatesAndFewAtTheMargin(t *testing.T) {
	if got := (pullRequest{1000, 0.35, 0}).accepted(t, 0.05, 600); got < 0.8 {
		t.Errorf("%.2f of equal candidates passed", got)
	}
	for _, changed := range []float64{0.1, 1} {
		if got := (pullRequest{1000, changed, 0.05}).accepted(t, 0.05, 600); got > 0.05 {
			t.Errorf("with %v of the outputs changed, %.3f of the candidates at the margin passed", changed, got)
		}
	}
}

func TestTheChanceOfAnEqualCandidateIsForeseen(t *testing.T) {
	// These labels give the judge of a pullRequest its true error rates.
	v := run{
		verdicts: times("P", 225) + times("F", 75),
		labels:   times("P", 72) + times("F", 3) + times(".", 150) + times("P", 8) + times("F", 17) + times(".", 50),
	}.Verdicts("c")
	equal, err := v.EqualBorrowing(estimate.OtherRun{Calibration: v.Calibration()})
	if err != nil {
		t.Fatal(err)
	}
	prospects := stats.Prospects{equal.NoWorse(0.1, true)}
	if got, want := prospects.Chance(1, 1), (pullRequest{300, 1, 0}).accepted(t, 0.1, 600); math.Abs(got-want) > 0.1 {
		t.Errorf("the chance is given as %.2f, and %.2f passed", got, want)
	}
	cases, labels, ok := prospects.Growth(3)
	enough := pullRequest{int(300 * cases), 1, 0}
	if got := enough.accepted(t, 0.1, 600); !ok || labels != 1 || math.Abs(got-stats.Power) > 0.1 {
		t.Errorf("with %d cases and %v times the labels, %.2f passed", enough.cases, labels, got)
	}
}
