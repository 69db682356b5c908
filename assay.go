// Package assay evaluates LLM applications and agents from Go. It is a thin
// front door to what the assay command does: open a project, evaluate it, and
// register targets, judges and metrics that are written in Go.
//
// The types that adapters work with are in [evidence], the estimators in
// package stats, and release contracts in package gate.
package assay

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
)

type (
	// Report is what assay eval --json prints.
	Report = report.Report
	// RunReport is one arm's results on one dataset.
	RunReport = report.RunReport
	// CriterionReport is one criterion's rate, as judged and as corrected.
	CriterionReport = report.CriterionReport
)

// Project is an open project. Its methods are safe for concurrent use.
type Project struct {
	app    *app.App
	config *project.Project
	store  *results.Store
}

// Open reads the assay.yaml in dir or above it, opens its store, and reads in its
// saved labels and reviews.
func Open(ctx context.Context, dir string) (*Project, error) {
	a := app.New(app.Options{Dir: dir})
	s, err := a.Store(ctx)
	if err != nil {
		return nil, err
	}
	config, err := a.Project()
	return &Project{a, config, s}, err
}

// Close releases the store.
func (p *Project) Close() error { return p.app.Close() }

// Options choose what to evaluate. The zero Options evaluate every arm on every
// case, with the project's settings.
type Options struct {
	Arms, Evaluations []string
	Split             evidence.Split
	// Sample is the number of cases to draw.
	Sample      int
	Repeats     int
	Concurrency int
	MaxCostUSD  float64
	// Resume continues unversioned work that was cut short.
	Resume bool
	// Fresh calls the targets and the judges again, whatever is stored.
	Fresh bool
	// RedoFailed runs again the executions in which the application failed, and
	// RedoUnknown asks again for verdicts that could not be read. Reports say so.
	RedoFailed, RedoUnknown bool
}

// Evaluate runs the arms, judges the traces and reports, as assay eval does.
//
// Failing cases are not an error, but an incomplete run is, so that a test
// cannot pass on part of its cases. The report then covers what was done.
// Cancelling ctx lets the calls in flight finish and be stored.
func (p *Project) Evaluate(ctx context.Context, o Options) (Report, error) {
	r, err := runner.New(p.config, p.store.Store, runner.Options{
		Arms: o.Arms, Evaluations: o.Evaluations, Split: o.Split, Sample: o.Sample, Repeats: o.Repeats,
		Concurrency: o.Concurrency, MaxCostUSD: o.MaxCostUSD, Resume: o.Resume, Fresh: o.Fresh,
		RedoFailed: o.RedoFailed, RedoUnknown: o.RedoUnknown,
	})
	if err != nil {
		return Report{}, err
	}
	runs, err := r.Run(ctx)
	if err = errors.Join(err, r.Close()); runs == nil {
		return Report{}, err
	}
	report, reportErr := p.report(context.WithoutCancel(ctx), runs)
	if err == nil {
		err = reportErr
	}
	return report, err
}

// Report reads the latest stored runs of the named arms, or of all arms, and
// calls nothing. As with [Project.Evaluate], an incomplete run is an error.
func (p *Project) Report(ctx context.Context, arms ...string) (Report, error) {
	runs, err := p.store.Choose(ctx, arms, "")
	if err != nil {
		return Report{}, err
	}
	return p.report(ctx, runs)
}

func (p *Project) report(ctx context.Context, runs []store.Run) (Report, error) {
	report, err := report.New(ctx, p.store, runs, report.Options{})
	if err != nil {
		return report, err
	}
	return report, report.Check()
}
