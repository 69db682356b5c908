package store

import (
	"context"
	"errors"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// CellOutcome is the outcome of a result.
type CellOutcome struct {
	Cell
	Outcome evidence.Outcome
}

// RunOutcomes lists a grading's outcomes on a run's rows.
func (s *Store) RunOutcomes(ctx context.Context, run Row, grading evidence.ID) ([]CellOutcome, error) {
	return list(s.Query(ctx, `
		SELECT s.execution, s.item, s.outcome FROM run_rows r JOIN results s ON s.execution = r.execution AND s.item = r.item
		WHERE r.run = $1 AND s.grading = (SELECT id FROM gradings WHERE hash = $2)`, run, grading[:]),
		func(c *CellOutcome) []any { return []any{&c.Execution, &c.Item, &c.Outcome} })
}

// RowOutcome returns a grading's outcome on one of a run's rows, or zero if it has none yet.
func (s *Store) RowOutcome(ctx context.Context, grading, run Row, at RowKey) (evidence.Outcome, error) {
	outcome, err := ScanOne[evidence.Outcome](s.Get(ctx, `
		SELECT s.outcome FROM run_rows r JOIN results s ON s.grading = $1 AND s.execution = r.execution AND s.item = r.item
		WHERE r.run = $2 AND r.case_id = (SELECT case_id FROM items WHERE id = $3) AND r.slot = $4 AND r.item = $3`,
		grading, run, at.Item, at.Slot))
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	return outcome, err
}

// CellVerdict is the text of the verdict behind a result.
type CellVerdict struct {
	Cell
	Verdict evidence.Verdict
}

func (c *CellVerdict) columns() []any { return []any{&c.Execution, &c.Item, ScanJSON(&c.Verdict)} }

// RunVerdicts yields a grading's verdicts on a run's rows that have an outcome and any text.
func (s *Store) RunVerdicts(ctx context.Context, run Row, grading evidence.ID, outcome evidence.Outcome) iter.Seq2[CellVerdict, error] {
	return stream(s.Query(ctx, `
		SELECT s.execution, s.item, v.body FROM gradings g CROSS JOIN run_rows r CROSS JOIN results s CROSS JOIN verdicts v
		WHERE g.hash = $1 AND r.run = $2 AND s.grading = g.id AND s.execution = r.execution AND s.item = r.item
			AND s.outcome = $3 AND v.id = s.verdict`, grading[:], run, int64(outcome)), (*CellVerdict).columns)
}

// GradingVerdicts is [Store.RunVerdicts] over every run.
func (s *Store) GradingVerdicts(ctx context.Context, grading evidence.ID, outcome evidence.Outcome) iter.Seq2[CellVerdict, error] {
	return stream(s.Query(ctx, `
		SELECT r.execution, r.item, v.body FROM results r JOIN verdicts v ON v.id = r.verdict
		WHERE r.grading = (SELECT id FROM gradings WHERE hash = $1) AND r.outcome = $2`, grading[:], int64(outcome)), (*CellVerdict).columns)
}

// JudgedFailure is a FAIL verdict with what it is about.
type JudgedFailure struct {
	CellVerdict
	Trace, Case evidence.ID
	Split       evidence.Split
}

// JudgedFailures yields a grading's FAIL verdicts on a run's train and dev rows
// that were not forgotten, by item and slot. It reads none of the traces' text.
func (s *Store) JudgedFailures(ctx context.Context, run Row, grading evidence.ID) iter.Seq2[JudgedFailure, error] {
	return stream(s.Query(ctx, `
		SELECT r.execution, r.item, v.body, t.hash, c.hash, i.split
		FROM gradings g CROSS JOIN run_rows r CROSS JOIN results x CROSS JOIN items i
			CROSS JOIN verdicts v CROSS JOIN executions e CROSS JOIN traces t CROSS JOIN cases c
		WHERE g.hash = $1 AND r.run = $2 AND x.grading = g.id AND x.execution = r.execution AND x.item = r.item
			AND x.outcome = $3 AND i.id = r.item AND i.split <> 'test' AND v.id = x.verdict
			AND e.id = r.execution AND t.id = e.trace AND c.id = r.case_id
			AND EXISTS (SELECT 1 FROM trace_texts WHERE trace = t.id)
		ORDER BY r.item, r.slot`, grading[:], run, int64(evidence.Fail)),
		func(f *JudgedFailure) []any { return append(f.columns(), ScanID(&f.Trace), ScanID(&f.Case), &f.Split) })
}
