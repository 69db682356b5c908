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
	"github.com/assay-eval/assay/summary"
)

// countCuts fills in how many traces and verdicts an output limit cut short.
func countCuts(ctx context.Context, t *results.Table, st *store.Store, r *summary.RunReport) (err error) {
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
	found, err := st.CutExecutions(ctx, t.Run.Behaviour, limit)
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
	cut := map[store.Cell]bool{}
	for unknown, err := range st.GradingVerdicts(ctx, c.Grading, evidence.Unknown) {
		if err != nil {
			return 0, err
		}
		if judge.IsCut(unknown.Verdict) {
			cut[unknown.Cell] = true
		}
	}
	for _, row := range t.Rows {
		if cut[store.Cell{Execution: row.ExecutionRow, Item: row.ItemRow}] {
			n++
		}
	}
	return n, nil
}
