package results

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// IsViolated reports whether a check found fault with a row before the application failed.
func (c *CriterionColumn) IsViolated(row int) bool { return c.Violated != nil && c.Violated[row] }

// MarkViolated makes [CriterionColumn.IsViolated] true of a row.
func (c *CriterionColumn) MarkViolated(row int) {
	if c.Violated == nil {
		c.Violated = make([]bool, len(c.Outcomes))
	}
	c.Violated[row] = true
}

// readViolations reads the verdicts on the rows where the application failed.
func (t *Table) readViolations(ctx context.Context, st *store.Store) error {
	failed := func(row int) bool { return t.Rows[row].Status.Failed() }
	for _, c := range t.Criteria {
		if !c.HasJudge() {
			continue
		}
		err := t.EachVerdict(ctx, st, c.Grading, evidence.Fail, failed, func(row int, verdict evidence.Verdict) {
			if verdict.Violation {
				c.MarkViolated(row)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
