package estimate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/stats"
)

func TestNoCasesAreAskedForWhenLabellersLimitTheAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	a, b := simulateArm(random, 300, 0.8, 0.1), simulateArm(random, 300, 0.5, 0.95)
	a.label("ana", random.Perm(300)[:100], truthfully)
	b.label("bo", random.Perm(300)[:100], truthfully)
	p, c := pairArms(t, a, b, false)
	r, err := p.Result(c, 0)
	if err != nil || r.Verdict != stats.Inconclusive || !r.LabellersDiffer || r.MoreNeeded != 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
}
