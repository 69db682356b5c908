package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// countErrors counts the unfinished executions that were tried.
func countErrors(ctx context.Context, t *results.Table, st *store.Store) (n int, err error) {
	failed := map[store.RowKey]bool{}
	for at, err := range st.RowsWithErrors(ctx, t.Run.Row) {
		if err != nil {
			return 0, err
		}
		failed[at] = true
	}
	for cluster := range t.Clusters() {
		for rows := range t.Executions(cluster) {
			if slices.ContainsFunc(rows, func(row int32) bool {
				return !t.Finished(int(row)) && failed[store.RowKey{Item: t.Rows[row].ItemRow, Slot: t.Rows[row].Slot}]
			}) {
				n++
			}
		}
	}
	return n, nil
}

func errorMessages(ctx context.Context, st *store.Store, run store.Run) ([]summary.ErrorMessage, error) {
	const mostShown = 5
	return st.RunErrors(ctx, run.Row, mostShown)
}
