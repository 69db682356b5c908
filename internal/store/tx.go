package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// Tx is a write transaction. Its statements are prepared once and kept, so
// their text must come from a fixed set.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	spent      map[runStage]Spending
	pipeline   *pipeline // nil under SQLite
	// scope is what its statements may change, and changed what any in the commit have.
	scope   scope
	changed map[scope]bool
}

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if err := tx.pipeline.send(); err != nil {
		return nil, err
	}
	if statement, ok := tx.statements[query]; ok {
		return statement, nil
	}
	text := query
	if tx.pipeline == nil {
		text = unnamed(query)
	}
	statement, err := tx.conn.PrepareContext(context.Background(), text)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

var placeholder = regexp.MustCompile(`\$\d+`)

// unnamed writes ? for $1, $2 and so on if they come once each and in order. To
// SQLite those are names, which its driver looks up at every use.
func unnamed(query string) string {
	for i, found := range placeholder.FindAllString(query, -1) {
		if found != "$"+strconv.Itoa(i+1) {
			return query
		}
	}
	return placeholder.ReplaceAllString(query, "?")
}

// Exec runs a statement. Its failure may show only at a later one, or the commit.
func (tx *Tx) Exec(query string, args ...any) error {
	if tx.pipeline != nil {
		tx.noteChange()
		return tx.pipeline.exec(query, args)
	}
	_, err := tx.Change(query, args...)
	return err
}

// Change runs a statement and returns the number of rows that it changed.
func (tx *Tx) Change(query string, args ...any) (int64, error) {
	result, err := tx.run(query, args)
	if err != nil {
		return 0, err
	}
	changed, err := result.RowsAffected()
	if changed > 0 {
		tx.noteChange()
	}
	return changed, err
}

func (tx *Tx) run(query string, args []any) (sql.Result, error) {
	statement, err := tx.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.Background(), args...)
}

// Query is [Store.Query] inside the transaction. While its rows are being read,
// PostgreSQL allows no other statement but [Tx.Exec].
func (tx *Tx) Query(query string, args ...any) iter.Seq2[Scanner, error] {
	return func(yield func(Scanner, error) bool) {
		if !strings.HasPrefix(strings.TrimSpace(query), "SELECT") {
			tx.noteChange() // it may be a write that returns rows
		}
		statement, err := tx.prepare(query)
		if tx.pipeline != nil {
			tx.pipeline.reading++
			defer func() { tx.pipeline.reading-- }()
		}
		if err == nil {
			_, err = eachRow(context.Background(), statement, args, yield)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Get is [Store.Get] inside the transaction.
func (tx *Tx) Get(query string, args ...any) Scanner {
	return firstRow(tx.Query(query, args...))
}

// Intern names the two statements that find or add a row by its unique key.
type Intern struct {
	// Insert ends in ON CONFLICT DO NOTHING RETURNING id.
	Insert string
	// Find selects the id by the first Keys arguments of Insert.
	Find string
	Keys int
}

// Intern returns the row with the given key, and whether it had to be added.
func (tx *Tx) Intern(in Intern, args ...any) (row Row, added bool, err error) {
	row, err = tx.insert(in.Insert, args...)
	if !errors.Is(err, ErrNotFound) {
		return row, err == nil, err
	}
	row, err = tx.row(in.Find, args[:in.Keys])
	return row, false, err
}

// insert runs an INSERT that ends in RETURNING id, and gives [ErrNotFound] if it
// added no row.
func (tx *Tx) insert(query string, args ...any) (Row, error) {
	plain, returns := strings.CutSuffix(query, "RETURNING id")
	if tx.pipeline != nil || !returns {
		tx.noteChange()
		return tx.row(query, args)
	}
	// SQLite makes a temporary table for each RETURNING, which costs more than the insert.
	result, err := tx.run(plain, args)
	if err != nil {
		return 0, err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return 0, cmp.Or(err, ErrNotFound)
	}
	tx.noteChange()
	row, err := result.LastInsertId()
	return Row(row), err
}

func (tx *Tx) row(query string, args []any) (row Row, err error) {
	if tx.pipeline != nil {
		return tx.pipeline.row(query, args)
	}
	err = tx.Get(query, args...).Scan(&row)
	return row, err
}

// InsertAll adds n rows to "table (columns)", many to a statement.
func (tx *Tx) InsertAll(into string, n int, row func(i int) []any) error {
	done := 0
	// Two sizes of statement keep the set of prepared texts small.
	for _, size := range []int{16, 1} {
		var query string
		for ; n-done >= size; done += size {
			var args []any
			for i := range size {
				args = append(args, row(done+i)...)
			}
			if query == "" {
				query = "INSERT INTO " + into + " VALUES " + tuples(size, len(args)/size)
			}
			if err := tx.Exec(query, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// tuples returns "($1, $2), ($3, $4)" for two rows of two columns.
func tuples(rows, columns int) string {
	all := make([]string, rows)
	for r := range all {
		cells := make([]string, columns)
		for c := range cells {
			cells[c] = "$" + strconv.Itoa(r*columns+c+1)
		}
		all[r] = "(" + strings.Join(cells, ", ") + ")"
	}
	return strings.Join(all, ", ")
}
