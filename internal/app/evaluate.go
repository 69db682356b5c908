package app

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// Stage says which half of an evaluation to do.
type Stage = runner.Stage

// The stages.
const (
	RunAndJudge = runner.RunAndJudge
	RunOnly     = runner.RunOnly
	JudgeOnly   = runner.JudgeOnly
)

// EvaluateRequest chooses what to evaluate. The zero request runs and judges every
// arm on every case, with the project's settings.
type EvaluateRequest struct {
	Stage Stage
	// Arms and Evaluations are names; none means all. With JudgeOnly, Arms may also name runs.
	Arms, Evaluations []string
	// Split is train, dev or test, in any letter case.
	Split string
	// Sample is the number of cases to draw.
	Sample  int
	Repeats int
	// Reference names a label set whose answers replace the dataset's references.
	Reference string
	// Resume continues unversioned work that was cut short.
	Resume bool
	// Fresh calls the targets and the judges again, whatever is stored.
	Fresh bool
	// RedoFailed runs again the executions in which the application failed, and
	// RedoUnknown asks again for verdicts that could not be read.
	RedoFailed, RedoUnknown bool
	Calls
}

// Evaluate runs the arms, judges the traces and reports.
//
// Failing cases are not an error, but an incomplete run is, and so is work that was
// [Stopped]. The report then comes with the error, and covers what was done.
func (a *App) Evaluate(ctx context.Context, request EvaluateRequest) (Report, error) {
	var report Report
	err := a.withEvaluation(ctx, request, func(r *runner.Runner, _ *results.Store) (err error) {
		report, err = a.runAndReport(ctx, request, r)
		return err
	})
	return report, err
}

// ForecastEvaluation counts the calls that [App.Evaluate] would make, and makes none.
func (a *App) ForecastEvaluation(ctx context.Context, request EvaluateRequest) (Forecast, error) {
	var forecast Forecast
	err := a.withEvaluation(ctx, request, func(r *runner.Runner, _ *results.Store) (err error) {
		forecast, err = r.Forecast(ctx)
		return err
	})
	return forecast, err
}

// withEvaluation gives use the runner that a request asks for.
func (a *App) withEvaluation(ctx context.Context, request EvaluateRequest, use func(*runner.Runner, *results.Store) error) error {
	split, err := splitNamed(request.Split)
	if err != nil {
		return err
	}
	return a.withRunner(ctx, request.Calls, runner.Options{
		Stage: request.Stage, Arms: request.Arms, Evaluations: request.Evaluations,
		Split: split, Sample: request.Sample, Repeats: request.Repeats, Reference: request.Reference,
		Resume: request.Resume, Fresh: request.Fresh, RedoFailed: request.RedoFailed, RedoUnknown: request.RedoUnknown,
		Skipped: func(note string) { a.notify(notice.New(notice.Refused, "", "%s", note)) },
	}, use)
}

// work is an evaluation that this process does, or that it watches workers do.
type work interface {
	Run(context.Context) ([]Run, error)
	Progress() runner.Progress
}

func (a *App) runAndReport(ctx context.Context, request EvaluateRequest, w work) (Report, error) {
	watched, stopWatching := request.watch(ctx, w.Progress)
	runs, err := w.Run(watched)
	stopWatching()
	_, stopped := errors.AsType[*Stopped](err)
	if err != nil && !stopped {
		return Report{}, err
	}

	ctx = context.WithoutCancel(ctx) // what was paid for is reported, even after an interruption
	report, reportErr := a.reportOn(ctx, runs, results.Filter{})
	if request.Stage == JudgeOnly {
		report.Freshness = a.freshness(ctx, runs...)
	}
	if stopped {
		return report, notice.Errorf(notice.Stopped, "%w", err)
	}
	return report, reportErr
}
