package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Day holds the outcomes of one day, in which each cluster counts once.
type Day struct {
	// Clusters counts those with an outcome.
	Clusters int
	// Passed and Unknown sum, over the clusters, the share of each that passed and that is UNKNOWN.
	Passed, Unknown float64
}

// Add records the outcomes of one cluster. An empty one is ignored.
func (d *Day) Add(cluster Counts) {
	if total := cluster.Total(); total > 0 {
		*d = d.plus(Day{1, ratio(cluster.Pass, total), ratio(cluster.Unknown, total)})
	}
}

func (d Day) plus(other Day) Day {
	return Day{d.Clusters + other.Clusters, d.Passed + other.Passed, d.Unknown + other.Unknown}
}

func (d Day) minus(other Day) Day {
	return Day{d.Clusters - other.Clusters, d.Passed - other.Passed, d.Unknown - other.Unknown}
}

// Change is a step in a daily rate. Its numbers are places in the list of days.
type Change struct {
	// From is the first day at the old rate, and At the likeliest first day at the new one.
	From, At int
	// Seen is the day whose outcomes showed the change.
	Seen int
	// Drop is false for a rise.
	Drop bool
}

// A steady rate's 5% chance of a false change, by direction. A drop is what costs to miss.
const (
	dropAlpha = 0.04
	riseAlpha = 0.01
	// looksPerDay allows for a day being read once before it is over, and again when it is whole.
	looksPerDay = 2
)

// Changes finds where a rate stepped up or down. It may be called every day as days are
// added: while the rate is steady, the chance that it ever reports a change is under 5%.
// A change stays as it was found, whatever days follow, and the days from it on are the new level.
//
// Each day, the last 1, 2, 4, ... days are compared with those before them by Fisher's
// exact test, at levels that sum to 5% over all days to come. UNKNOWN outcomes count
// against a change.
func Changes(days []Day) (changes []Change) {
	sums := make([]Day, len(days)+1)
	for i, day := range days {
		sums[i+1] = sums[i].plus(day)
	}
	from := 0
	for today := 1; today < len(days); today++ {
		stretch := runningSums(sums[from : today+2])
		for _, drop := range []bool{true, false} {
			if stretch.changed(drop) {
				change := Change{From: from, At: from + stretch.likeliestStep(drop), Seen: today, Drop: drop}
				changes, from = append(changes, change), change.At
				break
			}
		}
	}
	return changes
}

// runningSums holds, for each day of a stretch and for its end, the sum of all earlier days.
type runningSums []Day

func (s runningSums) days() int { return len(s) - 1 }

func (s runningSums) changed(drop bool) bool {
	earlier := float64(s.days() - 1)
	level := riseAlpha
	if drop {
		level = dropAlpha
	}
	// These shares sum to 1 over all days, and shrink slowly enough to serve for years.
	level *= (1/math.Log2(earlier+1) - 1/math.Log2(earlier+2)) / looksPerDay
	// A window's share of the level is 1/length, over the sum of those.
	shares := 0.0
	for length := 1; length < s.days(); length *= 2 {
		shares += 1 / float64(length)
	}
	for length := 1; length < s.days(); length *= 2 {
		if s.logChance(s.days()-length, drop) <= math.Log(level/float64(length)/shares) {
			return true
		}
	}
	return false
}

func (s runningSums) likeliestStep(drop bool) (step int) {
	least := math.Inf(1)
	for at := 1; at < s.days(); at++ {
		if chance := s.logChance(at, drop); chance < least {
			step, least = at, chance
		}
	}
	return step
}

// logChance is the log of the p-value of a step on a day.
func (s runningSums) logChance(at int, drop bool) float64 {
	higher, lower := s[at].minus(s[0]), s[len(s)-1].minus(s[at])
	if !drop {
		higher, lower = lower, higher
	}
	// Parts of a cluster are rounded against the step. The slack is for the error of summing them.
	const slack = 1e-6
	return logFisher(int(math.Ceil(lower.Passed+lower.Unknown-slack)), lower.Clusters, int(higher.Passed+slack), higher.Clusters)
}

// logFisher is the log of the chance that the first of two samples of one rate gets so
// few of their passes. It is 0 unless that sample has the lower share.
func logFisher(passes, size, otherPasses, otherSize int) float64 {
	if passes*otherSize >= otherPasses*size {
		return 0
	}
	k, n, m, all := float64(passes), float64(size), float64(otherSize), float64(passes+otherPasses)
	first := combin.LogGeneralizedBinomial(n, k) + combin.LogGeneralizedBinomial(m, all-k) - combin.LogGeneralizedBinomial(n+m, all)
	total := 1.0
	for term := 1.0; term > 1e-12; k-- {
		term *= k * (m - all + k) / ((n - k + 1) * (all - k + 1))
		total += term
	}
	return first + math.Log(total)
}
