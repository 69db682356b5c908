// Package results reads a stored run as a [Table] of cases by criteria. A table
// holds no text. Every report, comparison, goal and gate reads one, through
// [Store.Load], so that they cannot disagree.
package results

import (
	"iter"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Table is a run's results. It has a row for each planned execution and item,
// and every column is indexed like Rows. Rows are ordered by case, slot and item
// key, so sums and draws come out the same in every store.
type Table struct {
	Run  store.Run
	Rows []Row
	// Criteria are those of the manifest, in order, and then "all" if two or
	// more have a judge. "expectations" is left out if no item has any.
	Criteria []*CriterionColumn
	// Metrics are the built-in ones and then the user's.
	Metrics []*MetricColumn

	clusters estimate.Clusters
	// pooled is true unless the table [Table.HasTrials].
	pooled bool
	// series is nil unless the rows are recorded and numbered: see [Table.numberSeries].
	series []int32
	// whole is the table that the rows were chosen from, if they are only some of the run's.
	whole *Table
}

// Row says what one row of a [Table] is about.
type Row struct {
	// Case, Item and Group are [evidence.ID.Key] values, which pair rows across
	// runs and stores. Group is 0 for none.
	Case, Item, Group int64
	// Trace is the key of the trace's ID, or 0 for a row that has not run.
	Trace int64
	// OwnTrace is the key of [evidence.Relayed.OwnTrace], or 0 if model calls added no step.
	OwnTrace int64
	// Answers is equal for items with the same reference, grades and expectations.
	Answers int64
	// Slot tells a case's executions apart: the repeat, or a recorded row's key.
	Slot int64
	// ItemRow and ExecutionRow locate the text. ExecutionRow is 0 until it has run.
	ItemRow, ExecutionRow store.Row
	// Cluster is equal for rows joined by a case or a group, in any chain.
	Cluster int32
	Repeat  int32
	*Traits
}

// Traits are shared by many rows, and must not be changed.
type Traits struct {
	Split evidence.Split
	// Status and Capture are empty for a row that has not run.
	Status  evidence.ExecutionStatus
	Capture evidence.CaptureStatus
	Tags    []string
}

// CriterionColumn holds one criterion's verdicts.
type CriterionColumn struct {
	evidence.GradedCriterion
	// Outcomes holds zero for a verdict that is still to be made.
	Outcomes []evidence.Outcome
	// Violated marks the rows where the application failed after a check had found
	// fault with it. It is nil if there are none.
	Violated []bool
	// Probability is the judge's probability of PASS.
	Probability Values
	// JudgeCost, in microunits, and JudgeLatency, in microseconds, are those of
	// reaching the verdict. They are missing for one that took no measurable work.
	JudgeCost, JudgeLatency Values
	// Labels holds every known label, drawn or not, and is nil without any. It is
	// for showing: only Sample may enter an estimate.
	Labels []evidence.Outcome
	// Sample is nil if the run has no drawn labels.
	Sample *estimate.Sample
	// LabelledMS is when a draw of Sample was last answered, or 0 if it has none.
	LabelledMS int64
	// Parts names the criteria that a derived column combines.
	Parts []string

	GradingRow store.Row
	// RecordedLabels holds the labels that came in the arm's file, or is nil.
	RecordedLabels []evidence.Outcome
}

// Name is the criterion's name.
func (c *CriterionColumn) Name() string { return c.Criterion.Name }

// HasJudge is false if only labels answer the criterion.
func (c *CriterionColumn) HasJudge() bool { return c.Judge != "" || len(c.Parts) > 0 }

// The built-in metrics, which describe the application and not its judges.
const (
	Latency     = "latency"
	Cost        = "cost"
	Tokens      = "tokens"
	Turns       = "turns"
	ToolCalls   = "tool_calls"
	OutputBytes = "output_bytes"
)

// MetricColumn holds one metric's values.
type MetricColumn struct {
	Name string
	// Unit is set for the built-in metrics. Their values belong to the execution,
	// so items that share one repeat its value: see [Table.Measured].
	Unit          estimate.Unit
	LowerIsBetter bool
	Values        Values
	// Pending marks the rows whose value is still to be computed, or is nil.
	Pending []bool
}

// Criterion returns the column with that name, or nil.
func (t *Table) Criterion(name string) *CriterionColumn {
	if i := slices.IndexFunc(t.Criteria, func(c *CriterionColumn) bool { return c.Name() == name }); i >= 0 {
		return t.Criteria[i]
	}
	return nil
}

// Metric returns the column with that name, or nil. A user's metric hides a
// built-in one of the same name.
func (t *Table) Metric(name string) *MetricColumn {
	for _, m := range slices.Backward(t.Metrics) {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Clusters yields the rows of each cluster, in order.
func (t *Table) Clusters() iter.Seq[[]int32] { return t.clusters.All() }

// Cases splits the rows of a cluster by case.
func (t *Table) Cases(cluster []int32) iter.Seq[[]int32] {
	return spans(cluster, func(a, b int32) bool { return t.Rows[a].Case == t.Rows[b].Case })
}

// Executions splits the rows of a cluster or a case by execution.
func (t *Table) Executions(rows []int32) iter.Seq[[]int32] {
	return spans(rows, func(a, b int32) bool { return t.Rows[a].Case == t.Rows[b].Case && t.Rows[a].Slot == t.Rows[b].Slot })
}

// spans yields the stretches of rows that belong with their first.
func spans(rows []int32, together func(a, b int32) bool) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
			for end < len(rows) && together(rows[start], rows[end]) {
				end++
			}
			if !yield(rows[start:end]) {
				return
			}
		}
	}
}

// CaseCount is the number of distinct cases.
func (t *Table) CaseCount() int { return t.CountCases(func(int) bool { return true }) }

// CountCases counts the distinct cases among the rows that are wanted.
func (t *Table) CountCases(wanted func(row int) bool) int {
	n, last := 0, int64(-1) // no key is negative
	for i := range t.Rows {
		if wanted(i) && t.Rows[i].Case != last {
			n, last = n+1, t.Rows[i].Case
		}
	}
	return n
}

// Measured returns a row's value of a metric, counting each execution's
// built-in values on its first row only. Sums and quantiles use it.
func (t *Table) Measured(m *MetricColumn, row int) (float64, bool) {
	if m.Unit != "" && row > 0 && t.Rows[row].ExecutionRow == t.Rows[row-1].ExecutionRow {
		return 0, false
	}
	return m.Values.At(row)
}

// Finished reports whether a row has its execution and all its results.
func (t *Table) Finished(row int) bool {
	return t.Rows[row].ExecutionRow != 0 &&
		!slices.ContainsFunc(t.Criteria, func(c *CriterionColumn) bool { return c.Outcomes[row] == 0 }) &&
		!slices.ContainsFunc(t.Metrics, func(m *MetricColumn) bool { return m.Pending != nil && m.Pending[row] })
}

// Tally counts outcomes cluster by cluster. Rows that are not applicable or not
// yet judged are left out.
func (t *Table) Tally(outcomes []evidence.Outcome) stats.Tally {
	return t.TallyBy(func(row int32) evidence.Outcome { return outcomes[row] })
}

// TallyBy is [Table.Tally] of an outcome that is computed for each row.
func (t *Table) TallyBy(outcome func(row int32) evidence.Outcome) stats.Tally {
	return estimate.Tally(t, outcome)
}

// AllOf is the outcome of "all" for a row with the given verdicts.
func AllOf(verdicts []evidence.Outcome) evidence.Outcome {
	all := evidence.NotApplicable
	for _, verdict := range verdicts {
		all = both(all, verdict)
	}
	return all
}

// both is the three-valued "and". It is zero if either side is still to be made.
func both(a, b evidence.Outcome) evidence.Outcome {
	for _, strongest := range [...]evidence.Outcome{0, evidence.Fail, evidence.Unknown, evidence.Pass} {
		if a == strongest || b == strongest {
			return strongest
		}
	}
	return evidence.NotApplicable
}
