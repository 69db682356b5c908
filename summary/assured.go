package summary

// Assured returns the figures to hold against a threshold: least for "at least", and most for
// "at most". Doubt goes against the claim, as in a gate. A corrected rate gives its
// limits. Any other gives its value, with each UNKNOWN as a FAIL in least and as a PASS
// in most. It reports false if there is no rate.
func (c *CriterionReport) Assured() (least, most float64, ok bool) {
	best := c.Best()
	switch {
	case !best.Defined():
		return 0, 0, false
	case c.Corrected != nil:
		return best.Low, best.High, true
	case c.Verdicts.Unknown == 0:
		return best.Point, best.Point, true
	}
	all := float64(c.Verdicts.Pass + c.Verdicts.Fail + c.Verdicts.Unknown)
	return min(best.Point, float64(c.Verdicts.Pass)/all), max(best.Point, float64(c.Verdicts.Pass+c.Verdicts.Unknown)/all), true
}
