package store

import (
	"context"
	"database/sql"
	"iter"
)

// RowColumns is the JSON of a row's item, and of the columns that were recorded with its
// execution, if any. The bytes hold only until the next row.
type RowColumns struct {
	RowKey
	ItemJSON, RecordJSON sql.RawBytes
}

// RunColumns yields the columns of a run's rows that were not forgotten.
func (s *Store) RunColumns(ctx context.Context, run Row) iter.Seq2[RowColumns, error] {
	return s.runColumns(ctx, run, "")
}

// FirstRunColumns is like [Store.RunColumns], but yields one row at most.
func (s *Store) FirstRunColumns(ctx context.Context, run Row) iter.Seq2[RowColumns, error] {
	return s.runColumns(ctx, run, " LIMIT 1")
}

func (s *Store) runColumns(ctx context.Context, run Row, limit string) iter.Seq2[RowColumns, error] {
	return stream(s.Query(ctx, `
		SELECT r.item, r.slot, i.body, x.body FROM run_rows r
		JOIN item_texts i ON i.item = r.item
		LEFT JOIN execution_texts x ON x.execution = r.execution
		WHERE r.run = $1 ORDER BY r.case_id`+limit, run),
		func(c *RowColumns) []any { return []any{&c.Item, &c.Slot, &c.ItemJSON, &c.RecordJSON} })
}
