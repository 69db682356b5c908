package sampling

import (
	"github.com/assay-eval/assay/estimate"
)

// workload counts who gave the labels of one side of the strata's counted slots.
func (c Counted) workload(strata []*Stratum, side int) estimate.Workload {
	w := estimate.Workload{}
	var names []string
	for _, stratum := range strata {
		for _, slot := range stratum.Slots {
			if !c.draws[slot.Draw] {
				continue
			}
			names = names[:0]
			for _, vote := range c.votes.ByKey[slot.Draw.Keys[side]] {
				if vote.Source == c.source && vote.Outcome != 0 {
					names = append(names, vote.Labeller)
				}
			}
			for _, name := range names {
				w[name] += 1 / float64(len(names))
			}
		}
	}
	return w
}

// labelledAlike reports whether the same labellers answered both sides of the counted
// pairs. Each side's own column of recorded labels stands for the same ones.
func (d *Design) labelledAlike(counted Counted) bool {
	a, b := counted.workload(d.Strata, 0), counted.workload(d.Strata, 1)
	first, second := d.Sides[0].Column.GradedCriterion.Labels, d.Sides[1].Column.GradedCriterion.Labels
	if first != nil && second != nil && first.Labeller != second.Labeller {
		for _, w := range []estimate.Workload{a, b} {
			if labels, ok := w[second.Labeller]; ok {
				w[first.Labeller] += labels
				delete(w, second.Labeller)
			}
		}
	}
	return a.Alike(b)
}
