package sampling

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// A run of a random sample of the cases is like the rest of them. So its frame and the
// frames of the rest are pooled: their strata of one verdict count as one, and its
// labels speak for rows that no frame holds yet. That needs the same dataset, behaviour
// and verdicts, and frames without flags, which the rest would lack.

// population identifies all that the first side's run is, or is a random sample of.
func (d *Design) population() evidence.ID {
	side := d.Sides[0]
	m := side.Run.Manifest
	return evidence.Hash("population", []any{m.DatasetDigest, m.Split, m.Repeats, m.Behaviour, side.Column.JudgeID})
}

// Pools reports whether the rows that have no frame can be pooled with a random
// sample's, or are such a sample.
func (d *Design) Pools() bool {
	side := d.Sides[0]
	if d.paired() {
		return false
	}
	if len(d.Strata) == 0 {
		return side.Run.Manifest.Sample > 0
	}
	population := d.population()
	return !slices.ContainsFunc(d.Strata, func(h *Stratum) bool {
		return h.pool != population || slices.ContainsFunc(h.Slots, func(slot Slot) bool {
			return stratumOf(side.Column.Outcomes[slot.Rows[0]], false) != h.Number
		})
	})
}

// rowStrata numbers each row's stratum from 1, with 0 for rows that belong to none. It
// reports whether all that can be drawn is in one frame or one pool.
func (d *Design) rowStrata() (strata []uint16, whole bool) {
	type name struct {
		frame  evidence.ID
		number int
	}
	side := d.Sides[0]
	strata, whole = make([]uint16, len(side.Rows)), true
	numbers := map[name]uint16{}
	for i, h := range d.Strata {
		n := name{h.poolOrFrame(), h.Number}
		if numbers[n] == 0 {
			numbers[n] = uint16(i + 1)
		}
		for _, slot := range h.Slots {
			strata[slot.Rows[0]] = numbers[n]
		}
		whole = whole && n.frame == d.Strata[0].poolOrFrame()
	}
	rest := d.Unframed()
	if len(rest) == 0 {
		return strata, whole
	}
	if !d.Pools() {
		return strata, false
	}
	population := d.population()
	for _, row := range rest {
		strata[row] = numbers[name{population, stratumOf(side.Column.Outcomes[row], false)}]
	}
	return strata, whole
}

func (l *Stratum) poolOrFrame() evidence.ID {
	if l.pool.IsZero() {
		return l.Frame
	}
	return l.pool
}
