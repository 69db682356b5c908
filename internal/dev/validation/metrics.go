package main

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-eval/assay/stats"
)

// shape turns a standard normal value into a metric with a known mean.
type shape struct {
	name string
	of   func(z float64) float64
	mean float64
}

var (
	normal    = shape{"normal", func(z float64) float64 { return z }, 0}
	logNormal = shape{"log-normal", math.Exp, math.Exp(0.5)}
	// mostlyZero is 0 for 84% of the values.
	mostlyZero = shape{"mostly zero", func(z float64) float64 { return max(z-1, 0) },
		distuv.UnitNormal.Prob(1) - distuv.UnitNormal.Survival(1)}
	// centredSkew is a skewed difference between arms that are equal on average.
	centredSkew = shape{"log-normal around 0", func(z float64) float64 { return math.Exp(z) - math.Exp(0.5) }, 0}

	uniformScore = shape{"uniform", distuv.UnitNormal.CDF, 0.5}
	highScore    = shape{"mostly near 1", func(z float64) float64 { return 1 - math.Pow(distuv.UnitNormal.CDF(z), 19) }, 0.95}
)

// each visits every value of a draw with the number of its cluster.
func (s shape) each(r *random, l layout, visit func(cluster int, value float64)) {
	shared, own := math.Sqrt(l.correlation), math.Sqrt(1-l.correlation)
	for g := range l.clusters {
		effect := shared * r.NormFloat64()
		for range l.drawSize(r) {
			visit(g, s.of(effect+own*r.NormFloat64()))
		}
	}
}

func (s shape) draw(r *random, l layout) []stats.Cluster {
	clusters := make([]stats.Cluster, l.clusters)
	s.each(r, l, func(g int, value float64) {
		clusters[g].Total += value
		clusters[g].Size++
	})
	return clusters
}

func (s shape) trial(l layout, estimate func([]stats.Cluster) stats.Estimate) trial {
	return func(r *random) []claim { return covers(estimate(s.draw(r, l)), s.mean) }
}

// A skewed metric needs this many clusters; with fewer, a sample too often shows
// nothing of the tail.
const leastSkewedClusters = 30

// tooSkewedSuite shows what happens past that limit.
func tooSkewedSuite() suite {
	s := suite{name: "Mean, skewed, 10 clusters (not held to the floor)", runs: 5000, exempt: true}
	for _, l := range []layout{independent(10), {10, 5, 0.3, true}, {10, 10, 0.8, false}} {
		for _, sh := range []shape{logNormal, mostlyZero} {
			s.add(sh.trial(l, stats.Mean), "%v, %s", l, sh.name)
		}
	}
	return s
}

func meanSuite(name string, estimate func([]stats.Cluster) stats.Estimate, skewed ...shape) suite {
	s := suite{name: name, runs: 10_000, regular: &cell{"300 groups of 5, normal", normal.trial(regularLayout, estimate)}}
	for _, l := range allLayouts() {
		s.add(normal.trial(l, estimate), "%v, normal", l)
	}
	for _, sh := range skewed {
		for _, l := range allLayouts() {
			if l.clusters >= leastSkewedClusters {
				s.add(sh.trial(l, estimate), "%v, %s", l, sh.name)
			}
		}
	}
	return s
}

// textbookSuite runs the plain cluster-robust t interval on the grid of Mean, to
// show what the padding and the allowance for skew are for.
func textbookSuite() suite {
	s := meanSuite("Textbook t on the grid of Mean (not held to the floor)", func(clusters []stats.Cluster) stats.Estimate {
		var total, n, squares float64
		for _, c := range clusters {
			total, n = total+c.Total, n+float64(c.Size)
		}
		mean, df := total/n, float64(len(clusters)-1)
		for _, c := range clusters {
			residual := c.Total - mean*float64(c.Size)
			squares += residual * residual
		}
		half := distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(0.975) * math.Sqrt(squares*(df+1)/df) / n
		return stats.Estimate{Point: mean, Low: mean - half, High: mean + half}
	}, logNormal, mostlyZero)
	s.runs, s.regular, s.exempt = 3000, nil, true
	return s
}

func metricSuites() []suite {
	score := suite{name: "Mean score", runs: 5000,
		regular: &cell{"300 groups of 5, uniform", uniformScore.trial(regularLayout, stats.MeanScore)}}
	quantile := suite{name: "Quantiles (worse of p50 and p95)", runs: 3000}
	for _, l := range allLayouts() {
		for _, sh := range []shape{uniformScore, highScore} {
			score.add(sh.trial(l, stats.MeanScore), "%v, %s", l, sh.name)
		}
		quantile.add(quantiles(l), "%v", l)
	}
	return []suite{meanSuite("Mean", stats.Mean, logNormal, mostlyZero), tooSkewedSuite(), textbookSuite(), score, quantile}
}

func quantiles(l layout) trial {
	return func(r *random) []claim {
		var values []float64
		sizes := make([]int, l.clusters)
		normal.each(r, l, func(g int, value float64) {
			values = append(values, value)
			sizes[g]++
		})
		var claims []claim
		for _, q := range []float64{0.5, 0.95} {
			claims = append(claims, covers(stats.ClusteredQuantile(values, sizes, q), distuv.UnitNormal.Quantile(q))...)
		}
		return claims
	}
}
