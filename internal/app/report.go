package app

import (
	"context"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/summary"
)

// Report is the estimates of some runs.
type Report struct {
	summary.Report
	Freshness
	// SincePrevious compares each run that an evaluation completed with its arm's previous run.
	SincePrevious []summary.SincePrevious `json:"since_previous,omitempty"`
}

// Report measures stored runs, and calls nothing. If a run is incomplete or has no
// case to report on, the report comes with an error that says so.
func (a *App) Report(ctx context.Context, selection Selection) (Report, error) {
	filter, err := selection.filter()
	if err != nil {
		return Report{}, err
	}
	runs, err := a.selectRuns(ctx, selection)
	if err != nil {
		return Report{}, err
	}
	freshness := a.startFreshness(ctx, runs...)
	result, err := a.reportOn(ctx, runs, filter)
	result.Freshness = freshness()
	return result, err
}

func (a *App) reportOn(ctx context.Context, runs []Run, filter results.Filter) (Report, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return Report{}, err
	}
	measured, err := report.New(ctx, st, runs, report.Options{Filter: filter})
	if err != nil {
		return Report{}, err
	}
	return Report{Report: measured}, measured.Check()
}
