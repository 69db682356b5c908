package stats

import "math"

// Spanning widens a comparison to hold others at the same alpha, for when it is not
// known which of them is right. It keeps its point, and has a verdict only if all
// agree. Those without data are passed over.
func (c Comparison) Spanning(others ...Comparison) Comparison {
	if !c.Difference.Defined() {
		return c
	}
	leansUp := c.Difference.Low+c.Difference.High > 0
	for _, other := range others {
		d := other.Difference
		if !d.Defined() {
			continue
		}
		c.Difference.Low, c.Difference.High = min(c.Difference.Low, d.Low), max(c.Difference.High, d.High)
		c.Floor, c.Identical = min(c.Floor, other.Floor), c.Identical && other.Identical
		c.PValue = max(c.PValue, other.PValue)
		if leansUp != (d.Low+d.High > 0) {
			c.PValue = 1
		}
	}
	c.Verdict = verdictOf(c.Difference)
	return c
}

// WithUnknown widens a comparison of the known values by the unknown ones. Worst has
// them all filled in against B, and best in its favour.
func (c Comparison) WithUnknown(worst, best Comparison) Comparison {
	wide := c.Spanning(worst, best)
	least, most := worst.Difference.Point, best.Difference.Point
	if !c.Difference.Defined() || !(least < most) {
		return wide
	}
	nearestZero := least
	if c.Difference.Point < 0 {
		nearestZero = most
	}
	wide.Slack = math.Abs(c.Difference.Point - nearestZero)
	wide.Overturnable = wide.Verdict == Inconclusive && (c.Verdict != Inconclusive || least <= 0 && most >= 0)
	return wide
}
