package assay

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/summary"
)

// Report is what assay report --json prints.
type Report struct {
	Runs []RunReport `json:"runs"`
	// OutOfDate lists the runs whose arm has changed since. Their figures are not the arm's.
	OutOfDate []summary.Outdated `json:"out_of_date,omitempty"`
	// SincePrevious compares each run that [Project.Evaluate] completed with its arm's previous run, if it has one.
	SincePrevious []summary.SincePrevious `json:"since_previous,omitempty"`
}

type (
	// RunReport is one arm's results on one dataset. [summary.RunReport] lists its fields.
	RunReport = summary.RunReport
	// CriterionReport is one criterion's rate, as judged and as corrected.
	// [summary.CriterionReport] lists its fields.
	CriterionReport = summary.CriterionReport
)

func reportOf(r app.Report) Report {
	return Report{Runs: view.InWords(r.Runs), OutOfDate: r.OutOfDate, SincePrevious: r.SincePrevious}
}

// Check returns an error if a run is incomplete or no case of it ran.
func (r Report) Check() error { return explained(summary.Report{Runs: r.Runs}.Check()) }

// Cases choose what to read of stored runs. The zero Cases keep all.
type Cases struct {
	// Evaluation chooses among the runs of an arm that has several.
	Evaluation string
	// Split is train, dev or test, in any letter case.
	Split evidence.Split
	// Tags must all be on an item.
	Tags []string
}

func (c Cases) of(names ...string) app.Selection {
	return app.Selection{Names: names, Evaluation: c.Evaluation, Split: string(c.Split), Tags: c.Tags}
}

// Report reads stored runs, and calls nothing. A name is an arm, for its latest run, "ARM~1"
// for the one before, a run's ID, "baseline" or "baseline:NAME". With no names it reads every arm.
// As with [Project.Evaluate], an incomplete run is an error.
func (p *Project) Report(ctx context.Context, names ...string) (Report, error) {
	return p.ReportOn(ctx, Cases{}, names...)
}

// ReportOn is [Project.Report] on some of the cases.
func (p *Project) ReportOn(ctx context.Context, cases Cases, names ...string) (Report, error) {
	report, err := p.app.Report(ctx, cases.of(names...))
	return reportOf(report), explained(err)
}

// Trend divides a report, or narrows it to the recorded traces that started in a period.
type Trend struct {
	Cases
	// By is day, week, month or a column, for each run's Breakdown. It may be empty.
	By string
	// Since and Until are dates, which are included, or times, or ages such as 7d. Either may be empty.
	Since, Until string
}

// ReportBy is [Project.ReportOn] with a breakdown or a period.
func (p *Project) ReportBy(ctx context.Context, trend Trend, names ...string) (Report, error) {
	period := app.Period{Since: trend.Since, Until: trend.Until}
	report, err := p.app.ReportBy(ctx, app.ReportRequest{Selection: trend.of(names...), Period: period, By: trend.By})
	return reportOf(report), explained(err)
}
