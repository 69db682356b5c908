package sampling

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// A run of a random sample of the cases is like the rest of them. So its frame and the
// frames of the rest are pooled: their strata of one verdict count as one, and its
// labels speak for rows that no frame holds yet. That needs the same dataset, behaviour
// and verdicts, and frames without flags, which the rest would lack.

// population identifies all that the runs are, or are random samples of, in either order.
func (d *Design) population() evidence.ID {
	var sides []string
	for _, side := range d.Sides {
		m := side.Run.Manifest
		sides = append(sides, evidence.Hash("population", []any{m.DatasetDigest, m.Split, m.Repeats, m.Behaviour, side.Column.JudgeID}).String())
	}
	slices.Sort(sides)
	return evidence.Hash("populations", sides)
}

// Pools reports whether what has no frame can be pooled with a random sample's
// frame, or is such a sample.
func (d *Design) Pools() bool {
	if len(d.Strata) == 0 {
		return slices.ContainsFunc(d.Sides, func(side Side) bool { return side.Run.Manifest.Sample > 0 })
	}
	population := d.population()
	return !slices.ContainsFunc(d.Strata, func(h *Stratum) bool { return h.pool != population || d.verdictsChanged(h) })
}

// verdictsChanged reports whether a stratum is no longer that of one verdict. The number of a
// stratum of pairs depends on which run came first, so its pairs are compared with each other.
func (d *Design) verdictsChanged(h *Stratum) bool {
	return slices.ContainsFunc(h.Slots, func(slot Slot) bool {
		if d.paired() {
			return d.pairVerdict(slot.Rows) != d.pairVerdict(h.Slots[0].Rows)
		}
		return stratumOf(d.Sides[0].Column.Outcomes[slot.Rows[0]], false) != h.Number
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
