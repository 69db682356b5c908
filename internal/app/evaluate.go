package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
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
	// Batch makes model calls through the providers' batch APIs. Earlier batches are collected without it too.
	Batch bool
	// Note names the experiment in each of its runs.
	Note string
	Calls
}

// Evaluate runs the arms, judges the traces and reports.
//
// Failing cases are not an error, but an incomplete run is, and so is work that was
// [Stopped]. The report then comes with the error, and covers what was done.
func (a *App) Evaluate(ctx context.Context, request EvaluateRequest) (Report, error) {
	var report Report
	err := a.withEvaluation(ctx, request, func(r *runner.Runner, _ *results.Store) (err error) {
		report, err = a.runAndReport(ctx, request.Calls, r, request.Stage)
		return err
	})
	return report, err
}

// DryRun says what some work would call and cost.
type DryRun struct {
	Forecast
	Freshness
}

// ForecastEvaluation counts the calls that [App.Evaluate] would make, and makes none.
func (a *App) ForecastEvaluation(ctx context.Context, request EvaluateRequest) (DryRun, error) {
	options, err := a.runnerOptions(ctx, request)
	if err != nil {
		return DryRun{}, err
	}
	var result DryRun
	err = a.withRunner(ctx, request.Calls, options, func(r *runner.Runner, _ *results.Store) (err error) {
		result.Forecast, err = r.Forecast(ctx)
		return err
	})
	if err != nil {
		return DryRun{}, err
	}
	var judged []Run
	for _, runs := range options.Stored {
		judged = append(judged, runs...)
	}
	result.Freshness = a.freshness(ctx, judged...)
	return result, nil
}

// withEvaluation gives use the runner that a request asks for.
func (a *App) withEvaluation(ctx context.Context, request EvaluateRequest, use func(*runner.Runner, *results.Store) error) error {
	options, err := a.runnerOptions(ctx, request)
	if err != nil {
		return err
	}
	return a.withRunner(ctx, request.Calls, options, use)
}

func (a *App) runnerOptions(ctx context.Context, request EvaluateRequest) (runner.Options, error) {
	split, err := splitNamed(request.Split)
	if err != nil {
		return runner.Options{}, err
	}
	options := runner.Options{
		Stage: request.Stage, Arms: request.Arms, Evaluations: request.Evaluations,
		Split: split, Sample: request.Sample, Repeats: request.Repeats, Reference: request.Reference,
		Resume: request.Resume, Fresh: request.Fresh, RedoFailed: request.RedoFailed, RedoUnknown: request.RedoUnknown,
		Batch: request.Batch, Note: request.Note, Notify: a.notify, Baselines: a.baselineManifests,
	}
	if request.Stage == JudgeOnly {
		options.Stored, err = a.runsToJudge(ctx, request.Arms)
		return options, err
	}
	return options, a.refuseEarlierRuns(request.Arms)
}

// refuseEarlierRuns explains why a name such as bot~1 cannot be given where the application is called.
func (a *App) refuseEarlierRuns(names []string) error {
	p, err := a.Project()
	if err != nil {
		return err
	}
	for _, name := range names {
		arm, _, isEarlier := cutSteps(name)
		if isEarlier && slices.Contains(p.Arms.Names(), arm) && !slices.Contains(p.Arms.Names(), name) {
			return notice.Errorf(notice.InvalidRequest, "%s is an earlier run, and only today's %s can be called", name, arm).
				Advise("%s compares the stored runs, and %s judges that one again", notice.Compare.On(name, arm), notice.Judge.With(notice.Arm, name))
		}
	}
	return nil
}

// baselineManifests returns those of the baselines that can be read, oldest first.
func (a *App) baselineManifests() (manifests []evidence.Manifest) {
	p, err := a.Project()
	if err != nil {
		return nil
	}
	baselines, _ := baseline.List(p.Dir) // what reads a damaged one reports it
	for _, b := range baselines {
		manifests = append(manifests, b.Manifest)
	}
	return manifests
}

// runsToJudge returns the runs that each name stands for, or with no names those of each
// arm. An arm may lack runs if it was not named, or if it is recorded and so needs none.
func (a *App) runsToJudge(ctx context.Context, names []string) (map[string][]Run, error) {
	p, err := a.Project()
	if err != nil {
		return nil, err
	}
	named := len(names) > 0
	if !named {
		names = p.Arms.Names()
	}
	stored := map[string][]Run{}
	for _, name := range names {
		arm, _ := p.Arms.Get(name)
		runs, err := a.runsNamed(ctx, name, "")
		switch {
		case err == nil:
			stored[name] = runs
		case notice.CodeOf(err) != notice.NotFound, named && arm.Recorded == nil:
			return nil, err
		}
	}
	return stored, nil
}

// work is an evaluation that this process does, or that it watches workers do.
type work interface {
	Run(context.Context) ([]Run, error)
	Progress() runner.Progress
}

func (a *App) runAndReport(ctx context.Context, calls Calls, w work, stage Stage) (Report, error) {
	watched, stopWatching := calls.watch(ctx, w.Progress)
	runs, err := w.Run(watched)
	stopWatching()
	_, stopped := errors.AsType[*Stopped](err)
	if err != nil && !stopped {
		return Report{}, err
	}

	ctx = context.WithoutCancel(ctx) // what was paid for is reported, even after an interruption
	ctx = store.WithFirstReadsOnly(ctx)
	if stage != RunOnly {
		a.notifyReworded(ctx, runs)
	}
	report, reportErr := a.reportOn(ctx, runs)
	if stage == JudgeOnly { // any other run is of its arm as it has just been read
		report.Freshness = a.freshness(ctx, runs...)
	}
	if stage == RunAndJudge && !stopped {
		report.SincePrevious = a.sincePrevious(ctx, runs)
	}
	if stopped {
		return report, notice.Errorf(notice.Stopped, "%w", err)
	}
	return report, reportErr
}
