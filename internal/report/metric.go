package report

import (
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/summary"
)

// Summarise estimates a metric's mean and quantiles, allowing for clusters.
func Summarise(t *results.Table, m *results.MetricColumn) summary.MetricReport {
	d := t.MeasurementsOf(m).Distribution()
	report := summary.MetricReport{
		Metric: m.Name, Unit: m.Unit, LowerIsBetter: m.LowerIsBetter,
		Mean: d.Mean(), P50: d.Quantile(0.5).Clip(d.Least, d.Most), P95: d.Quantile(0.95).Clip(d.Least, d.Most),
	}
	for row := range t.Rows {
		if _, measured := m.Values.At(row); !measured && t.Rows[row].ExecutionRow != 0 {
			report.Missing++
		}
	}
	return report
}
