package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Mix is the result of [MixTest].
type Mix struct {
	// Z is positive when the labelled items were passed more often.
	Z      float64 `json:"z"`
	PValue float64 `json:"p_value"`
	// Differs means, at the 5% level, that the labels do not represent the run.
	// It does not mean that the judge drifted: only fresh labels can show that.
	Differs bool `json:"differs"`
}

// MixTest asks whether the judge passes the labelled items as often as the
// unlabelled ones. For labels from a queue that favours some strata, pass the
// verdicts of all the items they were drawn from as labelled. Clusters that lie
// wholly on one side are allowed for.
func MixTest(labelled, unlabelled Tally) Mix {
	a, b := labelled.share(passes, decisions), unlabelled.share(passes, decisions)
	pooled := (a.total + b.total) / (a.size + b.size)
	z := (a.total/a.size - b.total/b.size) /
		math.Sqrt(pooled*(1-pooled)*(a.designEffect()/a.size+b.designEffect()/b.size))
	if !finite(z) {
		return Mix{PValue: 1}
	}
	return Mix{Z: z, PValue: 2 * distuv.UnitNormal.Survival(math.Abs(z)), Differs: math.Abs(z) > z95}
}
