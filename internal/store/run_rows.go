package store

import (
	"context"
	"iter"
)

// PutRunRow adds one row to a run. The execution is 0 if there is none yet.
func (tx *Tx) PutRunRow(run Row, at Place, item, execution Row) error {
	return tx.withinRun(run).Exec(`INSERT INTO run_rows (run, case_id, slot, item, execution) VALUES ($1, $2, $3, $4, $5)`,
		run, at.Case, at.Slot, item, execution.OrNull())
}

// Link gives a run's rows at a place their execution.
func (tx *Tx) Link(run Row, at Place, execution Row) error {
	return tx.withinRun(run).Exec(`UPDATE run_rows SET execution = $4 WHERE run = $1 AND case_id = $2 AND slot = $3`, run, at.Case, at.Slot, execution)
}

// UnlinkAll takes every execution out of a run.
func (tx *Tx) UnlinkAll(run Row) error {
	return tx.withinRun(run).Exec(`UPDATE run_rows SET execution = NULL WHERE run = $1`, run)
}

// UnlinkSetAside takes the executions that were set aside out of a run.
func (tx *Tx) UnlinkSetAside(run Row) error {
	return tx.withinRun(run).Exec(`UPDATE run_rows SET execution = NULL WHERE run = $1 AND execution IN (SELECT execution FROM set_aside)`, run)
}

// DropCase takes a case out of a run, with its errors.
func (tx *Tx) DropCase(run, of Row) error {
	tx = tx.withinRun(run)
	if err := tx.Exec(`DELETE FROM run_rows WHERE run = $1 AND case_id = $2`, run, of); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM run_errors WHERE run = $1 AND case_id = $2`, run, of)
}

// RunSize counts a run's planned rows.
type RunSize struct {
	Cases, Rows int
	// Executed counts the rows on which the application has run.
	Executed int
}

// RunSize says how far a run has come, and reads none of its results.
func (s *Store) RunSize(ctx context.Context, run Row) (size RunSize, err error) {
	err = s.Get(ctx, `SELECT COUNT(DISTINCT case_id), COUNT(*), COUNT(execution) FROM run_rows WHERE run = $1`, run).
		Scan(&size.Cases, &size.Rows, &size.Executed)
	return size, err
}

// CountCases counts a run's cases.
func (tx *Tx) CountCases(run Row) (int, error) {
	return ScanOne[int](tx.Get(`SELECT COUNT(DISTINCT case_id) FROM run_rows WHERE run = $1`, run))
}

// CountExecutions counts a run's executions.
func (tx *Tx) CountExecutions(run Row) (int, error) {
	return ScanOne[int](tx.Get(`SELECT COUNT(DISTINCT execution) FROM run_rows WHERE run = $1`, run))
}

// CountTestCases counts a run's cases in the test split.
func (s *Store) CountTestCases(ctx context.Context, run Row) (int, error) {
	return ScanOne[int](s.Get(ctx, `
		SELECT COUNT(DISTINCT r.case_id) FROM run_rows r JOIN items i ON i.id = r.item
		WHERE r.run = $1 AND i.split = 'test'`, run))
}

// RunExecutions lists a run's executions.
func (s *Store) RunExecutions(ctx context.Context, run Row) ([]Row, error) {
	return Collect(s.Query(ctx, `SELECT DISTINCT execution FROM run_rows WHERE run = $1 AND execution IS NOT NULL`, run), ScanOne[Row])
}

// Cell is an execution with one of the items of its case, which is what a result is about.
type Cell struct{ Execution, Item Row }

// UnforgottenExecutions lists a run's executions that still have their text, each
// with the first of its items, in the order of those.
func (s *Store) UnforgottenExecutions(ctx context.Context, run Row) ([]Cell, error) {
	return list(s.Query(ctx, `
		SELECT execution, MIN(item) FROM run_rows
		WHERE run = $1 AND execution IS NOT NULL AND case_id NOT IN `+forgottenCases+`
		GROUP BY execution ORDER BY 2, 1`, run), func(c *Cell) []any { return []any{&c.Execution, &c.Item} })
}

// KeyedCase is a case's row with the [evidence.ID.Key] of its ID.
type KeyedCase struct {
	Key int64
	Row Row
}

// RunCases yields the case of each of a run's rows.
func (s *Store) RunCases(ctx context.Context, run Row) iter.Seq2[KeyedCase, error] {
	rows := s.Query(ctx, `SELECT i.case_key, r.case_id FROM run_rows r JOIN items i ON i.id = r.item WHERE r.run = $1`, run)
	return stream(rows, func(c *KeyedCase) []any { return []any{&c.Key, &c.Row} })
}

// RowKey tells apart the rows of one run.
type RowKey struct {
	Item Row
	Slot int64
}

func (k *RowKey) columns() []any { return []any{&k.Item, &k.Slot} }

// RowsNamed lists a run's rows whose item has a name.
func (s *Store) RowsNamed(ctx context.Context, run Row, name string) ([]RowKey, error) {
	return list(s.Query(ctx, `
		SELECT r.item, r.slot FROM run_rows r JOIN items i ON i.id = r.item
		WHERE r.run = $1 AND i.name_key = $2`, run, NameKey(name)), (*RowKey).columns)
}

// RowsWithTraceBetween lists a run's rows whose trace's ID is in a range, ends included.
func (s *Store) RowsWithTraceBetween(ctx context.Context, run Row, first, last []byte) ([]RowKey, error) {
	return list(s.Query(ctx, `
		SELECT r.item, r.slot FROM run_rows r
		JOIN executions e ON e.id = r.execution JOIN traces t ON t.id = e.trace
		WHERE r.run = $1 AND t.hash BETWEEN $2 AND $3`, run, first, last), (*RowKey).columns)
}
