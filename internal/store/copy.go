package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/notice"
)

// ErrNotEmpty is returned by [Copy] for a target that holds evidence.
var ErrNotEmpty error = notice.Errorf(notice.Exists, "the target already holds evidence, and stores cannot be merged: copy into an empty one")

// Copied counts what [Copy] wrote.
type Copied struct {
	Runs int `json:"runs"`
	Rows int `json:"rows"`
}

// Copy copies every row from a SQLite store to an empty PostgreSQL one, or the
// other way. It reads one moment of the source, and writes all of it or nothing.
func Copy(ctx context.Context, from, to *Store) (copied Copied, err error) {
	local := from
	if from.Server() != nil {
		local = to
	}
	// Both have the same migrations, and only a server has tables besides. The
	// order of creation puts a table after those that it refers to.
	tables, err := Collect(local.Query(ctx, `
		SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name <> $1
		ORDER BY rowid`, versionTable), ScanOne[string])
	if err != nil {
		return copied, err
	}
	err = to.Write(func(tx *Tx) error {
		// The source's revisions come with its rows, so its packed runs still hold.
		tx, copied = tx.NoEvidence(), Copied{}
		if err := tx.Exec(`DELETE FROM revisions`); err != nil {
			return err
		}
		if err := refuseUnlessEmpty(tx, tables); err != nil {
			return err
		}
		source, err := from.read.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
		if err != nil {
			return from.backend.explain(err)
		}
		defer func() { _ = source.Rollback() }() // it wrote nothing
		for _, table := range tables {
			rows, err := copyTable(ctx, source, tx, table)
			if err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
			if table != "revisions" { // they are no evidence
				copied.Rows += rows
			}
		}
		if to.Server() != nil {
			if err := continueNumbering(tx); err != nil {
				return err
			}
		}
		return tx.Get(`SELECT COUNT(*) FROM runs`).Scan(&copied.Runs)
	})
	return copied, err
}

func refuseUnlessEmpty(tx *Tx, tables []string) error {
	for _, table := range tables {
		var used bool
		if err := tx.Get(`SELECT EXISTS (SELECT 1 FROM ` + quote(table) + `)`).Scan(&used); err != nil {
			return err
		}
		if used {
			return ErrNotEmpty
		}
	}
	return nil
}

func copyTable(ctx context.Context, source *sql.Tx, tx *Tx, table string) (copied int, err error) {
	rows, err := source.QueryContext(ctx, `SELECT * FROM `+quote(table))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	names, values, into := make([]string, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i], into[i] = quote(column), &values[i]
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES %s`, quote(table), strings.Join(names, ", "), tuples(1, len(columns)))
	for ; rows.Next(); copied++ {
		if err := rows.Scan(into...); err != nil {
			return 0, err
		}
		// SQLite's driver reads an empty blob as a nil one, which would be NULL.
		for i, value := range values {
			if content, ok := value.([]byte); ok && content == nil {
				values[i] = []byte{}
			}
		}
		if err := tx.Exec(insert, slices.Clone(values)...); err != nil {
			return 0, err
		}
	}
	return copied, rows.Err()
}

// continueNumbering makes PostgreSQL number new rows after the copied ones.
func continueNumbering(tx *Tx) error {
	statements, err := Collect(tx.Query(`
		SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), MAX(%2$I)) FROM %1$I', table_name, column_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`), ScanOne[string])
	for _, statement := range statements {
		err = errors.Join(err, tx.Exec(statement))
	}
	return err
}

func quote(name string) string { return `"` + name + `"` }
