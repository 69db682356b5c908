package cases

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Different rows are answered otherwise by a run beside them. Only [SideBySide] knows the state.
const Different State = "different"

// SideBySide returns some runs' tables, and the rows of the first that a query
// chooses in it or in a run beside it, in the order of [Table.Select]. The
// query's page is ignored.
func SideBySide(ctx context.Context, st *results.Store, runs []store.Run, q Query, purpose string) ([]*results.Table, []int32, error) {
	var tables []*results.Table
	name := fmt.Sprintf("rows %q %q %q", q.States, q.Criterion, q.Search)
	rows, err := results.Derive(ctx, st, name, runs, q.Filter, purpose, func(ctx context.Context, loaded []*results.Table) ([]int32, error) {
		tables = loaded
		return sideBySide(ctx, st.Store, loaded, q)
	})
	// Rows that were kept are those of complete runs, whose order is fixed.
	for i := len(tables); err == nil && i < len(runs); i++ {
		var t *results.Table
		t, err = st.Load(ctx, runs[i], q.Filter, purpose)
		tables = append(tables, t)
	}
	return tables, rows, err
}

func sideBySide(ctx context.Context, st *store.Store, tables []*results.Table, q Query) ([]int32, error) {
	first, different := tables[0], slices.Contains(q.States, Different)
	if different {
		q.States = nil
	}
	keeps := make([][]bool, len(tables))
	for i, t := range tables {
		keeps[i] = make([]bool, len(t.Rows))
		if i > 0 && q.Criterion != "" && t.Criterion(q.Criterion) == nil {
			continue
		}
		rows, err := Select(t, q)
		if err == nil && q.Search != "" {
			rows, err = search(ctx, t, st, rows, q.Search)
		}
		if err != nil || len(tables) == 1 && !different {
			return rows, err
		}
		for _, row := range rows {
			keeps[i][row] = true
		}
	}
	criteria, err := chosenCriteria(first, q.Criterion)
	var rows []int32
	for row := range int32(len(first.Rows)) {
		kept, differs := keeps[0][row], false
		for i, t := range tables[1:] {
			if beside, ok := t.Counterpart(first.Rows[row]); ok {
				kept = kept || keeps[i+1][beside]
				differs = differs || slices.ContainsFunc(criteria, func(c *results.CriterionColumn) bool {
					other := t.Criterion(c.Name())
					return other != nil && other.Answer(beside) != c.Answer(row)
				})
			}
		}
		if kept && (differs || !different) {
			rows = append(rows, row)
		}
	}
	return inFileOrder(first, rows), err
}

// WithTrace returns a run's whole table, and its rows whose trace's ID starts
// with some digits, in the order of [Table.Select]. It logs nothing.
func WithTrace(ctx context.Context, st *results.Store, run store.Run, digits string) (*results.Table, []int32, error) {
	t, err := st.Whole(ctx, run)
	digits = strings.TrimPrefix(digits, "sha256:")
	start, notHex := hex.DecodeString(digits[:len(digits)&^1])
	if err != nil || notHex != nil || len(digits) < shortestPrefix || len(start) > len(evidence.ID{}) {
		return t, nil, err
	}
	// A row's key is the start of the ID, which rules out nearly all without the store.
	var least evidence.ID
	copy(least[:], start)
	spare := max(63-8*len(start), 0)
	var rows []int32
	for i, row := range t.Rows {
		if row.ExecutionRow == 0 || row.Trace>>spare != least.Key()>>spare {
			continue
		}
		id, err := st.TraceID(ctx, row.ExecutionRow)
		if err != nil {
			return nil, nil, err
		}
		if strings.HasPrefix(hex.EncodeToString(id[:]), digits) {
			rows = append(rows, int32(i))
		}
	}
	return t, inFileOrder(t, rows), nil
}
