package main

import (
	"fmt"

	"github.com/assay-eval/assay/stats"
)

// contest gives the shares of pairs that only B passes and that only A passes.
type contest struct{ wins, losses float64 }

func (c contest) String() string { return fmt.Sprintf("wins %g, losses %g", c.wins, c.losses) }

func (c contest) difference() float64 { return c.wins - c.losses }

func (c contest) drawOne(r *random) int {
	u := r.Float64()
	return indicator(u < c.wins) - indicator(u > 1-c.losses)
}

func (c contest) drawPairs(r *random, n int) stats.Pairs {
	counts := r.multinomial(n, c.wins, c.losses, 1-c.wins-c.losses)
	return stats.Pairs{Wins: counts[0], Losses: counts[1], Ties: counts[2]}
}

// drawClusters lets each pair copy its cluster's result with a chance equal to
// the layout's correlation, so that rare cases can break on every repeat.
func (c contest) drawClusters(r *random, l layout) []stats.Cluster {
	clusters := make([]stats.Cluster, l.clusters)
	for g := range clusters {
		shared, size, total := c.drawOne(r), l.drawSize(r), 0
		for range size {
			if r.chance(l.correlation) {
				total += shared
			} else {
				total += c.drawOne(r)
			}
		}
		clusters[g] = stats.Cluster{Total: float64(total), Size: size}
	}
	return clusters
}

func (c contest) binary(n int) trial {
	return func(r *random) []claim {
		return covers(must(stats.ComparePairs(c.drawPairs(r, n), stats.DefaultAlpha)).Difference, c.difference())
	}
}

func (c contest) clustered(l layout) trial {
	return func(r *random) []claim {
		return covers(must(stats.Compare(c.drawClusters(r, l), stats.UnitScale, stats.DefaultAlpha)).Difference, c.difference())
	}
}

// repeated treats each cluster as the repeats of one case, which are averaged.
func (c contest) repeated(l layout) trial {
	return func(r *random) []claim {
		cases := c.drawClusters(r, l)
		for i, repeats := range cases {
			cases[i] = stats.Cluster{Total: repeats.Total / float64(repeats.Size), Size: 1}
		}
		return covers(must(stats.Compare(cases, stats.UnitScale, stats.DefaultAlpha)).Difference, c.difference())
	}
}

var contests = []contest{{0.02, 0.02}, {0.1, 0.1}, {0.25, 0.25}, {0.05, 0}, {0.1, 0.01}, {0.2, 0.1}, {0.35, 0.05}}

func comparisonSuites() []suite {
	usual := contest{0.2, 0.1}
	binary := suite{name: "Paired difference, pass/fail", runs: 20_000, regular: &cell{"300 cases, " + usual.String(), usual.binary(300)}}
	for _, n := range sampleSizes {
		for _, c := range contests {
			binary.add(c.binary(n), "%d cases, %v", n, c)
		}
	}
	grouped := suite{name: "Paired difference, groups", runs: 3000,
		regular: &cell{"300 groups of 5, " + usual.String(), usual.clustered(regularLayout)}}
	repeated := suite{name: "Paired difference, repeats", runs: 3000,
		regular: &cell{"300 cases by 5 repeats, " + usual.String(), usual.repeated(regularLayout)}}
	for _, l := range clusteredLayouts {
		for _, c := range []contest{{0.1, 0.1}, {0.05, 0}, {0.35, 0.05}} {
			grouped.add(c.clustered(l), "%v, %v", l, c)
			repeated.add(c.repeated(l), "%v, %v", l, c)
		}
	}
	continuous := meanSuite("Paired difference, continuous", func(differences []stats.Cluster) stats.Estimate {
		return must(stats.Compare(differences, stats.OpenScale, stats.DefaultAlpha)).Difference
	}, logNormal, centredSkew, mostlyZero)
	return append([]suite{binary, grouped, repeated, continuous}, correctedComparisonSuites()...)
}
