package estimate

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/stats"
)

// Unit says what a metric's values count.
type Unit string

// The units. A user's metric has none.
const (
	Milliseconds Unit = "ms"
	USD          Unit = "usd"
	Count        Unit = "count"
	Bytes        Unit = "bytes"
)

// Presence says what a row holds of a measure.
type Presence uint8

// What a row can hold.
const (
	// Excluded is a row that the measure does not apply to, or counts on another row.
	Excluded Presence = iota
	// Known is a row with a value.
	Known
	// Unknown is a row that should have a value, and has none.
	Unknown
)

// Measurements are the values of one metric in one run.
type Measurements struct {
	Rows Rows
	// Unit is empty for a user's metric.
	Unit Unit
	At   func(row int) (float64, Presence)
}

// Distribution holds the known values of a metric.
type Distribution struct {
	// Least and Most bound what the metric can be, as far as its values show. They
	// may be infinite.
	Least, Most float64

	sorted   []float64
	clusters []stats.Cluster
	sizes    []int
	isScore  bool
	rules    Rules
}

// Distribution gathers the known values.
func (m Measurements) Distribution() Distribution {
	n := m.Rows.Len()
	d := Distribution{
		Least: math.Inf(-1), Most: math.Inf(1), rules: RulesOf(m.Rows),
		sorted: make([]float64, 0, n), clusters: make([]stats.Cluster, 0, n), sizes: make([]int, 0, n),
	}
	for rows := range m.Rows.Clusters() {
		var cluster stats.Cluster
		for _, row := range rows {
			if value, presence := m.At(int(row)); presence == Known {
				cluster.Total += value
				cluster.Size++
				d.sorted = append(d.sorted, value)
			}
		}
		if cluster.Size > 0 {
			d.clusters, d.sizes = append(d.clusters, cluster), append(d.sizes, cluster.Size)
		}
	}
	if len(d.clusters) < len(d.sorted) && d.rules > FirstRules {
		d.clusters = itemClusters(m.Rows, m.At)
	}
	slices.Sort(d.sorted)
	if len(d.sorted) > 0 && d.sorted[0] >= 0 {
		d.Least, d.isScore = 0, isScore(m.Unit, d.sorted[0], d.sorted[len(d.sorted)-1])
	}
	if d.isScore {
		d.Most = 1
	}
	return d
}

// isScore takes a user's metric that stays within 0 and 1 for a score.
func isScore(unit Unit, least, most float64) bool { return unit == "" && least >= 0 && most <= 1 }

// Mean estimates the mean over dataset rows, each with its repeats averaged, within Least and Most.
func (d Distribution) Mean() stats.Estimate {
	if d.isScore {
		return stats.MeanScore(d.clusters).Clip(d.Least, d.Most)
	}
	if d.rules == FirstRules {
		return stats.Mean(d.clusters).Clip(d.Least, d.Most)
	}
	return Mean(d.clusters).Clip(d.Least, d.Most)
}

// MinMeanClusters is the number of clusters that the interval of an unbounded mean needs.
// Fewer too often show nothing of a long tail, and so cannot tell that there is one.
const MinMeanClusters = 30

// Mean is [stats.Mean], with infinite limits under [MinMeanClusters].
func Mean(clusters []stats.Cluster) stats.Estimate {
	mean, filled := stats.Mean(clusters), 0
	for _, cluster := range clusters {
		if cluster.Size > 0 {
			filled++
		}
	}
	if filled < MinMeanClusters {
		mean.Low, mean.High = math.Inf(-1), math.Inf(1)
	}
	return mean
}

// Quantile estimates a quantile. A limit that the values are too few to give is infinite.
func (d Distribution) Quantile(q float64) stats.Estimate {
	return stats.ClusteredQuantile(d.sorted, d.sizes, q)
}
