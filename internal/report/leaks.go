package report

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// leaksRead bounds the traces that are read for the names of their secrets.
const leaksRead = 50

// addLeaks has the report say if any of the table's executions leaked a secret.
func addLeaks(ctx context.Context, t *results.Table, st *store.Store, r *summary.RunReport) error {
	executions, err := st.LeakingExecutions(ctx)
	if err != nil {
		return err
	}
	leaked := map[store.Row]bool{}
	for _, execution := range executions {
		leaked[execution] = true
	}
	var leaks summary.Leaks
	for _, row := range t.Rows {
		if !leaked[row.ExecutionRow] {
			continue
		}
		delete(leaked, row.ExecutionRow) // several rows may share it
		leaks.Traces++
		if leaks.Traces > leaksRead {
			continue
		}
		execution, err := st.Execution(ctx, row.ExecutionRow)
		if err != nil && !errors.Is(err, store.ErrForgotten) {
			return err
		}
		for _, step := range execution.Trace.Steps {
			if execution.Facts.Has(step.LeakFact()) {
				leaks.Secrets = append(leaks.Secrets, secret.Placeholders(step.Sent())...)
			}
		}
	}
	if leaks.Traces > 0 {
		slices.Sort(leaks.Secrets)
		leaks.Secrets = slices.Compact(leaks.Secrets)
		r.Leaks = &leaks
		r.Notices = append(r.Notices, notice.New(notice.RunNote, r.Arm, "The application leaked a secret in %s, in an answer or a tool call. It is stored as %s, and passes no check for leaks.",
			prose.Plural(leaks.Traces, "trace"), strings.Join(leaks.Secrets, " or ")))
	}
	return nil
}
