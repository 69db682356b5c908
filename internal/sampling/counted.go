package sampling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Counted is the draws that enter an estimate from one source's labels. They are
// any part of a stratum, and not only its beginning.
type Counted struct {
	votes  *Votes
	source evidence.Source
	draws  map[*Draw]bool
}

// Len is the number of draws.
func (c Counted) Len() int { return len(c.draws) }

// Labels returns the label of each side of a slot, and whether the slot counts. A side
// that was skipped is UNKNOWN, and one where the application failed is FAIL.
func (c Counted) Labels(slot Slot) (labels [2]evidence.Outcome, counts bool) {
	if !c.draws[slot.Draw] {
		return labels, false
	}
	for side, key := range slot.Draw.Keys {
		labels[side] = evidence.Fail
		if !key.IsZero() {
			labels[side] = cmp.Or(c.votes.Outcome(key, c.source), evidence.Unknown)
		}
	}
	return labels, true
}

// Skipped is the number of draws that count although they lack an answer.
func (c Counted) Skipped() (skipped int) {
	for draw := range c.draws {
		if !c.votes.Answered(&Slot{Draw: draw}, c.source) {
			skipped++
		}
	}
	return skipped
}

// Labellers names those who answered the draws, and any others.
func (c Counted) Labellers(names ...string) string {
	for draw := range c.draws {
		for _, key := range draw.Keys {
			for _, vote := range c.votes.ByKey[key] {
				if vote.Source == c.source && vote.Outcome != 0 && !slices.Contains(names, vote.Labeller) {
					names = append(names, vote.Labeller)
				}
			}
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// drawState is how far the labellers of one source have come with a draw.
type drawState int

const (
	// unseen lacks an answer, and nobody has passed over it.
	unseen drawState = iota
	// free was answered or skipped elsewhere, as an equal output.
	free
	// seen was put to a labeller as this draw, and answered or skipped.
	seen
)

// Counted finds the draws that enter an estimate. One that was seen counts, answered
// or not, and one that nobody saw does not.
//
// Free answers are mostly of outputs that did not change, which are no fair sample.
// So each counts only if the next draw of its stratum that takes a labeller does, or
// the last such draw if none follows. It then has the same chance as any other.
func (v *Votes) Counted(strata []*Stratum, source evidence.Source) Counted {
	c := Counted{votes: v, source: source, draws: map[*Draw]bool{}}
	var anyUnseen, anySeen bool
	var inFreeStrata []*Draw
	for _, stratum := range strata {
		draws, states := v.statesOf(stratum, source)
		var frees []*Draw
		last := free
		for i, draw := range draws {
			if states[i] == free {
				frees = append(frees, draw)
				continue
			}
			if states[i] == seen {
				c.add(append(frees, draw))
			}
			frees, last = nil, states[i]
			anyUnseen, anySeen = anyUnseen || last == unseen, anySeen || last == seen
		}
		switch last {
		case seen:
			c.add(frees)
		case free:
			inFreeStrata = append(inFreeStrata, frees...)
		}
	}
	if anySeen || !anyUnseen {
		c.add(inFreeStrata)
	}
	return c
}

func (c Counted) add(draws []*Draw) {
	for _, draw := range draws {
		c.draws[draw] = true
	}
}

// statesOf lists a stratum's draws with their states.
func (v *Votes) statesOf(stratum *Stratum, source evidence.Source) (draws []*Draw, states []drawState) {
	firstRelease := 0
	for _, slot := range stratum.Slots {
		if slot.Draw == nil {
			continue
		}
		draws, states = append(draws, slot.Draw), append(states, v.stateOf(slot.Draw, source))
		if v.answeredInFirstRelease(&slot, source) {
			firstRelease = len(draws)
		}
	}
	// The first release kept no sightings, so a gap among its answers may be a skip.
	for i, draw := range draws[:firstRelease] {
		unreturned := slices.ContainsFunc(draw.Keys, func(key evidence.ID) bool { return v.seen.unreturned[key] })
		if states[i] == unseen && !unreturned || states[i] == free && !draw.Free {
			states[i] = seen
		}
	}
	return draws, states
}

func (v *Votes) stateOf(draw *Draw, source evidence.Source) drawState {
	for _, key := range draw.Keys {
		if !key.IsZero() && !v.dealtWith(draw, key, source) {
			return unseen
		}
	}
	if v.seen.places[sourcePlace{source, draw.Place()}] {
		return seen
	}
	return free
}

// dealtWith reports whether the trace under a key was answered or skipped, with any
// reference. References are edited where labels fail, so those draws must not drop out.
func (v *Votes) dealtWith(draw *Draw, key evidence.ID, source evidence.Source) bool {
	trace := draw.Asks[slices.IndexFunc(draw.Asks, func(a Ask) bool { return a.Key == key })].Trace
	return slices.ContainsFunc(draw.Asks, func(a Ask) bool {
		return a.Trace == trace && (v.Outcome(a.Key, source) != 0 || v.seen.skipped[sourceKey{source, a.Key}])
	})
}

func (v *Votes) answeredInFirstRelease(slot *Slot, source evidence.Source) bool {
	if slot.Draw.Source != "" || slot.Draw.Free || !v.Answered(slot, source) {
		return false
	}
	return slices.ContainsFunc(slot.Draw.Keys, func(key evidence.ID) bool {
		_, sighted := v.seen.skipped[sourceKey{source, key}]
		return !key.IsZero() && !sighted
	})
}
