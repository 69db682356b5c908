package sampling

import (
	"github.com/assay-eval/assay/estimate"
)

// workload counts who gave the labels of one side of the lanes' counted slots.
func (c Counted) workload(lanes []*Stratum, side int) estimate.Workload {
	w := estimate.Workload{}
	var names []string
	for _, lane := range lanes {
		for _, slot := range lane.Slots {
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
