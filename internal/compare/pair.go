package compare

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

// Options adjusts a comparison. The zero value suits.
type Options struct {
	// Measures are what [Runs] compares. None means all.
	Measures []Measure
	// Names says what to call each table. The default is [Names].
	Names []string
	// Detect is the smallest difference that matters, for [Result.MoreNeeded].
	// The default is the difference seen.
	Detect float64
	// AsJudged ignores the labels of criteria that have a judge.
	AsJudged bool
	// Drawn holds the [DrawnPairs] of the two tables. The larger of that sample and
	// the overlap of the runs' own samples corrects a criterion.
	Drawn map[string]*estimate.PairLabels
	// DrawnFor finds them for any two tables, as [Rank] needs, and for the whole runs
	// where only some of their cases are compared: see [DrawnIn].
	DrawnFor PairFinder

	// lenders is shared by the pairs of a ranking.
	lenders *estimate.Lenders
}

// Pair tests b against a on one measure, at the 5% level. The error is a
// [*MismatchError] if they were not measured alike.
func Pair(a, b *results.Table, m Measure, options Options) (estimate.Result, error) {
	p, err := newLayout([]*results.Table{a, b}).pair(m, options)
	if err != nil {
		return estimate.Result{}, err
	}
	c, err := p.Decider.At(stats.DefaultAlpha)
	if err != nil {
		return estimate.Result{}, err
	}
	return p.Result(c, options.Detect)
}

// NoWorse tests whether candidate is within a margin of incumbent, as
// [estimate.Pairing.NoWorse] describes.
func NoWorse(incumbent, candidate *results.Table, m Measure, margin estimate.Margin, options Options) (estimate.NonInferiority, error) {
	p, err := newLayout([]*results.Table{incumbent, candidate}).pair(m, options)
	if err != nil {
		return estimate.NonInferiority{}, err
	}
	return p.NoWorse(margin)
}
