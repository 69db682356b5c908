package app

import (
	"context"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/summary"
)

// Report is the estimates of some runs.
type Report struct {
	summary.Report
	Freshness
	// SincePrevious compares each run that an evaluation completed with its arm's previous run.
	SincePrevious []summary.SincePrevious `json:"since_previous,omitempty"`
	// Earlier has, by ID, a name for each run that is not its arm's latest, such as bot~1.
	Earlier map[string]string `json:"-"`
}

// Report measures stored runs, and calls nothing. If a run is incomplete or has no
// case to report on, the report comes with an error that says so.
func (a *App) Report(ctx context.Context, selection Selection) (Report, error) {
	return a.ReportBy(ctx, ReportRequest{Selection: selection})
}

// ReportRequest asks for a report on part of the time, or in parts.
type ReportRequest struct {
	Selection
	Period
	// By is day, week, month or a column. Empty asks for no breakdown.
	By string
}

// ReportBy is [App.Report] with a period or a breakdown.
func (a *App) ReportBy(ctx context.Context, request ReportRequest) (Report, error) {
	filter, err := request.filter()
	if err != nil {
		return Report{}, err
	}
	period, err := request.parse()
	if err != nil {
		return Report{}, err
	}
	runs, err := a.selectRuns(ctx, request.Selection)
	if err != nil {
		return Report{}, err
	}
	freshness := a.startFreshness(ctx, runs...)
	result, err := a.measure(ctx, runs, report.Options{Filter: filter, Period: period, By: request.By})
	result.Freshness = freshness()
	return result, err
}

func (a *App) reportOn(ctx context.Context, runs []Run) (Report, error) {
	return a.measure(ctx, runs, report.Options{})
}

func (a *App) measure(ctx context.Context, runs []Run, options report.Options) (Report, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return Report{}, err
	}
	measured, err := report.New(ctx, st, runs, options)
	if err != nil {
		return Report{}, err
	}
	earlier, err := earlierNames(ctx, st.Store, runs)
	if err != nil {
		return Report{}, err
	}
	return Report{Report: measured, Earlier: earlier}, measured.Check()
}
