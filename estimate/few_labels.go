package estimate

import "github.com/assay-eval/assay/stats"

// roughLimits bound the rate among the decided verdicts by a calibration's own labels,
// however few. They add up each stratum's limits, which is far wider than needed.
func (c *Calibration) roughLimits() (low, high float64) {
	var rows float64
	for _, h := range c.Sample.Strata {
		if h.Verdict != stats.Pass && h.Verdict != stats.Fail {
			continue
		}
		size, limits := float64(h.Size), stats.RateBounds(stats.Independent(h.Labels))
		rows, low, high = rows+size, low+size*limits.Low, high+size*limits.High
	}
	return low / rows, high / rows
}

// heedOwnLabels moves and widens a borrowed rate whose point the rows' own labels rule out, though
// they are too few for a rate: the judge errs otherwise here than where it was measured.
func (r *Rate) heedOwnLabels(v Verdicts, own *Calibration, borrowed stats.Estimate) stats.Estimate {
	if own.Labels == 0 || RulesOf(v.Rows) == FirstRules {
		return borrowed
	}
	if low, high := own.roughLimits(); borrowed.Point < low || borrowed.Point > high {
		stretch(&borrowed, stats.Estimate{Low: low, High: high})
		borrowed.Point = min(max(borrowed.Point, low), high)
		r.note("Its own few labels rule out the borrowed figure, so it is moved to the nearest that they allow, and its interval is widened.")
	}
	return borrowed
}
