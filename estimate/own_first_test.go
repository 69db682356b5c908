package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

func TestOneRunsOwnLabelsOverruleAJudgeThatItPleases(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		a, b := simulateArm(random, 300, 0.8, 0.1), simulateArm(random, 300, 0.45, 0.95)
		b.label("ana", random.Perm(300)[:100], truthfully)
		p, c := pairArms(t, a, b, false)
		n, err := p.NoWorse(estimate.Margin{Amount: 0.05})
		if err != nil || !p.Disputed || c.Verdict == stats.Better || c.Difference.Point > 0 || n.Shown {
			t.Errorf("got %+v, %+v and %v", c, n, err)
		}
	}
}

func TestOneRunsOwnLabelsLeaveAFairJudgeAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		a, b := simulateArm(random, 300, 0.8, 0.15), simulateArm(random, 300, 0.7, 0.15)
		b.label("ana", random.Perm(300)[:100], truthfully)
		if p, c := pairArms(t, a, b, false); p.Disputed {
			t.Errorf("got %+v", c)
		}
	}
}

func TestLabellingTheBaselineDoesNotHideAFall(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		a, b := simulateArm(random, 3000, 0.5, 0.45), simulateArm(random, 3000, 0.35, 0.45)
		a.label("ana", random.Perm(3000)[:300], truthfully)
		if p, c := pairArms(t, a, b, false); p.Disputed || c.Verdict != stats.Worse {
			t.Errorf("got %+v", c)
		}
	}
}

func TestEqualVerdictsYieldToLabelsUnlessTheOutputsAreEqual(t *testing.T) {
	for _, sameOutputs := range []bool{false, true} {
		random := rand.New(rand.NewPCG(3, 4))
		b := simulateArm(random, 300, 0.45, 0.7)
		for row := 0; sameOutputs && row < b.Len(); row++ {
			b.traces[row] = int64(row + 1)
		}
		a := *b
		b.label("ana", random.Perm(300)[:100], truthfully)
		p, _ := pairArms(t, &a, b, false)
		if n, err := p.NoWorse(estimate.Margin{Amount: 0.05}); err != nil || n.Shown != sameOutputs {
			t.Errorf("with equal outputs %v, got %+v and %v", sameOutputs, n, err)
		}
	}
}

func TestAModelsPairsDoNotOutweighPeoplesLabels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	a, b := simulateArm(random, 300, 0.8, 0.1), simulateArm(random, 300, 0.45, 0.1)
	b.label("ana", random.Perm(300)[:100], truthfully)
	for source, want := range map[evidence.Source]stats.Verdict{evidence.ByModel: stats.Inconclusive, evidence.ByPerson: stats.Better} {
		drawn := &estimate.PairLabels{
			Sample: stats.PairedSample{Strata: []stats.PairStratum{{Verdict: stats.Tie, Size: 300, Labels: stats.Pairs{Wins: 45, Ties: 155}}}},
			Labels: estimate.LabelsUsed{Count: 200, Source: source},
		}
		options := estimate.PairOptions{Drawn: func() (*estimate.PairLabels, error) { return drawn, nil }}
		p, err := estimate.NewLayout(a, b).Pair(estimate.Subject{Criterion: "c", Basis: estimate.AsJudged}, options)
		if err != nil {
			t.Fatal(err)
		}
		if c, err := p.Decider.At(stats.DefaultAlpha); err != nil || c.Verdict != want {
			t.Errorf("pairs by %s gave %+v and %v", source, c, err)
		}
	}
}
