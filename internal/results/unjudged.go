package results

import (
	"context"
	"fmt"
	"slices"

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

// Unjudged reports whether a row's FAIL says only that the application failed.
func (t *Table) Unjudged(c *CriterionColumn, row int) bool {
	return c.Outcomes[row] == evidence.Fail && t.Rows[row].Status.Failed() && !c.IsViolated(row)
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

// WhyNoRate says why the decided verdicts of a column make no rate, or returns
// "". That is so where UNKNOWNs took out the passes and left the failures: a
// crash is FAIL whatever was seen, and one FAIL decides a combination.
func (t *Table) WhyNoRate(c *CriterionColumn) string {
	if !slices.Contains(c.Outcomes, evidence.Unknown) && len(c.Parts) == 0 {
		return ""
	}
	for _, name := range c.Parts {
		if judged, unknown := t.countJudged(t.Criterion(name)); unknown > judged {
			return fmt.Sprintf("No combined rate: most verdicts on %q are UNKNOWN, which would leave mainly failures to count.", name)
		}
	}
	if judged, unknown := t.countJudged(c); judged == 0 && unknown > 0 && slices.Contains(c.Outcomes, evidence.Fail) {
		return "No rate: every verdict is UNKNOWN, except where the application failed."
	}
	return ""
}

func (t *Table) countJudged(c *CriterionColumn) (judged, unknown int) {
	if c == nil || !c.HasJudge() {
		return 0, 0
	}
	for row, outcome := range c.Outcomes {
		if outcome == evidence.Unknown {
			unknown++
		} else if outcome.Decided() && !t.Unjudged(c, row) {
			judged++
		}
	}
	return judged, unknown
}
