package results

import "github.com/assay-eval/assay/estimate"

var _ estimate.Run = (*Table)(nil)

// Len is the number of rows.
func (t *Table) Len() int { return len(t.Rows) }

// CaseOf returns the key of a row's case.
func (t *Table) CaseOf(row int) int64 { return t.Rows[row].Case }

// ItemOf tells the dataset rows of a case apart. Recorded rows that are not trials, as
// [Table.HasTrials] says, each count as one: they may be a log of what was asked.
func (t *Table) ItemOf(row int) int64 {
	if t.pooled {
		return int64(row)
	}
	if t.series != nil {
		return int64(t.series[row])
	}
	return t.Rows[row].Item
}

// TraceOf returns the key of a row's trace, or 0.
func (t *Table) TraceOf(row int) int64 { return t.Rows[row].Trace }

// ClusterOf returns the number of a row's cluster.
func (t *Table) ClusterOf(row int) int32 { return t.Rows[row].Cluster }

// Failed reports whether the application crashed, timed out or refused on a row.
func (t *Table) Failed(row int) bool { return t.Rows[row].Status.Failed() }

// StoppedEarly reports whether a sequential comparison ended the run.
func (t *Table) StoppedEarly() bool { return t.Run.Manifest.StoppedEarly }

// Verdicts returns the answers to a criterion that the table has.
func (t *Table) Verdicts(criterion string) estimate.Verdicts {
	return t.VerdictsOf(t.Criterion(criterion))
}

// VerdictsOf returns the answers in a column that is indexed like the table's rows.
func (t *Table) VerdictsOf(c *CriterionColumn) estimate.Verdicts {
	v := estimate.Verdicts{
		Rows: t, Criterion: c.Name(), Outcomes: c.Outcomes, Violated: c.Violated, HasJudge: c.HasJudge(), Exact: c.Exact,
		Estimator: t.Run.Manifest.Estimator, Labels: c.Labels, Sample: c.Sample,
	}
	for _, name := range c.Parts {
		part := estimate.Verdicts{Criterion: name}
		if column := t.Criterion(name); column != nil {
			part = t.VerdictsOf(column)
		}
		v.Parts = append(v.Parts, part)
	}
	return v
}

// WhyNoRate says why the decided verdicts of a column make no rate, or returns "".
func (t *Table) WhyNoRate(c *CriterionColumn) string { return t.VerdictsOf(c).WhyNoRate() }

// Unjudged reports whether a row's FAIL says only that the application failed.
func (t *Table) Unjudged(c *CriterionColumn, row int) bool {
	return estimate.Unjudged(t, c.Outcomes, c.Violated, row)
}

// Measurements returns the values of a metric that the table has.
func (t *Table) Measurements(metric string) estimate.Measurements {
	return t.MeasurementsOf(t.Metric(metric))
}

// MeasurementsOf returns the values in one of the table's columns, as [Table.Measured] counts them.
func (t *Table) MeasurementsOf(m *MetricColumn) estimate.Measurements {
	return estimate.Measurements{Rows: t, Unit: m.Unit, At: func(row int) (float64, estimate.Presence) {
		if value, ok := t.Measured(m, row); ok {
			return value, estimate.Known
		}
		if _, onAnotherRow := m.Values.At(row); onAnotherRow {
			return 0, estimate.Excluded
		}
		return 0, estimate.Unknown
	}}
}
