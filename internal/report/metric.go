package report

import (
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
	d := t.MeasurementsOf(m).Distribution()
	report := MetricReport{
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
