package stats

import "math"

// CompareRates tests B against A from two rates with 95% intervals, such as each
// run's [CorrectedRate], by recovering the variances from their limits (Newcombe,
// 1998). It takes the rates as independent, so it is wider than a paired test
// wherever the arms find the same cases hard.
func CompareRates(a, b Estimate, alpha float64) (Comparison, error) {
	if err := checkAlpha(alpha); err != nil {
		return noComparison(MethodUnpaired), err
	}
	if !a.Defined() || !b.Defined() {
		return noComparison(MethodUnpaired), errNoPairs
	}
	point := b.Point - a.Point
	below, above := math.Hypot(b.Point-b.Low, a.High-a.Point), math.Hypot(b.High-b.Point, a.Point-a.Low)
	// The limits already allow for few clusters, so the pivot is as good as normal.
	const df = 1e6
	p := pivot{centre: point + (above-below)/2, se: (above + below) / (2 * z95), df: df}
	c := newComparison(MethodUnpaired, UnitScale, min(a.N, b.N), point, p, alpha)
	c.Difference.UnknownRate = max(a.UnknownRate, b.UnknownRate)
	return c, nil
}
