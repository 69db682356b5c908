package main

import (
	"fmt"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/stats"
)

// borrowedContest is a gate's candidate and baseline, seen through a judge that
// errs alike on both and is corrected by labels on single outputs.
type borrowedContest struct {
	contest
	judge  judge
	layout layout
	labels int
	// ownLabels draws the labels from the candidate's run, and not from another.
	ownLabels bool
	// sharedErrors gives a pair of equally good outputs one verdict, as equal outputs get.
	sharedErrors bool
}

func (c borrowedContest) String() string {
	lender := map[bool]string{false: "another run", true: "the candidate"}[c.ownLabels]
	errors := map[bool]string{false: "independent", true: "shared"}[c.sharedErrors]
	return fmt.Sprintf("%v, %v, %v with %s errors, %d labels on %s", c.layout, c.contest, c.judge, errors, c.labels, lender)
}

// draw returns the pairs, and a calibration from the candidate's own labels.
func (c borrowedContest) draw(r *random) (s gate.Sample, own stats.Sample) {
	own.Strata = []stats.Stratum{{Verdict: stats.Fail}, {Verdict: stats.Pass}}
	states, outputs := []gate.State{gate.Fail, gate.Pass}, judgedContest{contest: c.contest}
	labelled := float64(c.labels) / float64(c.layout.clusters*c.layout.size)
	for cluster := range c.layout.clusters {
		var verdicts, labels stats.Counts
		sharedA, sharedB := outputs.drawOutputs(r)
		for range c.layout.drawSize(r) {
			a, b := sharedA, sharedB
			if c.layout.size > 1 && !r.chance(c.layout.correlation) {
				a, b = outputs.drawOutputs(r)
			}
			passedA, passedB := r.chance(c.judge.passChance(a)), r.chance(c.judge.passChance(b))
			if c.sharedErrors && a == b {
				passedA = passedB
			}
			unit := gate.Unit{Case: int64(len(s.Units)), Cluster: int32(cluster + 1)}
			unit.State = states[indicator(passedA)]
			s.BaselineUnits = append(s.BaselineUnits, unit)
			unit.State = states[indicator(passedB)]
			s.Units = append(s.Units, unit)

			h := &own.Strata[indicator(passedB)]
			h.Size, verdicts = h.Size+1, verdicts.Plus(outcomeCounts(passedB))
			if r.chance(labelled) {
				h.Labels, labels = h.Labels.Plus(outcomeCounts(b)), labels.Plus(outcomeCounts(b))
			}
		}
		own.Verdicts.Add(verdicts)
		own.Labels.Add(labels)
	}
	return s, own
}

// trial asks the gate's own estimator, so that its refusals and its stricter low limit count.
func (c borrowedContest) trial(r *random) []claim {
	const lendersRate, lendersCases = 0.7, 3000
	s, lender := c.draw(r)
	if !c.ownLabels {
		lender = c.judge.on(lendersRate).draw(r, plan{lendersCases, c.labels, defaultQueue})
	}
	s.Metric, s.Correction, s.Better = gate.Metric{Aggregate: gate.PassRate}, gate.Borrowed, gate.Higher
	s.Column.Calibration = gate.CalibrationValue(estimate.Calibration{Sample: lender})
	e, err := gate.StandardEstimator(s)
	if err != nil {
		return nil
	}
	const whole = 10_000.0 * gate.Precision
	return covers(stats.Estimate{Low: float64(e.Low) / whole, High: float64(e.High) / whole}, c.difference())
}

func borrowedDifferenceSuite() suite {
	s := suite{name: "Borrowed difference in a gate", runs: 1000}
	for _, c := range []contest{{0.1, 0.1}, {0, 0.05}, {0.05, 0.35}} {
		for _, b := range []borrowedContest{
			{c, weak, independent(300), 100, false, false}, {c, good, independent(100), 30, false, false},
			{c, good, independent(300), 1000, false, false}, {c, good, independent(1000), 50, false, true},
			{c, strong, independent(100), 300, false, true}, {c, good, independent(300), 100, true, false},
			{c, good, layout{30, 10, 0.8, true}, 100, true, true}, {c, strong, layout{100, 3, 0.5, false}, 300, false, false},
		} {
			s.add(b.trial, "%v", b)
		}
	}
	return s
}
