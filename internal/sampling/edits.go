package sampling

import "slices"

// matching lays a frame's members over a design's units.
type matching struct {
	// units has each member's unit, or -1, and any is true if some member has one.
	units []int32
	any   bool
	// edited lists, in order, the members whose case is now answered differently.
	edited []int32
	// unchanged counts the members that the design has, in this frame or another.
	unchanged int
}

func (m matching) isEdited(member int32) bool {
	_, found := slices.BinarySearch(m.edited, member)
	return found
}

// The limits within which a frame outlives edits.
const (
	// mostEditedPairs and mostEditedTraces are shares of the members. A rate has the lower
	// limit since it can borrow from the arm's earlier run, which a comparison cannot.
	mostEditedPairs  = 0.2
	mostEditedTraces = 0.05
	// mostFlattery is how far the pass rate could rise if only labelled failures were edited.
	mostFlattery = 0.02
)

// outlivesEdits reports whether a frame still holds for the outputs that did not change.
// Its labels never speak for the others, which widen the interval until they are drawn.
func (d *Design) outlivesEdits(f DrawnFrame, m matching) bool {
	share := float64(len(m.edited)) / float64(len(m.edited)+m.unchanged)
	few := share <= mostEditedPairs
	if !d.paired() {
		few = share <= mostEditedTraces && f.Arm == d.Sides[0].Run.Manifest.Arm
	}
	if !few || len(f.Draws) == 0 {
		return false
	}
	strata, editedDraws := f.shuffled(), 0
	for _, draw := range f.Draws {
		if members := strata[draw.Stratum]; draw.Position < len(members) && m.isEdited(members[draw.Position]) {
			editedDraws++
		}
	}
	return float64(editedDraws)/float64(len(f.Draws))-float64(editedDraws)/float64(f.size()) <= mostFlattery
}
