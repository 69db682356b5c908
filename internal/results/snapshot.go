package results

import (
	"cmp"
	"context"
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
	all := make([]RowIDs, len(t.Rows))
	ran := t.placesWhere(func(int) bool { return true })
	var group errgroup.Group
	for share := range slices.Chunk(ran, max(len(ran)/runtime.GOMAXPROCS(0)+1, shareRows)) {
		group.Go(func() error { return t.readIDs(ctx, st, share, all) })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("reading run %s: %w", t.Run.Name, err)
	}
	return all, nil
}

// readIDs fills in the IDs of some rows, which are in order of execution.
func (t *Table) readIDs(ctx context.Context, st *store.Store, ran []place, all []RowIDs) error {
	for ids, err := range st.RunIDs(ctx, t.Run.Row, store.Row(ran[0].execution), store.Row(ran[len(ran)-1].execution)) {
		if err != nil {
			return err
		}
		i, _ := slices.BinarySearchFunc(ran, ids.Execution, func(p place, execution int64) int { return cmp.Compare(p.execution, execution) })
		for ; i < len(ran) && ran[i].execution == ids.Execution; i++ {
			all[ran[i].row] = RowIDs{ids.Case, ids.Trace}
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
