package sampling

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// workload counts who of a source gave the labels of one side of some slots.
func (v *Votes) workload(counted [][]Slot, side int, source evidence.Source) estimate.Workload {
	w := estimate.Workload{}
	var names []string
	for _, slots := range counted {
		for _, slot := range slots {
			names = names[:0]
			for _, vote := range v.ByKey[slot.Draw.Keys[side]] {
				if vote.Source == source && vote.Outcome != 0 {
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
