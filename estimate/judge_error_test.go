package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/stats"
)

func TestAPartHeedsTheLabelsOfItsWholeRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		a, b := simulateArm(random, 400, 0.8, 0.1), simulateArm(random, 400, 0.5, 0.95)
		rows := random.Perm(400)[:80]
		a.label("ana", rows, truthfully)
		b.label("ana", rows, truthfully)
		whole, _ := pairArms(t, a, b, false)
		part, _ := pairArms(t, simulateArm(random, 200, 0.8, 0.1), simulateArm(random, 200, 0.5, 0.95), false)
		if err := part.HeedWhole(whole); err != nil {
			t.Fatal(err)
		}
		c, err := part.Decider.At(stats.DefaultAlpha)
		if err != nil {
			t.Fatal(err)
		}
		r, err := part.Result(c, 0)
		if err != nil || r.Verdict != stats.Inconclusive || !r.Difference.Contains(-0.3) || r.MoreNeeded != 0 || !r.ContradictedInWhole {
			t.Fatalf("an arm 30 points worse that pleases the judge: %+v, %v", r, err)
		}
	}
}
