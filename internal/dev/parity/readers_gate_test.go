package parity_test

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/stats"
)

// basisPoint is the unit to which a gate rounds a rate.
const basisPoint = 1e-4

// observe returns what a gate sees of the candidate under one requirement, or nil if it refuses.
func (r readers) observe(terms string) *stats.Estimate {
	if r.part.Tags != nil {
		terms += ", slice: " + tag
	}
	r.project.WriteContract("release", terms, criterion)
	decision, err := r.command.Gate(r.t.Context(), app.GateRequest{Contract: "release", Arm: "new"})
	if err != nil {
		r.t.Logf("%s: %v", terms, err)
		return nil
	}
	share := func(amount int64) float64 { return basisPoint * float64(amount) }
	o := decision.Results[0].Observation
	if d := o.Difference; d != nil {
		return &stats.Estimate{Point: share(d.Value.Amount()), Low: share(d.Low.Amount()), High: share(d.High.Amount())}
	}
	return &stats.Estimate{Point: share(o.Value.Amount()), Low: share(o.Interval.Low.Amount()), High: share(o.Interval.High.Amount())}
}

// checkGate holds a gate's observations to the figures of a report and a comparison.
func (r readers) checkGate() {
	const (
		atLeast = "at_least: 50%, "
		noWorse = "no_worse_than: {baseline: baseline, margin: 5%}, "
	)
	rate, difference := r.report("new"), r.compare(comparing(r.part, arms...))
	unknown := rate.Verdicts.Unknown > 0
	r.checkObservation(atLeast+"correction: none, max_unknown: 99%", rate.Judged, false)
	if rate.Corrected != nil {
		r.checkObservation(atLeast+"correction: borrowed", *rate.Corrected, unknown && rate.Basis == estimate.Borrowed)
	}
	if rate.Basis == estimate.OwnLabels {
		r.checkObservation(atLeast+"correction: labels", *rate.Corrected, false)
	}
	unknown = unknown || r.report("old").Verdicts.Unknown > 0
	r.checkObservation(noWorse+"correction: none", r.compareAsJudged().Difference, unknown)
	if difference.Basis == estimate.OwnLabels {
		unknown = r.project.leavesLabelsOpen() && !difference.Sampled()
		r.checkObservation(noWorse+"correction: labels", difference.Difference, unknown)
		r.checkObservation(noWorse+"correction: borrowed", difference.Difference, unknown)
	}
}

// checkObservation compares a gate's figure with another reader's. A gate's point counts
// what is UNKNOWN against the candidate, so with any only the deciding limit is the same.
func (r readers) checkObservation(terms string, want stats.Estimate, anyUnknown bool) {
	r.t.Helper()
	got := r.observe(terms)
	if got != nil && anyUnknown {
		want.Point, want.High = got.Point, got.High
	}
	// A gate rounds outwards, and again after it has widened an interval.
	r.within(2*basisPoint, "the gate's figure for "+terms, got, &want)
}
