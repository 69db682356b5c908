// Package assay evaluates LLM applications and agents from Go. It does what the assay
// command does, on the same store: open a project, evaluate it, compare runs, gate a
// release and verify its report. It also registers targets, judges and metrics that
// are written in Go.
//
// Every error that it returns is an [*Error]. The parts of its results are in packages
// [summary], estimate and stats, the types that adapters work with in [evidence], and
// release contracts in package gate.
package assay

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
)

// Project is an open project. Its methods are safe for concurrent use.
type Project struct {
	app *app.App
}

// Open reads the assay.yaml in dir or above it, opens its store, and reads in its
// saved labels and reviews. Open the project again to see a later edit to its files.
func Open(ctx context.Context, dir string) (*Project, error) {
	a := app.New(app.Options{Dir: dir})
	if err := a.Open(ctx); err != nil {
		return nil, explained(err)
	}
	return &Project{a}, nil
}

// Close releases the store. It may be called more than once.
func (p *Project) Close() error { return explained(p.app.Close()) }

// Options choose what to evaluate. The zero Options evaluate every arm on every
// case, with the project's settings.
type Options struct {
	Arms, Evaluations []string
	// Split is train, dev or test, in any letter case.
	Split evidence.Split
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
	// Batch makes model calls through the providers' batch APIs, at half price, and may wait
	// up to a day for each batch. If ctx ends first, the next Evaluate collects them.
	Batch bool
	// Note names the experiment in each of its runs.
	Note string
}

// Evaluate runs the arms, judges the traces and reports, as assay eval does.
//
// Failing cases are not an error, but an incomplete run is, so that a test
// cannot pass on part of its cases. The report then covers what was done.
// Cancelling ctx lets the calls in flight finish and be stored.
func (p *Project) Evaluate(ctx context.Context, o Options) (Report, error) {
	report, err := p.app.Evaluate(ctx, app.EvaluateRequest{
		Arms: o.Arms, Evaluations: o.Evaluations, Split: string(o.Split), Sample: o.Sample, Repeats: o.Repeats,
		Resume: o.Resume, Fresh: o.Fresh, RedoFailed: o.RedoFailed, RedoUnknown: o.RedoUnknown, Batch: o.Batch, Note: o.Note,
		Calls: app.Calls{Concurrency: o.Concurrency, MaxCostUSD: o.MaxCostUSD},
	})
	return reportOf(report), explained(err)
}
