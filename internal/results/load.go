package results

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// loadStored reads a run's table, without its labels.
func loadStored(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	t, err := loadResults(ctx, st, run)
	if err == nil {
		err = t.readViolations(ctx, st)
	}
	if err != nil {
		return nil, fmt.Errorf("reading run %s: %w", run.Name, err)
	}
	t.assignClusters()
	t.Criteria = slices.DeleteFunc(t.Criteria, func(c *CriterionColumn) bool {
		return c.Name() == evidence.Expectations && t.unused(c)
	})
	t.deriveAll()
	return t, nil
}

// newTable returns a table of no rows, with a column for each thing that the run measures.
func newTable(run store.Run) *Table {
	t := &Table{Run: run}
	for _, graded := range run.Manifest.Criteria {
		t.Criteria = append(t.Criteria, &CriterionColumn{GradedCriterion: graded})
	}
	for _, b := range builtins {
		t.Metrics = append(t.Metrics, &MetricColumn{Name: b.name, Unit: b.unit, LowerIsBetter: true})
	}
	for _, graded := range run.Manifest.Metrics {
		t.Metrics = append(t.Metrics, &MetricColumn{Name: graded.Name, LowerIsBetter: graded.LowerIsBetter})
	}
	return t
}

// unused reports whether a criterion was found to apply to no row.
func (t *Table) unused(c *CriterionColumn) bool {
	for i, outcome := range c.Outcomes {
		if outcome != evidence.NotApplicable && t.Rows[i].ExecutionRow != 0 {
			return false
		}
	}
	return true
}

// deriveAll adds the criterion "all". Criteria without a judge stay out of it:
// they would leave no row that passes.
func (t *Table) deriveAll() {
	all := &CriterionColumn{Outcomes: slices.Repeat([]evidence.Outcome{evidence.NotApplicable}, len(t.Rows))}
	all.Criterion, all.Exact = evidence.Criterion{Name: evidence.All, Question: "Does every criterion that applies pass?"}, true
	for _, c := range t.Criteria {
		if !c.HasJudge() {
			continue
		}
		all.Parts, all.Exact = append(all.Parts, c.Name()), all.Exact && c.Exact
		for i, outcome := range c.Outcomes {
			all.Outcomes[i] = both(all.Outcomes[i], outcome)
			if c.IsViolated(i) {
				all.MarkViolated(i)
			}
		}
	}
	if len(all.Parts) > 1 {
		t.Criteria = append(t.Criteria, all)
	}
}
