package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Power is the chance of an answer that advice on sizes aims for.
const Power = 0.8

// Detectable is roughly the smallest true difference that a test would find with the
// chance [Power], if its interval at level 1 - alpha reaches so far from its point. A drop
// in a rate is made of lost pairs, which add noise of their own: give the number of pairs
// for a rate, and infinity for any other measure.
func Detectable(reach, alpha, pairs float64) float64 {
	z := distuv.UnitNormal.Quantile(1 - alpha/2)
	factor := square(z + distuv.UnitNormal.Quantile(Power))
	// The root of x*x = factor * (variance + x/pairs).
	half := factor / pairs / 2
	return half + math.Sqrt(square(half)+factor*square(reach/z))
}

// Prospect is what decides the chance that an estimate will clear a threshold.
type Prospect struct {
	// Room is how far on the right side of the threshold the truth is.
	Room float64
	// ByCases and ByLabels are the parts of the estimate's variance that shrink in
	// proportion as cases, and as labels, are added.
	ByCases, ByLabels float64
	// Bound is true if the unfavourable 95% limit must clear it, and not the point.
	Bound bool
}

// Chance is that of clearing the threshold with so many times the cases and the labels.
func (p Prospect) Chance(cases, labels float64) float64 {
	se := math.Sqrt(p.ByCases/cases + p.ByLabels/labels)
	switch {
	case se == 0 && p.Room >= 0:
		return 1
	case se == 0:
		return 0
	case p.Bound:
		return distuv.UnitNormal.CDF(p.Room/se - distuv.UnitNormal.Quantile(1-DefaultAlpha/2))
	}
	return distuv.UnitNormal.CDF(p.Room / se)
}

// Prospects are thresholds that must all be cleared. They are taken to be independent.
type Prospects []Prospect

// Chance is that of clearing them all with so many times the cases and the labels.
func (all Prospects) Chance(cases, labels float64) float64 {
	chance := 1.0
	for _, p := range all {
		chance *= p.Chance(cases, labels)
	}
	return chance
}

// Growth returns how many times the cases and the labels would give the chance [Power].
// One of them grows alone if that at most doubles what growing both would ask of it, and
// the labels then by no more than mostLabels. It is false if no size would do.
func (all Prospects) Growth(mostLabels float64) (cases, labels float64, ok bool) {
	both := leastGrowth(func(g float64) float64 { return all.Chance(g, g) })
	if math.IsInf(both, 1) {
		return 0, 0, false
	}
	if g := leastGrowth(func(g float64) float64 { return all.Chance(1, g) }); g <= min(2*both, mostLabels) {
		return 1, g, true
	}
	if g := leastGrowth(func(g float64) float64 { return all.Chance(g, 1) }); g <= 2*both {
		return g, 1, true
	}
	return both, both, true
}

// leastGrowth is the least factor, to within 2%, whose chance reaches [Power], or infinity.
func leastGrowth(chance func(factor float64) float64) float64 {
	for factor := 1.0; factor < 1e6; factor *= 1.02 {
		if chance(factor) >= Power {
			return factor
		}
	}
	return math.Inf(1)
}

// VarianceOf is the variance that an estimate's 95% interval implies.
func VarianceOf(e Estimate) float64 {
	return square((e.High - e.Low) / 2 / distuv.UnitNormal.Quantile(1-DefaultAlpha/2))
}
