package gate

import (
	"cmp"
	"errors"
	"iter"
	"math/big"

	"github.com/assay-eval/assay/estimate"
)

// Estimator supplies the statistics that integers cannot: intervals, corrected
// rates and paired bounds. It is asked about pass rates, means and quantiles.
// It must depend on the sample alone, since verification asks again.
type Estimator func(Sample) (Estimate, error)

// ErrNoEstimator means that a result needs an [Estimator] and none was given.
var ErrNoEstimator = errors.New("an interval, a corrected rate or a paired difference needs an estimator")

// Sample is the evidence for one requirement, or one of its slices. It is never
// empty, is sorted by case, and must not be changed.
type Sample struct {
	// Rules is the version of the rules to estimate by. Zero means the current one.
	Rules estimate.Rules
	// Requirement is the requirement's ID, and Slice is as in an [Observation].
	Requirement, Slice string
	Metric             Metric
	Column             Column
	// Correction is the one to apply: OwnLabels, Borrowed, or else none.
	Correction Correction
	// Units are the candidate's. UNKNOWNs are already taken out, and allowed for
	// afterwards, except under OwnLabels, where they are a stratum.
	Units []Unit
	// BaselineUnits is set when the estimate is candidate minus baseline, with the
	// repeats of each side averaged. Both sides then have the same cases: missing
	// pairs are already filled or taken out.
	BaselineUnits []Unit
	// Unfilled and UnfilledBaseline may be set for a pass rate. They are the two sides
	// with their UNKNOWNs and missing pairs as they were, for an estimator that allows
	// for those itself.
	Unfilled, UnfilledBaseline []Unit
	// Better is set with BaselineUnits, and so is the baseline's own Column.
	Better   Direction
	Baseline Column
}

func (s Sample) rules() estimate.Rules { return cmp.Or(s.Rules, estimate.CurrentRules) }

// Pairs yields, for each case, the candidate's units and the baseline's.
func (s Sample) Pairs() iter.Seq2[[]Unit, []Unit] { return byCase(s.Units, s.BaselineUnits) }

// Estimate is a point and its confidence limits, in units of 1/[Precision] of the
// metric's smallest unit: a rate of 0.95 is 9500 * Precision. Round to the nearest
// such unit, and leave rounding against the candidate to the gate. Point is used
// only for a corrected rate or a paired difference.
type Estimate struct {
	Point, Low, High int64
	// OnTheseCases is as in a [Difference]. Uncorrected is true if it then rests on the verdicts alone.
	OnTheseCases, Uncorrected bool
}

const (
	// Precision is the number of [Estimate] units in one basis point, millisecond and so on.
	Precision = 1_000_000
	// NoLimit as an estimate's High, or negated as its Low, means that end is unbounded.
	NoLimit = maxAmount
)

func (e Estimator) ask(s Sample) (Estimate, error) {
	if e == nil {
		return Estimate{}, ErrNoEstimator
	}
	return e(s)
}

// whole rounds an estimate outward, clipped to legal. An unbounded end goes to the edge of legal.
func (e Estimate) whole(legal span, widen func(exact) exact) (point, interval span) {
	round := func(low, high int64) span {
		s := widen(exact{big.NewRat(low, Precision), big.NewRat(high, Precision)}).outward()
		return span{min(max(s.low, legal.low), legal.high), max(min(s.high, legal.high), legal.low)}
	}
	point, interval = round(e.Point, e.Point), round(e.Low, e.High)
	if e.Low <= -NoLimit {
		interval.low = legal.low
	}
	if e.High == NoLimit {
		interval.high = legal.high
	}
	return point, interval
}

func unchanged(e exact) exact { return e }

// allowForUnknown turns a pass rate among judged units into one among all, with
// the rest as failures at the low end and as passes at the high end.
func allowForUnknown(judged, total int64) func(exact) exact {
	return func(e exact) exact {
		share := big.NewRat(judged, total)
		high := new(big.Rat).Mul(e.high, share)
		return exact{new(big.Rat).Mul(e.low, share), high.Add(high, big.NewRat((total-judged)*wholeRate, total))}
	}
}
