package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Verdict is the answer to whether arm B beats arm A. Higher is better: negate
// a metric such as latency before comparing it.
type Verdict string

// The verdicts. Inconclusive never means "no worse"; see [Comparison.NoWorse].
const (
	Better       Verdict = "BETTER"
	Worse        Verdict = "WORSE"
	Inconclusive Verdict = "INCONCLUSIVE"
)

// Scale says what kind of values are compared. The zero value is invalid.
type Scale int

const (
	// UnitScale is for pass (1) and fail (0), and scores between them.
	UnitScale Scale = iota + 1
	// OpenScale is for metrics with no fixed range, such as latency or cost.
	OpenScale
)

// Comparison is the result of testing arm B against arm A on the same cases.
// The verdict, the interval and the p-value always agree.
type Comparison struct {
	Verdict Verdict `json:"verdict"`
	// Difference is B - A, with an interval at level 1 - Alpha.
	Difference Estimate `json:"difference"`
	// PValue is two-sided.
	PValue float64 `json:"p_value"`
	Alpha  float64 `json:"alpha"`
	// Identical reports that no cluster differs between the arms.
	Identical bool `json:"identical"`

	// Scale, StandardError and Floor feed the methods below. Floor is the low
	// limit that a claim of "no worse" rests on, at most Difference.Low.
	Scale         Scale   `json:"-"`
	StandardError float64 `json:"-"`
	Floor         float64 `json:"-"`
	// Slack is how much of the difference the unknown values could account for, which
	// more pairs would not change. Overturnable is true if they withhold the verdict or
	// could reverse the order. See [Comparison.WithUnknown].
	Slack        float64 `json:"-"`
	Overturnable bool    `json:"-"`
}

func newComparison(method Method, scale Scale, n int, point float64, p pivot, alpha float64) Comparison {
	low, high := p.interval(alpha)
	difference := newEstimate(method, n, point, low, high)
	if scale == UnitScale {
		difference = difference.Clip(-1, 1)
	}
	return Comparison{
		Verdict: verdictOf(difference), Difference: difference, PValue: p.pValue(), Alpha: alpha,
		Scale: scale, StandardError: p.se, Floor: difference.Low,
	}
}

// noComparison goes with an error, and claims nothing if the error is ignored.
func noComparison(method Method) Comparison {
	return Comparison{Verdict: Inconclusive, Difference: undefined(method), PValue: 1, Floor: math.Inf(-1)}
}

func verdictOf(difference Estimate) Verdict {
	switch {
	case difference.Low > 0:
		return Better
	case difference.High < 0:
		return Worse
	}
	return Inconclusive
}

func checkAlpha(alpha float64) error {
	if alpha > 0 && alpha < 1 {
		return nil
	}
	return invalidf("alpha is %v but must lie between 0 and 1, such as 0.05", alpha)
}

// NoWorse reports whether B is shown to fall short of A by less than margin,
// which must be chosen before the results are seen.
func (c Comparison) NoWorse(margin float64) bool { return c.Difference.N > 0 && c.Floor > -margin }

// Need is a rough size for a comparison that would reach a verdict.
type Need struct {
	// More is the number of pairs to add, rounded up to two digits; 0 if the
	// data gives nothing to go by. Add them in clusters like the present ones,
	// and for a corrected comparison add labels in proportion.
	More int `json:"more"`
	// Difference is the true difference that the total would detect.
	Difference float64 `json:"difference"`
}

// MoreNeeded says how many more pairs would detect a true difference of the
// given size four times in five. Pass the smallest difference that matters, or
// 0 to use the observed one (at least 0.02 on the unit scale), which is a far
// rougher guide. Topping up and testing again inflates false verdicts; use
// [Sequential] to look more than once.
func (c Comparison) MoreNeeded(difference float64) Need {
	const power, leastRateDifference = 0.8, 0.02
	if difference == 0 {
		difference = c.Difference.Point
		if c.Scale == UnitScale {
			difference = max(math.Abs(difference), leastRateDifference)
		}
	}
	difference = math.Abs(difference)
	if !finite(difference) || difference <= c.Slack || c.StandardError == 0 || checkAlpha(c.Alpha) != nil {
		return Need{}
	}
	n := float64(c.Difference.N)
	z := distuv.UnitNormal.Quantile(1-c.Alpha/2) + distuv.UnitNormal.Quantile(power)
	more := clip(math.Ceil(n*square(z*c.StandardError/(difference-c.Slack)))-n, 1, 1e9)
	unit := 1.0
	for more > 100*unit {
		unit *= 10
	}
	return Need{More: int(math.Ceil(more/unit) * unit), Difference: difference}
}
