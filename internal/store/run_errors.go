package store

import (
	"context"
	"iter"

	"github.com/assay-eval/assay/summary"
)

// PutRunError stores why a stage of a run's work at a place is unfinished.
func (tx *Tx) PutRunError(run Row, at Place, stage string, message []byte) error {
	return tx.besideRuns().Exec(`
		INSERT INTO run_errors (run, case_id, slot, stage, message) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run, case_id, slot, stage) DO UPDATE SET message = excluded.message`,
		run, at.Case, at.Slot, stage, message)
}

// ClearRunErrors deletes a run's errors, before its work is tried again.
func (tx *Tx) ClearRunErrors(run Row) error {
	return tx.besideRuns().Exec(`DELETE FROM run_errors WHERE run = $1`, run)
}

// KeepErrorsOfUnrunRows leaves a run with only the errors that an earlier run had where
// this one has no execution. The two may be the same run.
func (tx *Tx) KeepErrorsOfUnrunRows(run, earlier Row) error {
	const isUnrun = `EXISTS (SELECT 1 FROM run_rows r
		WHERE r.run = $1 AND r.case_id = run_errors.case_id AND r.slot = run_errors.slot AND r.execution IS NULL)`
	if run == earlier {
		return tx.besideRuns().Exec(`DELETE FROM run_errors WHERE run = $1 AND NOT `+isUnrun, run)
	}
	return tx.besideRuns().Exec(`
		INSERT INTO run_errors (run, case_id, slot, stage, message)
		SELECT CAST($1 AS BIGINT), case_id, slot, stage, message FROM run_errors WHERE run = $2 AND `+isUnrun, run, earlier)
}

// RunError is a reason why some of a run's work is unfinished.
type RunError = summary.ErrorMessage

func runErrorColumns(e *RunError) []any { return []any{&e.Stage, &e.Message, &e.Count} }

// RunErrors returns up to limit of a run's errors, the commonest first.
func (s *Store) RunErrors(ctx context.Context, run Row, limit int) ([]RunError, error) {
	return list(s.Query(ctx, `
		SELECT stage, message, COUNT(*) FROM run_errors WHERE run = $1
		GROUP BY stage, message ORDER BY COUNT(*) DESC, stage, message LIMIT $2`, run, limit), runErrorColumns)
}

// RowErrors returns the errors of one of a run's rows, by stage.
func (s *Store) RowErrors(ctx context.Context, run Row, at RowKey) ([]RunError, error) {
	return list(s.Query(ctx, `
		SELECT stage, message, 1 FROM run_errors
		WHERE run = $1 AND case_id = (SELECT case_id FROM items WHERE id = $2) AND slot = $3 ORDER BY stage`,
		run, at.Item, at.Slot), runErrorColumns)
}

// RowsWithErrors yields a run's rows, once for each error that they have.
func (s *Store) RowsWithErrors(ctx context.Context, run Row) iter.Seq2[RowKey, error] {
	return stream(s.Query(ctx, `
		SELECT r.item, r.slot FROM run_errors e
		JOIN run_rows r ON r.run = e.run AND r.case_id = e.case_id AND r.slot = e.slot WHERE e.run = $1`, run), (*RowKey).columns)
}
