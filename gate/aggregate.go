package gate

import (
	"errors"
	"math/big"
	"slices"
)

// exact is a range of rational amounts that holds an aggregate. Its ends differ
// only by what UNKNOWN verdicts could have been.
type exact struct{ low, high *big.Rat }

func exactly(n, per int64) exact { return exact{big.NewRat(n, per), big.NewRat(n, per)} }

func (e exact) minus(other exact) exact {
	return exact{new(big.Rat).Sub(e.low, other.high), new(big.Rat).Sub(e.high, other.low)}
}

// outward rounds to whole amounts, down at the low end and up at the high end.
func (e exact) outward() span {
	floor := func(n, d *big.Int) int64 { return new(big.Int).Div(n, d).Int64() }
	return span{floor(e.low.Num(), e.low.Denom()), -floor(new(big.Int).Neg(e.high.Num()), e.high.Denom())}
}

// aggregate folds units into the metric's amount. With no units it is zero.
// UNKNOWN verdicts widen the range; missing measurements are skipped.
func aggregate(m Metric, column *Column, units []Unit) (exact, error) {
	if m.Aggregate.readsVerdicts() {
		return aggregateVerdicts(m.Aggregate, units), nil
	}
	amounts := make([]int64, 0, len(units))
	for _, u := range units {
		if u.State == Measured {
			amounts = append(amounts, u.Amount)
		}
	}
	n, scale := len(amounts), column.scale()
	switch {
	case n == 0:
		return exactly(0, 1), nil
	case m.Aggregate == Min:
		return exactly(slices.Min(amounts), scale), nil
	case m.Aggregate == Max:
		return exactly(slices.Max(amounts), scale), nil
	case m.Aggregate == Quantile:
		slices.Sort(amounts)
		return exactly(amounts[(m.Percent*n+99)/100-1], scale), nil
	}
	var sum int64
	for _, amount := range amounts {
		if amount > maxAmount-sum {
			return exact{}, errors.New("the measurements add up to more than 64 bits hold; use a coarser scale")
		}
		sum += amount
	}
	if m.Aggregate == Mean {
		return exactly(sum, scale*int64(n)), nil
	}
	return exactly(sum, scale), nil
}

func aggregateVerdicts(a Aggregate, units []Unit) exact {
	var passes, fails int64
	for _, u := range units {
		switch u.State {
		case Pass:
			passes++
		case Fail:
			fails++
		default:
		}
	}
	n := int64(len(units))
	switch {
	case n == 0:
		return exactly(0, 1)
	case a == PassRate:
		return exact{big.NewRat(passes*wholeRate, n), big.NewRat((n-fails)*wholeRate, n)}
	case a == FailCount:
		return exact{big.NewRat(fails, 1), big.NewRat(n-passes, 1)}
	}
	return exact{big.NewRat(Boolean(passes == n).amount, 1), big.NewRat(Boolean(fails == 0).amount, 1)}
}

// judged reports whether a unit is evidence. A label stands in for an UNKNOWN
// verdict only where labels are in use.
func (u Unit) judged(applied Correction) bool {
	return u.State.decided() || applied == OwnLabels && u.Label.decided()
}

// onlyJudged returns the units that are evidence, which may be units itself.
func onlyJudged(units []Unit, applied Correction) []Unit {
	unjudged := func(u Unit) bool { return !u.judged(applied) }
	if !slices.ContainsFunc(units, unjudged) {
		return units
	}
	return slices.DeleteFunc(slices.Clone(units), unjudged)
}

// distinctCases counts the cases of units that are sorted by case.
func distinctCases(units []Unit) (n int64) {
	for i, u := range units {
		if i == 0 || u.Case != units[i-1].Case {
			n++
		}
	}
	return n
}
