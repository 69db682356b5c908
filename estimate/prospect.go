package estimate

import (
	"math"

	"github.com/assay-eval/assay/stats"
)

// Equal describes how a measure would come out on a candidate that is as good as a
// baseline, but whose outputs all differ from the baseline's and fail independently.
type Equal struct {
	// Level is the measure's value, and Unknown the share of verdicts that are UNKNOWN.
	Level, Unknown float64
	// Labels is the number of labels that the estimate would rest on, or 0.
	Labels int

	// level and difference have the variances of the candidate's estimate, and of its
	// difference from the baseline. That of a difference leaves out the signal's.
	level, difference stats.Prospect
	// signal is set if the estimate is borrowed.
	signal *stats.Estimate
}

// EqualTo is the [Equal] of a measure that is taken as it is: a mean, a check's rate or a
// rate as judged.
func EqualTo(baseline stats.Estimate) Equal {
	e := Equal{Level: baseline.Point, Unknown: baseline.UnknownRate}
	e.level.ByCases = stats.VarianceOf(baseline)
	if baseline.Point != baseline.Low && baseline.Point != baseline.High {
		// A baseline that passes or fails every case ties with its equal.
		e.difference.ByCases = 2 * e.level.ByCases
	}
	return e
}

// EqualBorrowing is the [Equal] of a rate that is corrected by a borrowed calibration.
func (v Verdicts) EqualBorrowing(by OtherRun) (Equal, error) {
	signal, err := by.Signal(CurrentRules)
	if err != nil {
		return Equal{}, err
	}
	rate, err := v.BorrowedRate(by)
	e := EqualTo(rate.Judged)
	e.Labels, e.signal = by.Labels, &signal
	e.level.ByCases /= signal.Point * signal.Point
	e.difference.ByCases /= signal.Point * signal.Point
	if rate.Corrected != nil {
		e.Level, e.level.ByLabels = rate.Corrected.Point, max(stats.VarianceOf(*rate.Corrected)-e.level.ByCases, 0)
	}
	return e, err
}

// EqualLabelled is the [Equal] of a rate that so many labels, or labelled pairs, would correct.
// The calibration says how much the judge would help. Without one it is taken not to.
func (v Verdicts) EqualLabelled(labels int, by *OtherRun) (Equal, error) {
	rate, err := v.Rate(func() (*OtherRun, error) { return by, nil })
	best := rate.Best()
	if err != nil || !best.Defined() {
		return Equal{Level: math.NaN()}, err
	}
	rows := float64(v.Rows.Len())
	e := Equal{Level: best.Point, Labels: min(labels, v.Rows.Len())}
	// Labels that all agree still leave doubt, so the rate is drawn in by two of each kind.
	padded := (e.Level*float64(e.Labels) + 2) / float64(e.Labels+4)
	unexplained := padded * (1 - padded)
	byCases := unexplained / rows
	if rate.Judged.Defined() {
		byCases = stats.VarianceOf(rate.Judged)
	}
	if by != nil {
		unexplained = min(unexplained, by.unexplained())
	}
	e.level = stats.Prospect{ByCases: max(byCases-unexplained/rows, 0), ByLabels: unexplained / float64(e.Labels)}
	e.difference = stats.Prospect{ByCases: 2 * e.level.ByCases, ByLabels: 2 * e.level.ByLabels}
	return e, nil
}

// unexplained is the variance of a label, given the judge's verdict.
func (c *Calibration) unexplained() (variance float64) {
	for _, h := range c.Sample.Strata {
		pass := (float64(h.Labels.Pass) + 0.5) / (float64(h.Labels.Decided()) + 1)
		variance += float64(h.Size) / float64(c.Rows) * pass * (1 - pass)
	}
	return variance
}

// AtLeast is the prospect of reaching a threshold, by the estimate's bound or else by its point.
func (e Equal) AtLeast(threshold float64, bound bool) stats.Prospect {
	return e.withRoom(e.Level*(1-e.Unknown)-threshold, bound)
}

// AtMost is the prospect of staying within a threshold.
func (e Equal) AtMost(threshold float64, bound bool) stats.Prospect {
	return e.withRoom(threshold-e.Level*(1-e.Unknown)-e.Unknown, bound)
}

func (e Equal) withRoom(room float64, bound bool) stats.Prospect {
	p := e.level
	p.Room, p.Bound = room, bound
	if !bound && e.difference == (stats.Prospect{}) {
		p.ByCases = 0
	}
	return p
}

// NoWorse is the prospect of being shown to trail the baseline by at most a margin.
func (e Equal) NoWorse(margin float64, bound bool) stats.Prospect {
	p := e.difference
	p.Room, p.Bound = margin-e.Unknown, bound
	if s := e.signal; s != nil {
		p.Room = margin - e.Unknown/s.Point
		if p.ByCases > 0 {
			reach := margin * (s.Point - s.Low) / s.Point
			p.ByLabels = stats.VarianceOf(stats.Estimate{Low: -reach, High: reach})
		}
	}
	return p
}
