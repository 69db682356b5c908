package sampling

import (
	"sort"

	"github.com/assay-eval/assay/evidence"
)

// Reached counts the draws that a source's labellers have answered or skipped: those
// that were put to them, and those that an equal output settled. Unlike [Votes.Counted],
// an answer changes these alike whatever its stratum, so a labeller may watch them.
func (d *Design) Reached(source evidence.Source) (asked, settled int) {
	for _, stratum := range d.Strata {
		// This is asked after every answer, and most of a large run is never drawn.
		end := sort.Search(len(stratum.Slots), func(i int) bool { return stratum.Slots[i].Position > d.lastDrawn })
		_, states := d.Votes.statesOf(&Stratum{Slots: stratum.Slots[:end]}, source)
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
