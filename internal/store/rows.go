package store

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// columnsOf gives the destinations in a value for the columns of a query, in order.
type columnsOf[T any] func(*T) []any

// stream yields each row of a query as a value. The destinations are made once,
// so a row costs no allocation beyond what its columns hold. An error ends it.
func stream[T any](rows iter.Seq2[Scanner, error], columns columnsOf[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var value, zero T
		into := columns(&value)
		for row, err := range rows {
			value = zero // a NULL leaves some destinations as they are
			if err == nil {
				err = row.Scan(into...)
			}
			if !yield(value, err) || err != nil {
				return
			}
		}
	}
}

// list reads every row of a query as a value.
func list[T any](rows iter.Seq2[Scanner, error], columns columnsOf[T]) ([]T, error) {
	var all []T
	for value, err := range stream(rows, columns) {
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// single reads one row as a value.
func single[T any](row Scanner, columns columnsOf[T]) (value T, err error) {
	err = row.Scan(columns(&value)...)
	return value, err
}

// exists reports whether a query of one column found a row.
func exists(row Scanner) (bool, error) {
	err := row.Scan(new(any))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func idColumn(id *evidence.ID) []any { return []any{ScanID(id)} }

func jsonColumn[T any](body *T) []any { return []any{ScanJSON(body)} }

// millisColumn reads a column of milliseconds since 1970 into a time in UTC.
type millisColumn struct{ into *time.Time }

// Scan implements [database/sql.Scanner].
func (c millisColumn) Scan(column any) error {
	millis, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a stored time is %T, not an integer", column)
	}
	*c.into = time.UnixMilli(millis).UTC()
	return nil
}

// idOrNull returns an ID as an argument for a column where zero is stored as NULL.
func idOrNull(id evidence.ID) any {
	if id.IsZero() {
		return nil
	}
	return id[:]
}
