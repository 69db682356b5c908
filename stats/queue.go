package stats

import (
	"math"
	"math/rand/v2"
)

// Queue is a rule for which stratum to label next. It never picks the item:
// take that from the stratum in a random order fixed in advance. The labels of
// each stratum are then a simple random sample under any mix of queues.
type Queue int

const (
	// DefaultQueue spreads labels in proportion to the square root of each
	// stratum's size, which needs the fewest labels for most judges.
	DefaultQueue Queue = iota
	// RandomQueue gives every item left the same chance.
	RandomQueue
	// FlaggedQueue gives the items of flagged strata three times the chance.
	FlaggedQueue
)

// QueueStratum is the state of one stratum of items or of pairs.
type QueueStratum struct {
	Size int
	// Drawn counts the items already served, labelled or not.
	Drawn int
	// Flagged marks low confidence or judges that disagree; never use labels.
	Flagged bool
}

// Draw is a queue's choice.
type Draw struct {
	Stratum int
	// Probability is the chance that the choice had, for the record. Estimates
	// do not use it.
	Probability float64
}

// Next chooses a stratum, or reports false when all are exhausted. The choice
// depends only on the arguments, so a queue resumes where it stopped.
func (q Queue) Next(strata []QueueStratum, seed uint64) (Draw, bool) {
	if q == DefaultQueue {
		i := leastCovered(strata)
		return Draw{Stratum: i, Probability: 1}, i >= 0
	}
	var total, drawn int64
	for _, h := range strata {
		total += q.weight(h)
		drawn += int64(h.Drawn)
	}
	if total == 0 {
		return Draw{Stratum: -1}, false
	}
	// Streams whose seeds are neighbours are mixed apart by the first output.
	position := rand.NewPCG(seed, uint64(drawn)).Uint64()
	ticket := rand.New(rand.NewPCG(seed, position)).Int64N(total)
	i := 0
	for ; ticket >= q.weight(strata[i]); i++ {
		ticket -= q.weight(strata[i])
	}
	return Draw{Stratum: i, Probability: float64(q.weight(strata[i])) / float64(total)}, true
}

func (q Queue) weight(h QueueStratum) int64 {
	const boost = 3
	left := int64(max(h.Size-h.Drawn, 0))
	if q == FlaggedQueue && h.Flagged {
		return boost * left
	}
	return left
}

// leastCovered is the unfinished stratum with the fewest draws for the square
// root of its size, the largest of them on a tie, or -1.
func leastCovered(strata []QueueStratum) int {
	best, least := -1, math.Inf(1)
	for i, h := range strata {
		if h.Size <= 0 || h.Drawn >= h.Size {
			continue
		}
		covered := square(float64(h.Drawn)) / float64(h.Size)
		if covered < least || covered == least && h.Size > strata[best].Size {
			best, least = i, covered
		}
	}
	return best
}
