package app

import (
	"context"

	"github.com/assay-eval/assay/internal/results"
)

// RunTrend is [App.RunDetail] with a breakdown by day, week, month or a column.
func (a *App) RunTrend(ctx context.Context, request RunRequest, by string) (RunDetail, error) {
	return a.runDetail(ctx, request, by)
}

// IsDated reports whether a run's rows say when they started, so that it has a trend.
func (a *App) IsDated(ctx context.Context, run Run) (bool, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return false, err
	}
	return results.HasTimes(ctx, st.Store, run)
}
