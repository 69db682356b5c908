package stats

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Pairs counts cases by which arm passed them.
type Pairs struct {
	// Wins are cases that only B passes, and Losses those that only A passes.
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
	Ties   int `json:"ties"`
}

// Total is the number of pairs.
func (p Pairs) Total() int { return p.Wins + p.Losses + p.Ties }

func (p Pairs) valid() bool { return min(p.Wins, p.Losses, p.Ties) >= 0 }

// McNemar is the two-sided p-value of the exact McNemar test, for independent
// pairs. Show it if you like, but decide by [ComparePairs], whose verdict
// cannot conflict with its interval.
func (p Pairs) McNemar() float64 {
	if !p.valid() {
		return math.NaN()
	}
	return min(1, 2*binomialCDF(min(p.Wins, p.Losses), p.Wins+p.Losses, 0.5))
}

var errNoPairs = fmt.Errorf("%w: there are no pairs to compare", ErrNoData)

// ComparePairs is [Compare] for independent pass/fail pairs.
func ComparePairs(p Pairs, alpha float64) (Comparison, error) {
	if err := checkAlpha(alpha); err != nil {
		return noComparison(MethodPaired), err
	}
	if !p.valid() {
		return noComparison(MethodPaired), invalidf("negative count in %+v", p)
	}
	if p.Total() == 0 {
		return noComparison(MethodPaired), errNoPairs
	}
	n, net := float64(p.Total()), float64(p.Wins-p.Losses)
	m := moments{clusters: p.Total(), total: net, size: n, totalSq: float64(p.Wins + p.Losses), cross: net, sizeSq: n}
	c := newComparison(MethodPaired, UnitScale, p.Total(), net/n, m.unitPivot(), alpha)
	c.Identical = m.totalSq == 0
	// With few losses the low limit alone claims "no worse" too readily.
	_, mostLosses := wilson(float64(p.Losses)/n, n, distuv.UnitNormal.Quantile(1-alpha/2))
	c.Floor = min(c.Floor, float64(p.Wins)/n-mostLosses)
	return c, nil
}

// Compare tests arm B against arm A. For each case that both arms have, average
// the repeats within each arm and take B - A; each Cluster holds the sum of
// those differences and the number of cases in one group. alpha is usually
// [DefaultAlpha].
func Compare(differences []Cluster, scale Scale, alpha float64) (Comparison, error) {
	m, err := differenceMoments(differences, scale)
	if err == nil {
		err = checkAlpha(alpha)
	}
	if err != nil {
		return noComparison(MethodPaired), err
	}
	var p pivot
	if scale == OpenScale {
		p = m.openPivot(differences)
	} else if pairs, ok := asPairs(differences); ok {
		return ComparePairs(pairs, alpha)
	} else {
		p = m.unitPivot()
	}
	c := newComparison(MethodPaired, scale, int(m.size), m.total/m.size, p, alpha)
	c.Identical = m.totalSq == 0
	return c, nil
}

func differenceMoments(differences []Cluster, scale Scale) (moments, error) {
	m, ok := clusterMoments(differences)
	switch {
	case scale != UnitScale && scale != OpenScale:
		return m, invalidf("the scale must be UnitScale or OpenScale")
	case !ok && allEmpty(differences):
		return m, errNoPairs
	case !ok:
		return m, invalidf("every cluster needs a finite total and a positive size")
	case scale == UnitScale && !meansWithin(differences, -1, 1):
		return m, invalidf("a mean difference lies outside -1 to 1; use OpenScale for an unbounded metric")
	}
	return m, nil
}

func allEmpty(clusters []Cluster) bool {
	for _, c := range clusters {
		if c != (Cluster{}) {
			return false
		}
	}
	return true
}

func asPairs(differences []Cluster) (Pairs, bool) {
	var p Pairs
	for _, d := range differences {
		switch d {
		case Cluster{1, 1}:
			p.Wins++
		case Cluster{-1, 1}:
			p.Losses++
		case Cluster{0, 1}:
			p.Ties++
		case Cluster{}:
		default:
			return p, false
		}
	}
	return p, true
}

// unitPivot pads the data with one cluster that B wins outright and one that it
// loses outright. For independent pairs this is the Bonett-Price interval.
func (m moments) unitPivot() pivot {
	centre := m.paddedDifference()
	return m.paddedPivot(m.totalSq-2*centre*m.cross+square(centre)*m.sizeSq, m.typicalSize())
}

// openPivot pads with the largest difference seen, in both directions, and
// allows for skew.
func (m moments) openPivot(differences []Cluster) pivot {
	p := m.paddedPivot(residualsAround(differences, m.paddedDifference()).squares, residualsAround(differences, 0).largest)
	p.df, p.skew = m.freedom(), residualsAround(differences, m.total/m.size).skew()
	return p
}

func (m moments) paddedDifference() float64 { return m.total / (m.size + 2*m.typicalSize()) }

func (m moments) paddedPivot(squares, padding float64) pivot {
	centre, typical := m.paddedDifference(), m.typicalSize()
	squares += square(padding-centre*typical) + square(padding+centre*typical)
	return pivot{centre: centre, se: math.Sqrt(squares) / (m.size + 2*typical), df: float64(m.clusters - 1)}
}
