package compare

import (
	"slices"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Axes are what an arm costs and how fast it is. Each is nil unless every
// execution has a value, since a part would flatter the arm.
type Axes struct {
	// CostUSD is the mean cost of an execution, without its judges.
	CostUSD      *stats.Estimate `json:"cost_usd"`
	LatencyP50MS *stats.Estimate `json:"latency_p50_ms"`
	LatencyP95MS *stats.Estimate `json:"latency_p95_ms"`
}

// AxesOf measures a table's cost and speed. An execution that failed may lack them.
func AxesOf(t *results.Table) (axes Axes) {
	if cost, ok := builtInSummary(t, results.Cost); ok {
		axes.CostUSD = &cost.Mean
	}
	if latency, ok := builtInSummary(t, results.Latency); ok {
		axes.LatencyP50MS, axes.LatencyP95MS = &latency.P50, &latency.P95
	}
	return axes
}

func builtInSummary(t *results.Table, builtin string) (summary.MetricReport, bool) {
	at := slices.IndexFunc(t.Metrics, func(m *results.MetricColumn) bool { return m.Name == builtin && m.Unit != "" })
	if at < 0 {
		return summary.MetricReport{}, false
	}
	return SummaryOf(t, t.Metrics[at])
}

// SummaryOf summarises a metric. It is false unless every execution that did not
// fail has a value.
func SummaryOf(t *results.Table, m *results.MetricColumn) (summary.MetricReport, bool) {
	for i, row := range t.Rows {
		if _, ok := m.Values.At(i); !ok && row.Status != "" && !row.Status.Failed() {
			return summary.MetricReport{}, false
		}
	}
	report := report.Summarise(t, m)
	return report, report.Mean.Defined()
}

// markPareto marks the arms that no other dominates, going by point estimates.
// One that lacks an axis which the other has is not dominated by it, nor dominates it.
func markPareto(arms []Standing) {
	dominates := func(a, b *Standing) bool {
		gains := []float64{float64(b.Rank - a.Rank)}
		for _, axis := range [...][2]*stats.Estimate{{a.CostUSD, b.CostUSD}, {a.LatencyP95MS, b.LatencyP95MS}} {
			if (axis[0] == nil) != (axis[1] == nil) {
				return false
			}
			if axis[0] != nil {
				gains = append(gains, axis[1].Point-axis[0].Point)
			}
		}
		return slices.Min(gains) >= 0 && slices.Max(gains) > 0
	}
	for k := range arms {
		arms[k].Pareto = !slices.ContainsFunc(arms, func(other Standing) bool { return dominates(&other, &arms[k]) })
	}
}
