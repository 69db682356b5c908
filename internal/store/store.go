// Package store keeps a project's evidence in a SQL database: connections,
// migrations, group commit, and typed queries in a file for each subject. Each
// query must run on SQLite and PostgreSQL alike. Only a package that owns a table,
// as ARCHITECTURE.md lists them, has a use for [Store.Query] and [Tx.Exec].
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/assay-eval/assay/notice"
)

// Row numbers a row of one table in one store. It must never be shown, hashed
// or written to a file: content IDs and run names are the public identity.
type Row int64

// OrNull returns the row as an argument for a column where 0 is stored as NULL.
func (r Row) OrNull() any {
	if r == 0 {
		return nil
	}
	return int64(r)
}

// ErrNotFound is returned for a row that the store does not hold.
var ErrNotFound error = notice.Errorf(notice.NotFound, "not found")

// backend is what differs between databases.
type backend interface {
	// pools returns the pool for reading and the pool for writing.
	pools() (read, write *sql.DB)
	// rowReads has room for as many reads of one row as may be under way.
	rowReads() chan struct{}
	dialect() dialect
	// lock takes a named lock that ends with the process, or returns ErrLocked.
	lock(ctx context.Context, name string) (release func(), err error)
	// explain adds to a database error what the user can do about it.
	explain(error) error
	close() error
}

// Store is an open database. It is safe for concurrent use, also by several
// processes.
type Store struct {
	backend    backend
	read       *sql.DB
	statements sync.Map // query text to *sql.Stmt
	writer     *writer
	// warn may be nil.
	warn    func(string)
	warning sync.Once
}

func open(ctx context.Context, b backend) (*Store, error) {
	if err := migrate(ctx, b); err != nil {
		return nil, errors.Join(b.explain(err), b.close())
	}
	read, _ := b.pools()
	return &Store{backend: b, read: read, writer: startWriter(b)}, nil
}

// Close commits what is queued and releases the database.
func (s *Store) Close() error {
	err := s.writer.stop()
	s.statements.Range(func(_, statement any) bool {
		err = errors.Join(err, statement.(*sql.Stmt).Close())
		return true
	})
	return errors.Join(err, s.backend.close())
}

// ErrLocked is returned by [Store.Lock] when another process holds the lock.
var ErrLocked error = notice.Errorf(notice.Locked, "locked by another process")

// Lock takes a named lock, which is released when its process dies.
func (s *Store) Lock(ctx context.Context, name string) (release func(), err error) {
	return s.backend.lock(ctx, name)
}

// Scanner reads the columns of the current row.
type Scanner interface{ Scan(dest ...any) error }

// Query runs a query with $1 placeholders and yields each row. The statement
// is prepared once and kept, so the text must come from a fixed set.
func (s *Store) Query(ctx context.Context, query string, args ...any) iter.Seq2[Scanner, error] {
	return func(yield func(Scanner, error) bool) {
		for {
			yielded := false
			statement, err := s.prepare(ctx, query)
			if err == nil {
				yielded, err = eachRow(ctx, statement, args, yield)
			}
			if s.Server().waitOut(ctx, err) && !yielded {
				continue
			}
			if err != nil {
				yield(nil, s.backend.explain(err))
			}
			return
		}
	}
}

func eachRow(ctx context.Context, statement *sql.Stmt, args []any, yield func(Scanner, error) bool) (yielded bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	// Watching a context costs two goroutines a query, and queries are short.
	rows, err := statement.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	for rows.Next() {
		yielded = true
		if !yield(rows, nil) {
			return true, nil
		}
	}
	return yielded, rows.Err()
}

// Get runs a query for one row. Scanning it gives [ErrNotFound] if there is none.
func (s *Store) Get(ctx context.Context, query string, args ...any) Scanner {
	// Many goroutines make such reads at once, and each would take a connection.
	// A bound on all reads would deadlock those that read while reading.
	turns := s.backend.rowReads()
	return firstRow(func(yield func(Scanner, error) bool) {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
			s.Query(ctx, query, args...)(yield)
		case <-ctx.Done():
			yield(nil, ctx.Err())
		}
	})
}

type firstRow iter.Seq2[Scanner, error]

// Scan implements [Scanner].
func (rows firstRow) Scan(dest ...any) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		return row.Scan(dest...)
	}
	return ErrNotFound
}

// Collect reads every row of a query.
func Collect[T any](rows iter.Seq2[Scanner, error], scan func(Scanner) (T, error)) ([]T, error) {
	var all []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		value, err := scan(row)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

func (s *Store) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if kept, ok := s.statements.Load(query); ok {
		return kept.(*sql.Stmt), nil
	}
	statement, err := s.read.PrepareContext(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("preparing a query: %w", err)
	}
	if kept, raced := s.statements.LoadOrStore(query, statement); raced {
		return kept.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}
