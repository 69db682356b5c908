package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// pivot is a t statistic. Its interval and its p-value come from the same
// numbers, so they always agree on whether zero is excluded.
type pivot struct {
	centre, se float64
	df         float64
	// skew lengthens the interval on the side of the long tail by the first
	// Cornish-Fisher term. The other side is never shortened.
	skew float64
}

func (p pivot) interval(alpha float64) (low, high float64) {
	if p.df < 1 {
		return math.Inf(-1), math.Inf(1)
	}
	t := tCritical(p.df, alpha)
	stretch := p.skew * (2*t*t + 1) / 6
	return p.centre - p.se*(t-min(stretch, 0)), p.centre + p.se*(t+max(stretch, 0))
}

// pValue is the least alpha whose interval excludes zero.
func (p pivot) pValue() float64 {
	if p.df < 1 || p.centre == 0 {
		return 1
	}
	t := math.Abs(p.centre) / p.se
	if p.skew*p.centre < 0 {
		// Zero lies on the stretched side: solve t + skew(2t² + 1)/6 = distance.
		skew := math.Abs(p.skew)
		excess := max(t-skew/6, 0)
		t = 2 * excess / (1 + math.Sqrt(1+4*skew*excess/3))
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: p.df}.Survival(t)
}
