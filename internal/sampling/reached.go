package sampling

import "github.com/assay-eval/assay/evidence"

// Reached counts the draws that a source's labellers have answered or skipped: those
// that were put to them, and those that an equal output settled. Unlike [Votes.Counted],
// an answer changes these alike whatever its stratum, so a labeller may watch them.
func (v *Votes) Reached(strata []*Stratum, source evidence.Source) (asked, settled int) {
	for _, stratum := range strata {
		_, states := v.statesOf(stratum, source)
		for _, state := range states {
			switch state {
			case seen:
				asked++
			case free:
				settled++
			case unseen:
			}
		}
	}
	return asked, settled
}
