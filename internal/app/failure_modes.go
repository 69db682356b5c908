package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// FailureMode is a mode with what is known of it in each arm.
type FailureMode struct {
	failure.ModeSummary
	Freshness
}

// FailureMode measures a mode in the arms or runs that are named, or else in each arm's latest run.
func (a *App) FailureMode(ctx context.Context, mode string, names []string) (FailureMode, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return FailureMode{}, err
	}
	m, err := analysis.Mode(mode)
	if err != nil {
		return FailureMode{}, err
	}
	runs, err := a.runsIfNamed(ctx, names)
	if err != nil {
		return FailureMode{}, err
	}
	return a.summariseMode(ctx, analysis, m, runs)
}

// runsIfNamed gives no runs for no names, which leaves the choice to the analysis.
func (a *App) runsIfNamed(ctx context.Context, names []string) ([]Run, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return a.selectRuns(ctx, Selection{Names: names})
}

func (a *App) summariseMode(ctx context.Context, analysis *failure.Analysis, m *failure.Mode, runs []Run) (FailureMode, error) {
	summary, err := analysis.Summarise(ctx, m, runs)
	if err != nil {
		return FailureMode{}, err
	}
	return FailureMode{summary, a.freshness(ctx, analysis.DrawnOn()...)}, nil
}

// FailureModeInFull is a mode with its lineage and its examples.
type FailureModeInFull struct {
	FailureMode
	Lineage  failure.Lineage
	Examples []failure.Excerpt
}

// FailureModeInFull returns all that is known of a mode.
func (a *App) FailureModeInFull(ctx context.Context, name string) (result FailureModeInFull, _ error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return result, err
	}
	m, err := analysis.Mode(name)
	if err != nil {
		return result, err
	}
	requirements, err := analysis.Requirements()
	if err != nil {
		return result, err
	}
	if result.Lineage, err = analysis.Lineage(ctx, m, requirements); err != nil {
		return result, err
	}
	if result.FailureMode, err = a.summariseMode(ctx, analysis, m, nil); err != nil {
		return result, err
	}
	result.Examples, err = analysis.Excerpts(ctx, analysis.ExamplesOf(m))
	return result, err
}

// ModeToEdit is a mode as it stands, with what it could be given.
type ModeToEdit struct {
	Mode *failure.Mode
	// Codes are those that now stand for the mode's.
	Codes      []string
	Candidates failure.Candidates
}

// ModeToEdit returns a mode for a form that changes it.
func (a *App) ModeToEdit(ctx context.Context, name string) (ModeToEdit, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return ModeToEdit{}, err
	}
	m, err := analysis.Mode(name)
	if err != nil {
		return ModeToEdit{}, err
	}
	candidates, err := analysis.Candidates(ctx, m)
	return ModeToEdit{m, analysis.CodesOf(m), candidates}, err
}

// DefineModeRequest makes or changes a failure mode.
type DefineModeRequest struct {
	failure.Definition
	// OnlyNew refuses to change a mode that has the name.
	OnlyNew bool
}

// DefineMode writes a mode, which is a draft until it is confirmed.
func (a *App) DefineMode(ctx context.Context, request DefineModeRequest) (FailureMode, error) {
	return a.changeMode(ctx, func(analysis *failure.Analysis) (*failure.Mode, error) {
		if _, err := analysis.Mode(request.Name); err == nil && request.OnlyNew {
			return nil, notice.Errorf(notice.Exists, "there is a failure mode %q already: choose another name", request.Name)
		}
		return analysis.Define(ctx, request.Definition)
	})
}

// ConfirmMode records that the actor stands by a mode as it now is, as its next version.
func (a *App) ConfirmMode(ctx context.Context, mode string) (FailureMode, error) {
	return a.changeMode(ctx, func(analysis *failure.Analysis) (*failure.Mode, error) { return analysis.Confirm(ctx, mode) })
}

// ExplainMode records a mode's root cause.
func (a *App) ExplainMode(ctx context.Context, mode string, cause failure.RootCause) (FailureMode, error) {
	return a.changeMode(ctx, func(analysis *failure.Analysis) (*failure.Mode, error) { return analysis.Explain(ctx, mode, cause) })
}

// RemoveCause takes back a mode's root cause.
func (a *App) RemoveCause(ctx context.Context, mode string) (FailureMode, error) {
	return a.changeMode(ctx, func(analysis *failure.Analysis) (*failure.Mode, error) { return analysis.RemoveCause(ctx, mode) })
}

func (a *App) changeMode(ctx context.Context, change func(*failure.Analysis) (*failure.Mode, error)) (FailureMode, error) {
	return editAnalysis(ctx, a, func(analysis *failure.Analysis) (FailureMode, error) {
		m, err := change(analysis)
		if err != nil {
			return FailureMode{}, err
		}
		return a.summariseMode(ctx, analysis, m, nil)
	})
}

// editAnalysis lets one operation at a time read the files of modes and findings, and change them.
func editAnalysis[T any](ctx context.Context, a *App, edit func(*failure.Analysis) (T, error)) (result T, _ error) {
	a.shared.editing.Lock()
	defer a.shared.editing.Unlock()
	analysis, err := a.analysis(ctx)
	if err != nil {
		return result, err
	}
	return edit(analysis)
}

// MakeCriterion adds a criterion for a confirmed mode to the project's file, with a
// drafted judge and a regression dataset. Only an App that is reloaded has it.
func (a *App) MakeCriterion(ctx context.Context, mode string, options failure.CriterionOptions) (failure.Drafted, error) {
	return editAnalysis(ctx, a, func(analysis *failure.Analysis) (failure.Drafted, error) {
		return analysis.MakeCriterion(ctx, mode, options)
	})
}

// RegressRequest asks whether a failure mode recurs. The rest is as in [EvaluateRequest].
type RegressRequest struct {
	Mode          string
	Arms          []string
	Repeats       int
	Fresh, Resume bool
	Calls
}

// Regression is what each arm did on the cases of a mode's incidents.
type Regression struct {
	Runs []failure.Recurrence `json:"runs"`
}

// Recurs reports whether any arm failed again.
func (r Regression) Recurs() bool {
	return slices.ContainsFunc(r.Runs, func(run failure.Recurrence) bool { return run.Failed > 0 })
}

// Regress runs the arms on a mode's regression dataset. If the failure does not recur
// but some trace has no verdict, the result comes with an error that says so.
func (a *App) Regress(ctx context.Context, request RegressRequest) (Regression, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return Regression{}, err
	}
	runs, err := a.runRegression(ctx, analysis, request)
	if err != nil {
		return Regression{}, err
	}
	recurrences, err := analysis.Recurrences(ctx, runs)
	result := Regression{recurrences}
	if err != nil || result.Recurs() {
		return result, err
	}
	for _, r := range result.Runs {
		if r.Unknown+r.Unfinished > 0 {
			return result, notice.Errorf(notice.Incomplete, "some traces have no verdict").
				Advise("%s says why", notice.Show.On(r.Run).Set(notice.OnlyUnknown).Set(notice.OnlyErrored))
		}
	}
	return result, nil
}

// runRegression makes a runner of its own, since it runs another project than the App's.
func (a *App) runRegression(ctx context.Context, analysis *failure.Analysis, request RegressRequest) ([]Run, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	p, err := analysis.Regression(request.Mode)
	if err != nil {
		return nil, err
	}
	r, err := runner.New(p, st.Store, runner.Options{
		Arms: request.Arms, Repeats: request.Repeats, Fresh: request.Fresh, Resume: request.Resume,
		Concurrency: request.Concurrency, MaxCostUSD: request.MaxCostUSD,
	})
	if err != nil {
		return nil, err
	}
	watched, stopWatching := request.watch(ctx, r.Progress)
	runs, err := r.Run(watched)
	stopWatching()
	return runs, errors.Join(err, r.Close())
}

// LineageRequest asks where something came from.
type LineageRequest struct {
	// Name is a requirement, which may be written CONTRACT/ID, a criterion or a mode.
	Name string
	// Contract, if set, is looked in beside the project's own.
	Contract string
}

// Lineage follows a requirement, a criterion or a mode back to the first incident.
func (a *App) Lineage(ctx context.Context, request LineageRequest) (failure.Lineage, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return failure.Lineage{}, err
	}
	var paths []string
	if request.Contract != "" {
		p, _ := a.Project() // the analysis has read it
		path, err := contract.Locate(request.Contract, p.Dir)
		if err != nil {
			return failure.Lineage{}, err
		}
		paths = append(paths, path)
	}
	requirements, err := analysis.Requirements(paths...)
	if err != nil {
		return failure.Lineage{}, err
	}
	return analysis.Why(ctx, request.Name, requirements)
}
