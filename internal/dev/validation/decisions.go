package main

import (
	"github.com/assay-eval/assay/stats"
)

// decisionSuites count how often a rule avoids a false claim.
func decisionSuites() []suite {
	sequential := suite{name: "Sequential interval, at the stop", runs: 1000}
	for _, c := range []contest{{0.12, 0.08}, {0.15, 0.05}, {0.05, 0}} {
		sequential.add(c.sequential(0), "no budget, %v", c)
		sequential.add(c.sequential(300), "budget 300, %v", c)
	}

	noWorse := suite{name: "No false \"no worse\" at the margin", runs: 5000}
	for _, c := range []contest{{0, 0.05}, {0.02, 0.07}, {0.1, 0.2}} {
		for _, l := range []layout{independent(100), independent(300), {100, 3, 0.8, false}} {
			noWorse.add(c.atMargin(l), "%v, %v", l, c)
		}
	}

	ranks := suite{name: "Rank ranges, all arms at once", runs: 1000}
	ranks.add(rankRanges(independent(200), 0, 0, 0), "3 equal arms")
	ranks.add(rankRanges(independent(200), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), "10 equal arms")
	ranks.add(rankRanges(layout{60, 4, 0.5, false}, 0.1, 0.1, 0, 0, -0.1), "5 arms in 3 tiers, clustered")

	mix := suite{name: "No false alarm from the mix test", runs: 5000}
	for _, l := range []layout{independent(100), independent(300), {100, 5, 0.3, false}} {
		mix.add(sameMix(l), "%v on each side", l)
	}

	cascade := suite{name: "Cascade keeps its risk", runs: 2000}
	for _, n := range []int{100, 300, 1000} {
		cascade.add(cascadeRisk(n), "%d items", n)
	}
	return []suite{sequential, noWorse, ranks, mix, cascade}
}

// runSequential gives up after 1,000 pairs.
func (c contest) runSequential(r *random, budget int) *stats.Sequential {
	s := stats.NewSequential(budget)
	for done := false; !done && s.Steps() < 1000; {
		done = must(s.Add(stats.Cluster{Total: float64(c.drawOne(r)), Size: 1}))
	}
	return s
}

func (c contest) sequential(budget int) trial {
	return func(r *random) []claim {
		return covers(must(c.runSequential(r, budget).Result()).Difference, c.difference())
	}
}

func (c contest) atMargin(l layout) trial {
	return func(r *random) []claim {
		comparison := must(stats.Compare(c.drawClusters(r, l), stats.UnitScale, stats.DefaultAlpha))
		return []claim{{held: !comparison.NoWorse(-c.difference())}}
	}
}

// rankRanges checks that no arm is ranked apart from an equal one, or on the
// wrong side of another.
func rankRanges(l layout, edges ...float64) trial {
	return func(r *random) []claim {
		arms := make([][]stats.Cluster, len(edges))
		for k, edge := range edges {
			for _, c := range drawCases(r, l, 0.7+edge) {
				arms[k] = append(arms[k], stats.Cluster{Total: float64(c.Pass), Size: c.Total()})
			}
		}
		held := true
		for k, s := range must(stats.Rank(arms, stats.UnitScale, stats.DefaultAlpha)).Arms {
			best, worst := 1, 0
			for _, edge := range edges {
				best += indicator(edge > edges[k])
				worst += indicator(edge >= edges[k])
			}
			held = held && s.BestRank <= best && worst <= s.WorstRank
		}
		return []claim{{held: held}}
	}
}

func sameMix(l layout) trial {
	return func(r *random) []claim {
		frame, run := stats.Clustered(drawCases(r, l, 0.8)), stats.Clustered(drawCases(r, l, 0.8))
		return []claim{{held: !stats.MixTest(frame, run).Differs}}
	}
}

// cascadeRisk uses a cheap judge whose confidence is uniform from 0.5 to 1 and
// is its true chance of matching the strong judge.
func cascadeRisk(n int) trial {
	const risk = 0.05
	return func(r *random) []claim {
		items := make([]stats.CascadeItem, n)
		for i := range items {
			items[i] = stats.CascadeItem{Cheap: stats.Pass, Strong: stats.Fail, Confidence: 0.5 + r.Float64()/2}
			if r.chance(items[i].Confidence) {
				items[i].Strong = stats.Pass
			}
		}
		doubt := 1 - min(max(must(stats.TuneCascade(items, risk)).Threshold, 0.5), 1)
		return []claim{{held: doubt*doubt <= risk}}
	}
}
