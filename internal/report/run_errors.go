package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// ErrorMessage is one cause of errors.
type ErrorMessage struct {
	// Stage is the criterion or metric, or empty for the application.
	Stage   string `json:"stage"`
	Message string `json:"message"`
	Count   int    `json:"count"`
}

// countErrors counts the unfinished executions that were tried.
func countErrors(ctx context.Context, t *results.Table, st *store.Store) (n int, err error) {
	failed := map[[2]int64]bool{}
	for scanner, err := range st.Query(ctx, `
		SELECT r.item, r.slot FROM run_errors e
		JOIN run_rows r ON r.run = e.run AND r.case_id = e.case_id AND r.slot = e.slot WHERE e.run = $1`, t.Run.Row) {
		var at [2]int64
		if err == nil {
			err = scanner.Scan(&at[0], &at[1])
		}
		if err != nil {
			return 0, err
		}
		failed[at] = true
	}
	for cluster := range t.Clusters() {
		for rows := range t.Executions(cluster) {
			if slices.ContainsFunc(rows, func(row int32) bool {
				return !t.Finished(int(row)) && failed[[2]int64{int64(t.Rows[row].ItemRow), t.Rows[row].Slot}]
			}) {
				n++
			}
		}
	}
	return n, nil
}

func errorMessages(ctx context.Context, st *store.Store, run store.Run) ([]ErrorMessage, error) {
	rows := st.Query(ctx, `
		SELECT stage, message, COUNT(*) FROM run_errors WHERE run = $1
		GROUP BY stage, message ORDER BY COUNT(*) DESC, stage, message LIMIT 5`, run.Row)
	return store.Collect(rows, ScanErrorMessage)
}

func ScanErrorMessage(row store.Scanner) (m ErrorMessage, err error) {
	err = row.Scan(&m.Stage, &m.Message, &m.Count)
	return m, err
}
