package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

// Forgotten returns the cases whose content was deleted on request.
func (s *Store) Forgotten(ctx context.Context) (map[evidence.ID]bool, error) {
	forgotten := map[evidence.ID]bool{}
	for row, err := range s.Query(ctx, `SELECT c.hash FROM tombstones t JOIN cases c ON c.id = t.case_id`) {
		var id evidence.ID
		if err == nil {
			err = row.Scan(ScanID(&id))
		}
		if err != nil {
			return nil, err
		}
		forgotten[id] = true
	}
	return forgotten, nil
}

// PutCaseText runs a statement that stores text about a case, unless the case was
// forgotten: a saved file may still hold what was deleted here.
func (tx *Tx) PutCaseText(of evidence.ID, query string, args ...any) error {
	err := tx.Get(`SELECT t.case_id FROM cases c JOIN tombstones t ON t.case_id = c.id WHERE c.hash = $1`, of[:]).Scan(new(Row))
	if errors.Is(err, ErrNotFound) {
		return tx.Exec(query, args...)
	}
	return err
}

// CountForgotten counts the forgotten cases of a run.
func (s *Store) CountForgotten(ctx context.Context, run Run) (n int, err error) {
	err = s.Get(ctx, `
		SELECT COUNT(*) FROM tombstones t WHERE EXISTS (SELECT 1 FROM run_rows r WHERE r.run = $1 AND r.case_id = t.case_id)`, run.Row).Scan(&n)
	return n, err
}

// Purge rewrites the store's files without what was deleted from the given
// tables, which otherwise lingers in free space and in SQLite's log. PostgreSQL's
// own log and backups are beyond its reach.
func (s *Store) Purge(ctx context.Context, tables []string) error {
	_, write := s.backend.pools()
	if s.Server() != nil {
		for _, table := range tables {
			if _, err := s.read.ExecContext(ctx, `VACUUM FULL `+quote(table)); err != nil {
				return s.backend.explain(err)
			}
		}
		return nil
	}
	var busy, logged, moved int
	_, err := write.ExecContext(ctx, `VACUUM`)
	if err == nil {
		err = write.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &logged, &moved)
	}
	if err == nil && busy != 0 {
		err = errors.New("another program is reading the store: close it")
	}
	if err != nil {
		return fmt.Errorf("emptying the store's log: %w", s.backend.explain(err))
	}
	return nil
}

// Damage returns what the database finds wrong with its own files. Only SQLite
// can be asked.
func (s *Store) Damage(ctx context.Context) ([]string, error) {
	if s.Server() != nil {
		return nil, nil
	}
	return Collect(s.Query(ctx, `SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 10`), ScanOne[string])
}
