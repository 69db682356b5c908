package cases

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// SideBySide returns the rows of the first table that a query chooses in it or in a table
// beside it, in the order of [Select]. The query's page is ignored.
func SideBySide(ctx context.Context, st *store.Store, tables []*results.Table, q Query) ([]int32, error) {
	first := tables[0]
	rows, err := selectAndSearch(ctx, st, first, q)
	if err != nil || len(tables) == 1 {
		return rows, err
	}
	kept := Marked(first, rows)
	for _, t := range tables[1:] {
		if q.Criterion != "" && t.Criterion(q.Criterion) == nil || q.Metric != "" && t.Metric(q.Metric) == nil {
			continue
		}
		own, err := selectAndSearch(ctx, st, t, q)
		if err != nil {
			return nil, err
		}
		chosen := Marked(t, own)
		for row := range int32(len(first.Rows)) {
			if beside, ok := t.Counterpart(first.Rows[row]); ok && chosen[beside] && !kept[row] {
				kept[row], rows = true, append(rows, row)
			}
		}
	}
	return q.sorted(first.Metric(q.Metric), inFileOrder(first, rows)), nil
}

// Marked says of each of a table's rows whether it is among the given ones.
func Marked(t *results.Table, rows []int32) []bool {
	marks := make([]bool, len(t.Rows))
	for _, row := range rows {
		marks[row] = true
	}
	return marks
}

// WithTrace returns a run's whole table, and its rows whose trace's ID starts
// with some digits, in the order of [Select]. It logs nothing.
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
