package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Place is where an execution belongs among those of a behaviour or a run.
type Place struct {
	Case Row
	// Slot is the repeat, or a recorded row's key.
	Slot int64
}

// RowSource stands for rows that a run has or should have, each with its
// execution if one is stored.
type RowSource struct {
	// query selects case_id, slot, item and execution.
	query string
	args  []any
}

const selectRunRows = `SELECT case_id, slot, item, execution FROM run_rows WHERE run = $1`

// RowsOfRun is the rows that are stored for a run.
func RowsOfRun(run Row) RowSource { return RowSource{selectRunRows, []any{run}} }

// UnforgottenRowsOfRun is [RowsOfRun] without the cases that were forgotten.
func UnforgottenRowsOfRun(run Row) RowSource {
	return RowSource{selectRunRows + ` AND case_id NOT IN ` + forgottenCases, []any{run}}
}

// RowsOfCase is a run's rows of one case.
func RowsOfCase(run, of Row) RowSource {
	return RowSource{selectRunRows + ` AND case_id = $2`, []any{run, of}}
}

// RowsBetween is a run's rows from one place to another, both included.
func RowsBetween(run Row, first, last Place) RowSource {
	return RowSource{
		selectRunRows + ` AND case_id BETWEEN $2 AND $4 AND (case_id, slot) >= ($2, $3) AND (case_id, slot) <= ($4, $5)`,
		[]any{run, first.Case, first.Slot, last.Case, last.Slot},
	}
}

// RowsOfImport is the rows of a recorded file whose items are in a dataset.
func RowsOfImport(imported, dataset Row) RowSource {
	return RowSource{`
		SELECT r.case_id, r.slot, r.item, r.execution FROM import_rows r
		JOIN dataset_items d ON d.dataset = $2 AND d.case_id = r.case_id AND d.item = r.item
		WHERE r.import = $1`, []any{imported, dataset}}
}

// RowsOfRepeat is one repeat of each item of a dataset, with a behaviour's
// executions. Those of an earlier run, unless that is 0, come first: a run that is
// judged again keeps even the executions that no other may reuse.
func RowsOfRepeat(dataset, behaviour Row, repeat int, earlier Row) RowSource {
	execution, args := "e.id", []any{dataset, behaviour, repeat}
	if earlier != 0 {
		execution = `COALESCE((SELECT MAX(r.execution) FROM run_rows r
			WHERE r.run = $4 AND r.case_id = d.case_id AND r.slot = $3), e.id)`
		args = append(args, earlier)
	}
	return RowSource{`
		SELECT d.case_id, CAST($3 AS BIGINT) AS slot, d.item, ` + execution + ` AS execution FROM dataset_items d
		LEFT JOIN executions e ON e.behaviour = $2 AND e.case_id = d.case_id AND e.slot = $3
		WHERE d.dataset = $1`, args}
}

// UnrunRows is a dataset's rows at one place, as if they had no execution.
func UnrunRows(dataset Row, at Place) RowSource {
	return RowSource{`
		SELECT case_id, CAST($3 AS BIGINT) AS slot, item, CAST(NULL AS BIGINT) AS execution FROM dataset_items
		WHERE dataset = $1 AND case_id = $2`, []any{dataset, at.Case, at.Slot}}
}

// FillRun stores a source's rows as a run's. Doing it again links the executions made since.
func (tx *Tx) FillRun(run Row, source RowSource) error {
	// Change, unlike Exec, leaves the revision of a run that was already full.
	_, err := tx.withinRun(run).Change(fmt.Sprintf(`
		INSERT INTO run_rows (run, case_id, slot, item, execution)
		SELECT CAST($%d AS BIGINT), s.case_id, s.slot, s.item, s.execution FROM (%s) s WHERE true
		ON CONFLICT (run, case_id, slot, item) DO UPDATE SET execution = excluded.execution
		WHERE run_rows.execution IS NULL AND excluded.execution IS NOT NULL`, len(source.args)+1, source.query),
		append(slices.Clone(source.args), run)...)
	return err
}

// pending is the plan: the rows of the source that lack an execution or a result.
// It returns a test for each grading's result, the WHERE clause, and their arguments.
func (source RowSource) pending(gradings []Row) (graded []string, where string, args []any) {
	args = slices.Clone(source.args)
	where = "s.execution IS NULL"
	for _, grading := range gradings {
		args = append(args, grading)
		// The offset keeps PostgreSQL from reading all of a grading's results for each page.
		has := fmt.Sprintf("EXISTS (SELECT 1 FROM results x WHERE x.grading = $%d AND x.execution = s.execution AND x.item = s.item LIMIT 1 OFFSET 0)", len(args))
		graded = append(graded, has)
		where += " OR NOT " + has
	}
	return graded, where, args
}

// CountPending returns how many of a source's rows lack an execution or the result
// of a grading, and how many of those lack the execution.
func (s *Store) CountPending(ctx context.Context, source RowSource, gradings []Row) (pending, unrun int, err error) {
	_, where, args := source.pending(gradings)
	var executed int
	err = s.Get(ctx, "SELECT COUNT(*), COUNT(s.execution) FROM ("+source.query+") s WHERE "+where, args...).Scan(&pending, &executed)
	return pending, pending - executed, err
}

// PendingPlaces yields the places of a source's pending rows, in order.
func (s *Store) PendingPlaces(ctx context.Context, source RowSource, gradings []Row) iter.Seq2[Place, error] {
	_, where, args := source.pending(gradings)
	rows := s.Query(ctx, "SELECT DISTINCT s.case_id, s.slot FROM ("+source.query+") s WHERE "+where+" ORDER BY 1, 2", args...)
	return stream(rows, func(at *Place) []any { return []any{&at.Case, &at.Slot} })
}

// PendingRow is a row that lacks its execution, which is then 0, or a result.
type PendingRow struct {
	Place
	Item, Execution Row
	// Body is the item's JSON, or nil if it was forgotten.
	Body []byte
	// Graded says which of the gradings already have a result.
	Graded []bool
}

// PendingRows yields, in order, up to limit of a source's pending rows that come
// after an item at a place.
func (s *Store) PendingRows(ctx context.Context, source RowSource, gradings []Row, after Place, afterItem Row, limit int) iter.Seq2[PendingRow, error] {
	tests, where, args := source.pending(gradings)
	query := fmt.Sprintf(`
		SELECT %s FROM (%s) s LEFT JOIN item_texts t ON t.item = s.item
		WHERE (s.case_id, s.slot, s.item) > ($%d, $%d, $%d) AND s.case_id >= $%[3]d AND (%[6]s)
		ORDER BY s.case_id, s.slot, s.item LIMIT %[7]d`,
		strings.Join(append([]string{"s.case_id, s.slot, s.item, COALESCE(s.execution, 0), t.body"}, tests...), ", "),
		source.query, len(args)+1, len(args)+2, len(args)+3, where, limit)
	rows := s.Query(ctx, query, append(args, after.Case, after.Slot, afterItem)...)
	return func(yield func(PendingRow, error) bool) {
		graded := make([]bool, len(gradings))
		columns := func(r *PendingRow) []any {
			into := []any{&r.Case, &r.Slot, &r.Item, &r.Execution, &r.Body}
			for i := range graded {
				into = append(into, &graded[i])
			}
			return into
		}
		for row, err := range stream(rows, columns) {
			row.Graded = slices.Clone(graded)
			if !yield(row, err) {
				return
			}
		}
	}
}
