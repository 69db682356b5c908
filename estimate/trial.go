package estimate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/assay-eval/assay/stats"
)

// Test is the verdict on B against A. It is BETTER or WORSE exactly when the
// interval leaves out zero.
type Test struct {
	Verdict stats.Verdict `json:"verdict"`
	// Difference is B - A in the measure's own unit, whichever way is better. It
	// is undefined if there was nothing to compare.
	Difference stats.Estimate `json:"difference"`
	// PValue allows for the other tests of the family.
	PValue float64 `json:"p_value"`
	// Alpha is the interval's error rate: 0.05, or less in a family.
	Alpha float64 `json:"alpha"`
	// Identical is true if no cluster differs between the arms.
	Identical bool `json:"identical"`
	// Overturnable is true if the verdict is INCONCLUSIVE because of UNKNOWN verdicts or
	// unknown labels, or if they could reverse the order of the arms.
	Overturnable bool `json:"unknowns_could_overturn,omitzero"`
}

// Trial tests gains, in which higher is better, at any error rate.
type Trial func(alpha float64) (stats.Comparison, error)

// Trial tests some gains on the grid's scale.
func (g *Grid) Trial(gains []stats.Cluster) Trial {
	if g.Scale == stats.UnitScale && slices.ContainsFunc(g.runs, Run.StoppedEarly) {
		return func(alpha float64) (stats.Comparison, error) { return stats.CompareStopped(gains, alpha) }
	}
	return func(alpha float64) (stats.Comparison, error) { return stats.Compare(gains, g.Scale, alpha) }
}

// At runs the trial. A lack of data gives a result that claims nothing, and no error.
func (t Trial) At(alpha float64) (stats.Comparison, error) {
	c, err := t(alpha)
	if _, few := errors.AsType[*stats.TooFewLabelsError](err); few || errors.Is(err, stats.ErrNoData) {
		c.Alpha, err = alpha, nil
	}
	return c, err
}

// TestOf restates a comparison of gains in the measure's own direction.
func (s Subject) TestOf(c stats.Comparison) Test {
	if s.LowerIsBetter {
		c.Difference = Negated(c.Difference)
	}
	return Test{c.Verdict, c.Difference, c.PValue, c.Alpha, c.Identical, c.Overturnable}
}

// Negated returns the opposite of an estimate. It subtracts from zero, so that no limit reads -0.
func Negated(e stats.Estimate) stats.Estimate {
	e.Point, e.Low, e.High = 0-e.Point, 0-e.High, 0-e.Low
	return e
}

// Holm runs trials as one family, in which the chance of any false verdict is 5%.
// Each gets the interval of the step at which Holm's procedure settles it, so
// that verdict, interval and adjusted p-value agree. One without data takes no step.
func Holm(trials []Trial) ([]stats.Comparison, error) {
	results := make([]stats.Comparison, len(trials))
	var order []int
	for i, t := range trials {
		var err error
		if results[i], err = t.At(stats.DefaultAlpha); err != nil {
			return nil, err
		}
		if results[i].Difference.Defined() {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(results[i].PValue, results[j].PValue) })
	pValues := make([]float64, len(order))
	for step, i := range order {
		pValues[step] = results[i].PValue
	}
	left := len(order)
	for step, adjusted := range stats.Holm(pValues) {
		c := &results[order[step]]
		if left > 1 {
			var err error
			if *c, err = trials[order[step]](stats.DefaultAlpha / float64(left)); err != nil {
				return nil, err
			}
		}
		c.PValue = adjusted
		if c.Verdict != stats.Inconclusive {
			left--
		}
	}
	return results, nil
}
