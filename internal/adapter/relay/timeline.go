package relay

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

// A reused call is answered at once, so calls that were made side by side no longer overlap.
// Each recording therefore says which burst of overlapping calls it was part of, and the
// bursts are put together again once the turn is over.

// placing says where a call stood among those that it overlapped.
type placing struct {
	// Burst is random, and empty for a call that overlapped none.
	Burst string `json:"burst,omitempty"`
	// Starts says when each call of the burst began. Place is this call's index there.
	Starts []time.Duration `json:"starts,omitempty"`
	Place  int             `json:"place,omitzero"`
}

// burst is a run of calls that overlapped.
type burst struct {
	calls []*taped
	// recorded is the placing of the first of its reused calls that has one.
	recorded placing
	// vacant lists the recorded places whose calls were not made again. A changed call takes one.
	vacant []int
	// taken has the place of each call that took one.
	taken map[*taped]int
}

// burstsOf groups calls that are in order of arrival.
func burstsOf(calls []*taped) (bursts []*burst) {
	present, lastOf := map[string][]int{}, map[string]int{}
	for i, c := range calls {
		if c.reused && c.recording.Burst != "" {
			present[c.recording.Burst], lastOf[c.recording.Burst] = append(present[c.recording.Burst], c.recording.Place), i
		}
	}
	var current *burst
	var inFlightUntil time.Time
	reaches := -1 // the last call that was recorded in the current burst
	for i, c := range calls {
		var vacant []int
		if c.reused {
			vacant = vacantPlaces(c.recording.placing, present[c.recording.Burst])
		}
		joins := current != nil && (i <= reaches || c.began.Before(inFlightUntil) ||
			!c.reused && len(current.vacant) > 0 || len(vacant) > 0 && current.isLive())
		if !joins {
			current = &burst{taken: map[*taped]int{}}
			bursts = append(bursts, current)
		}
		current.add(c, vacant)
		if c.reused && c.recording.Burst != "" {
			reaches = max(reaches, lastOf[c.recording.Burst])
		}
		if !c.reused && c.ended.After(inFlightUntil) {
			inFlightUntil = c.ended
		}
	}
	return bursts
}

func vacantPlaces(p placing, present []int) (vacant []int) {
	for place := range p.Starts {
		if !slices.Contains(present, place) {
			vacant = append(vacant, place)
		}
	}
	return vacant
}

func (b *burst) isLive() bool {
	return !slices.ContainsFunc(b.calls, func(c *taped) bool { return c.reused })
}

func (b *burst) add(c *taped, vacant []int) {
	b.calls = append(b.calls, c)
	if c.reused && b.recorded.Burst == "" {
		b.recorded, b.vacant = c.recording.placing, vacant
	}
	for _, live := range b.calls {
		if _, placed := b.taken[live]; len(b.vacant) > 0 && !live.reused && !placed {
			b.taken[live], b.vacant = b.vacant[0], b.vacant[1:]
		}
	}
}

// settle gives the burst's new recordings their placings, and returns the time that its reused ones skipped.
func (b *burst) settle() time.Duration {
	own := placing{}
	if b.recorded.Burst == "" && len(b.calls) > 1 && b.isLive() {
		own.Burst = rand.Text()
		for _, c := range b.calls {
			own.Starts = append(own.Starts, c.began.Sub(b.calls[0].began))
		}
	}
	var waited, unhurried []span
	for i, c := range b.calls {
		start := c.began.Sub(b.calls[0].began)
		if c.reused {
			if c.recording.Burst != "" {
				start = c.recording.Starts[c.recording.Place]
			}
			unhurried = append(unhurried, span{start, start + c.recording.Latency})
			continue
		}
		length, placed := c.ended.Sub(c.began), placing{own.Burst, own.Starts, i}
		waited = append(waited, span{start, start + length})
		if place, took := b.taken[c]; took {
			start, placed = b.recorded.Starts[place], placing{b.recorded.Burst, b.recorded.Starts, place}
		}
		unhurried = append(unhurried, span{start, start + length})
		if c.recording != nil && placed.Burst != "" {
			c.recording.placing = placed
		}
	}
	return max(covered(unhurried)-covered(waited), 0)
}

type span struct{ from, until time.Duration }

// covered returns the time during which at least one of the spans lasted.
func covered(spans []span) (total time.Duration) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var reached time.Duration
	for _, s := range spans {
		total += max(s.until-max(s.from, reached), 0)
		reached = max(reached, s.until)
	}
	return total
}
