package report

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// countCuts fills in how many traces and verdicts an output limit cut short.
func countCuts(ctx context.Context, t *results.Table, st *store.Store, r *RunReport) (err error) {
	if r.Truncated, err = cutTraces(ctx, t, st); err != nil {
		return err
	}
	for _, c := range t.Criteria {
		report := r.Criterion(c.Name())
		if report == nil || report.Verdicts.Unknown == 0 || c.Exact || c.Grading.IsZero() {
			continue
		}
		if report.Truncated, err = cutVerdicts(ctx, t, st, c); err != nil {
			return err
		}
	}
	return nil
}

func cutTraces(ctx context.Context, t *results.Table, st *store.Store) (n int, _ error) {
	target := t.Run.Manifest.Target
	if target.Adapter != "model" {
		return 0, nil
	}
	limit, err := strconv.ParseInt(cmp.Or(target.Settings["max_tokens"], target.Settings["max_completion_tokens"]).String(), 10, 64)
	if err != nil {
		limit = math.MaxInt64
	}
	// An execution from before facts were kept was cut if its one reply reached the limit.
	rows := st.Query(ctx, `
		SELECT id FROM executions WHERE behaviour = $1 AND ((facts & $2) <> 0 OR (facts & $3) <> 0 AND calls = 1 AND output_tokens >= $4)`,
		t.Run.Behaviour, int64(evidence.FactCut), int64(evidence.FactUnstated), limit)
	found, err := store.Collect(rows, store.ScanOne[store.Row])
	if err != nil || len(found) == 0 {
		return 0, err
	}
	cut := make(map[store.Row]bool, len(found))
	for _, execution := range found {
		cut[execution] = true
	}
	for _, row := range t.Rows {
		if cut[row.ExecutionRow] {
			n++
			delete(cut, row.ExecutionRow) // several items may share it
		}
	}
	return n, nil
}

func cutVerdicts(ctx context.Context, t *results.Table, st *store.Store, c *results.CriterionColumn) (n int, _ error) {
	cut := map[[2]store.Row]bool{}
	for row, err := range st.Query(ctx, `
		SELECT r.execution, r.item, v.body FROM results r JOIN verdicts v ON v.id = r.verdict
		WHERE r.grading = (SELECT id FROM gradings WHERE hash = $1) AND r.outcome = $2`, c.Grading[:], int64(evidence.Unknown)) {
		var at [2]store.Row
		var verdict evidence.Verdict
		if err == nil {
			err = row.Scan(&at[0], &at[1], store.ScanJSON(&verdict))
		}
		if err != nil {
			return 0, err
		}
		if judge.IsCut(verdict) {
			cut[at] = true
		}
	}
	for _, row := range t.Rows {
		if cut[[2]store.Row{row.ExecutionRow, row.ItemRow}] {
			n++
		}
	}
	return n, nil
}
