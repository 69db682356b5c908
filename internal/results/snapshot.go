package results

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Snapshot is a table with the content IDs of its rows, which is all that it
// takes to keep a run's results outside the store.
type Snapshot struct {
	*Table
	// IDs is indexed like Rows. It is zero for a row that has not run.
	IDs []RowIDs
}

// RowIDs names the evidence behind a row in any store.
type RowIDs struct{ Case, Trace evidence.ID }

// LoadSnapshot is [Load] of a whole run, with the IDs of its rows.
func LoadSnapshot(ctx context.Context, st *Store, run store.Run, purpose string) (s Snapshot, err error) {
	if s.Table, err = st.Load(ctx, run, Filter{}, purpose); err != nil {
		return Snapshot{}, err
	}
	s.IDs, err = s.LoadIDs(ctx, st.Store)
	return s, err
}

// LoadIDs returns what [Snapshot.IDs] holds, for a table that was loaded from the store.
func (t *Table) LoadIDs(ctx context.Context, st *store.Store) ([]RowIDs, error) {
	MakeRoom(len(t.Rows))
	all := make([]RowIDs, len(t.Rows))
	if err := t.eachIDs(ctx, st, func(row int32, ids RowIDs) { all[row] = ids }); err != nil {
		return nil, fmt.Errorf("reading run %s: %w", t.Run.Name, err)
	}
	return all, nil
}

// DropRows frees the rows, which are most of a table's memory, and keeps the
// columns. The table must be the caller's own, and of a whole, complete run.
func (t *Table) DropRows() { t.Rows, t.byCluster = nil, nil }

// RestoreRows undoes [Table.DropRows], if need be. It logs no second read.
func (t *Table) RestoreRows(ctx context.Context, st *store.Store) error {
	if t.Rows != nil {
		return nil
	}
	again, err := loadResults(ctx, st, t.Run)
	if err == nil && slices.ContainsFunc(t.Criteria, func(c *CriterionColumn) bool { return len(c.Outcomes) != len(again.Rows) }) {
		err = errors.New("it changed while it was being read")
	}
	if err != nil {
		return fmt.Errorf("reading run %s: %w", t.Run.Name, err)
	}
	t.Rows = again.Rows
	t.assignClusters()
	return nil
}

// MakeRoom comes before making a list with an entry for each of many rows. The
// collector would notice that list only afterwards, and the process would hold it
// beside the last such list, which is garbage.
func MakeRoom(rows int) {
	const many = 250_000
	if rows >= many {
		runtime.GC()
	}
}

// ranRow is a row that has run, as its execution's number and then its own, in
// one word. That sorts quickly, and takes a third of the room of a [place].
type ranRow uint64

// rowBits leaves room for four billion executions in a store.
const rowBits = 32

func (r ranRow) execution() int64 { return int64(r >> rowBits) }

// eachIDs visits every row that has run, from several goroutines.
func (t *Table) eachIDs(ctx context.Context, st *store.Store, visit func(row int32, ids RowIDs)) error {
	ran := make([]ranRow, 0, len(t.Rows))
	for i := range t.Rows {
		switch execution := t.Rows[i].ExecutionRow; {
		case execution >= 1<<rowBits:
			return errors.New("the store has too many executions: start a new one")
		case execution != 0:
			ran = append(ran, ranRow(execution)<<rowBits|ranRow(i))
		}
	}
	slices.Sort(ran)
	size := max(len(ran)/runtime.GOMAXPROCS(0)+1, shareRows)
	var group errgroup.Group
	for share := range slices.Chunk(ran, size) {
		group.Go(func() error { return t.readIDs(ctx, st, share, visit) })
	}
	return group.Wait()
}

// readIDs visits some rows, which are in order.
func (t *Table) readIDs(ctx context.Context, st *store.Store, ran []ranRow, visit func(row int32, ids RowIDs)) error {
	var (
		execution int64
		ids       RowIDs
	)
	into := []any{&execution, store.ScanID(&ids.Case), store.ScanID(&ids.Trace)}
	for scanner, err := range st.Query(ctx, `
		SELECT e.id, c.hash, t.hash FROM run_rows r
		CROSS JOIN executions e CROSS JOIN traces t CROSS JOIN cases c
		WHERE r.run = $1 AND r.execution BETWEEN $2 AND $3 AND e.id = r.execution AND t.id = e.trace AND c.id = r.case_id`,
		t.Run.Row, ran[0].execution(), ran[len(ran)-1].execution()) {
		if err == nil {
			err = scanner.Scan(into...)
		}
		if err != nil {
			return err
		}
		i, _ := slices.BinarySearch(ran, ranRow(execution)<<rowBits)
		for ; i < len(ran) && ran[i].execution() == execution; i++ {
			visit(int32(ran[i]), ids)
		}
	}
	return nil
}

// NewTable makes a table from results that are in no store. The rows must be in
// order of case, slot and item, and each column as long as they are. Their text
// cannot be read.
func NewTable(run store.Run, rows []Row, criteria []*CriterionColumn, metrics []*MetricColumn) *Table {
	t := &Table{Run: run, Rows: rows, Criteria: slices.Clip(criteria), Metrics: metrics}
	// Negative numbers tell executions apart, and match nothing in a store.
	var execution store.Row
	for i := range rows {
		if i == 0 || rows[i].Case != rows[i-1].Case || rows[i].Slot != rows[i-1].Slot {
			execution--
		}
		rows[i].ExecutionRow, rows[i].ItemRow = execution, store.Row(-1-i)
	}
	t.assignClusters()
	t.deriveAll()
	return t
}

// NewValues makes a column from numbers, in which NaN is missing.
func NewValues(numbers []float64) Values { return Values{numbers: numbers} }
