package report

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

// MetricReport summarises one metric of one run.
type MetricReport struct {
	Metric        string         `json:"metric"`
	Unit          results.Unit   `json:"unit,omitempty"`
	LowerIsBetter bool           `json:"lower_is_better"`
	Mean          stats.Estimate `json:"mean"`
	P50           stats.Estimate `json:"p50"`
	P95           stats.Estimate `json:"p95"`
	// Missing counts the traces that have no value, and are in no estimate.
	Missing int `json:"missing"`
	// MissingReason is the commonest reason for that, if any is known.
	MissingReason *Reason `json:"missing_reason,omitzero"`
}

// Summarise estimates a metric's mean and quantiles, allowing for clusters.
func Summarise(t *results.Table, m *results.MetricColumn) MetricReport {
	return summariseWith(t, m, &scratch{})
}

// scratch holds lists that serve one metric after another.
type scratch struct {
	values   []float64
	sizes    []int
	clusters []stats.Cluster
}

func summariseWith(t *results.Table, m *results.MetricColumn, s *scratch) MetricReport {
	report := MetricReport{Metric: m.Name, Unit: m.Unit, LowerIsBetter: m.LowerIsBetter}
	values, sizes, clusters := slices.Grow(s.values[:0], len(t.Rows)), slices.Grow(s.sizes[:0], len(t.Rows)), slices.Grow(s.clusters[:0], len(t.Rows))
	for rows := range t.Clusters() {
		var cluster stats.Cluster
		for _, row := range rows {
			if value, ok := t.Measured(m, int(row)); ok {
				cluster.Total += value
				cluster.Size++
				values = append(values, value)
			} else if _, shared := m.Values.At(int(row)); !shared && t.Rows[row].ExecutionRow != 0 {
				report.Missing++
			}
		}
		if cluster.Size > 0 {
			sizes, clusters = append(sizes, cluster.Size), append(clusters, cluster)
		}
	}
	*s = scratch{values, sizes, clusters}
	slices.Sort(values)

	least, most := math.Inf(-1), math.Inf(1)
	report.Mean = stats.Mean(clusters)
	if len(values) > 0 && values[0] >= 0 {
		least = 0
		// A user's metric that stays within 0 and 1 is taken for a score.
		if m.Unit == "" && values[len(values)-1] <= 1 {
			most, report.Mean = 1, stats.MeanScore(clusters)
		}
	}
	report.Mean = report.Mean.Clip(least, most)
	report.P50 = stats.ClusteredQuantile(values, sizes, 0.5).Clip(least, most)
	report.P95 = stats.ClusteredQuantile(values, sizes, 0.95).Clip(least, most)
	return report
}
