package sampling

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// workload counts who gave the labels of one side of the strata's counted slots.
func (c Counted) workload(strata []*Stratum, side int) estimate.Workload {
	w := estimate.Workload{}
	for _, stratum := range strata {
		for _, slot := range stratum.Slots {
			if !c.draws[slot.Draw] {
				continue
			}
			names := c.labellersOf(slot.Draw.Keys[side])
			for _, name := range names {
				w[name] += 1 / float64(len(names))
			}
		}
	}
	return w
}

// labellersOf names, in order, those who answered for one trace.
func (c Counted) labellersOf(key evidence.ID) (names []string) {
	for _, vote := range c.votes.ByKey[key] {
		if vote.Source == c.source && vote.Outcome != 0 {
			names = append(names, vote.Labeller)
		}
	}
	slices.Sort(names)
	return names
}

// bySameLabellers leaves out the pairs whose two sides were answered by different labellers.
func (c Counted) bySameLabellers() Counted {
	kept := Counted{votes: c.votes, source: c.source, draws: map[*Draw]bool{}}
	for draw := range c.draws {
		a, b := c.labellersOf(draw.Keys[0]), c.labellersOf(draw.Keys[1])
		if a == nil || b == nil || slices.Equal(a, b) {
			kept.draws[draw] = true
		}
	}
	return kept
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
