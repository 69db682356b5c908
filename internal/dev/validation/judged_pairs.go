package main

import (
	"fmt"

	"github.com/assay-eval/assay/stats"
)

// judgedContest is two arms seen through a judge that may treat them differently.
type judgedContest struct {
	contest
	onA, onB judge
	layout   layout
	// undecided is the chance of an UNKNOWN verdict when B's output truly fails.
	undecided float64
	labels    int
}

func (c judgedContest) String() string {
	return fmt.Sprintf("%v, %v, %v on A and %v on B, undecided %g, %d labels", c.layout, c.contest, c.onA, c.onB, c.undecided, c.labels)
}

func (c judgedContest) drawOutputs(r *random) (a, b bool) {
	const tiesPassing = 0.8
	if d := c.drawOne(r); d != 0 {
		return d < 0, d > 0
	}
	both := r.chance(tiesPassing)
	return both, both
}

func (c judgedContest) draw(r *random) stats.PairedSample {
	const undecidedStratum = 3
	verdicts := []stats.PairVerdict{stats.Loss, stats.Tie, stats.Win, stats.Undecided}
	truths := make([][3]int, len(verdicts)) // losses, ties and wins in each stratum
	queue := make([]stats.QueueStratum, len(verdicts))
	var s stats.PairedSample
	for range c.layout.clusters {
		sharedA, sharedB := c.drawOutputs(r)
		cluster := stats.Cluster{Size: c.layout.drawSize(r)}
		for range cluster.Size {
			a, b := sharedA, sharedB
			if cluster.Size > 1 && !r.chance(c.layout.correlation) {
				a, b = c.drawOutputs(r)
			}
			h := undecidedStratum
			if b || !r.chance(c.undecided) {
				judged := indicator(r.chance(c.onB.passChance(b))) - indicator(r.chance(c.onA.passChance(a)))
				cluster.Total += float64(judged)
				h = judged + 1
			}
			queue[h].Size++
			truths[h][indicator(b)-indicator(a)+1]++
		}
		if c.layout.size > 1 {
			s.Differences = append(s.Differences, cluster)
		}
	}
	for range c.labels {
		if draw, ok := stats.DefaultQueue.Next(queue, 0); ok {
			queue[draw.Stratum].Drawn++
		}
	}
	for h, verdict := range verdicts {
		s.Strata = append(s.Strata, stats.PairStratum{Verdict: verdict, Size: queue[h].Size, Labels: labelPairs(r, truths[h], queue[h].Drawn)})
	}
	return s
}

// labelPairs draws n pairs without replacement from losses, ties and wins.
func labelPairs(r *random, left [3]int, n int) stats.Pairs {
	var drawn [3]int
	for range n {
		ticket := r.IntN(left[0] + left[1] + left[2])
		i := indicator(ticket >= left[0]) + indicator(ticket >= left[0]+left[1])
		left[i]--
		drawn[i]++
	}
	return stats.Pairs{Losses: drawn[0], Ties: drawn[1], Wins: drawn[2]}
}

func (c judgedContest) compare(r *random) stats.Comparison {
	return must(stats.CompareCorrected(c.draw(r), stats.DefaultAlpha))
}

func (c judgedContest) trial(r *random) []claim {
	return covers(c.compare(r).Difference, c.difference())
}

func correctedComparisonSuites() []suite {
	usual, lenient := contest{0.2, 0.1}, judge{0.95, 0.7}
	plain := suite{name: "Corrected difference", runs: 3000, regular: &cell{
		"3,000 pairs, 300 labelled, judge 0.9/0.85", judgedContest{usual, good, good, independent(3000), 0, 300}.trial,
	}}
	clustered := suite{name: "Corrected difference, clustered", runs: 5000, regular: &cell{
		"300 cases by 5 repeats, 300 labelled, judge 0.9/0.85", judgedContest{usual, good, good, regularLayout, 0, 300}.trial,
	}}
	for _, c := range []contest{{0.1, 0.1}, {0.05, 0}, {0.35, 0.05}} {
		for _, j := range []judgedContest{
			{c, weak, weak, independent(500), 0, 30}, {c, good, good, independent(500), 0, 100},
			{c, strong, strong, independent(500), 0, 100}, {c, good, lenient, independent(500), 0, 100},
			{c, good, good, independent(500), 0.3, 100}, {c, good, good, independent(100), 0, 100},
		} {
			plain.add(j.trial, "%v", j)
		}
		for _, j := range []judgedContest{
			{c, good, good, layout{10, 10, 0.8, false}, 0, 50}, {c, good, lenient, layout{50, 10, 0.8, false}, 0, 300},
			{c, weak, weak, layout{100, 5, 0.8, true}, 0, 300}, {c, strong, strong, layout{100, 5, 0.5, false}, 0.3, 100},
			{c, good, good, layout{100, 5, 0.8, false}, 0, 500},
		} {
			clustered.add(j.trial, "%v", j)
		}
	}
	return []suite{plain, clustered, unpairedSuite(), borrowedDifferenceSuite()}
}

// unpairedSuite compares two independent runs, each corrected by its own labels,
// under a judge that is more lenient to B.
func unpairedSuite() suite {
	between := func(a, b float64, j judge, pl plan) trial {
		lenient := judge{0.98, 0.5}
		return func(r *random) []claim {
			c := must(stats.CompareRates(must(corrected(r, j.on(a), pl)), must(corrected(r, lenient.on(b), pl)), stats.DefaultAlpha))
			return covers(c.Difference, b-a)
		}
	}
	s := suite{name: "Difference of two corrected rates", runs: 3000, regular: &cell{regularName, between(0.8, 0.8, good, regularPlan)}}
	for _, rates := range [][2]float64{{0.5, 0.5}, {0.8, 0.6}, {0.95, 0.95}, {0.8, 0.99}} {
		for _, j := range judges {
			for _, labels := range []int{30, 100} {
				s.add(between(rates[0], rates[1], j, plan{500, labels, defaultQueue}), "rates %v, %v on A, %d labels each", rates, j, labels)
			}
		}
	}
	return s
}
