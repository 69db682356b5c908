package sampling

import "github.com/assay-eval/assay/evidence"

// Reached counts the draws that a source's labellers have answered or skipped: those
// that were put to them, and those that an equal output settled. Unlike [Votes.Counted],
// an answer changes these alike whatever its stratum, so a labeller may watch them.
func (d *Design) Reached(source evidence.Source) (asked, settled int) {
	for _, stratum := range d.drawnStrata() {
		_, states := d.Votes.statesOf(stratum, source)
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

// drawnStrata leaves out the slots that have no draw, which are most of a large run's.
// The result is kept, because progress is counted after every answer.
func (d *Design) drawnStrata() []*Stratum {
	if d.drawn != nil {
		return d.drawn
	}
	for _, stratum := range d.Strata {
		part := &Stratum{}
		for i := range stratum.Slots {
			if stratum.Slots[i].Draw != nil {
				part.Slots = append(part.Slots, stratum.Slots[i])
			}
		}
		d.drawn = append(d.drawn, part)
	}
	return d.drawn
}
