package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Run is a stored run.
type Run = store.Run

// Selection names stored runs, and the part of their cases to read.
type Selection struct {
	// Names are arms, earlier runs such as bot~1, runs' IDs or baselines. None stands for each arm's latest run.
	Names []string
	// Evaluation narrows the runs of an arm.
	Evaluation string
	// Split is train, dev or test, in any letter case. Empty keeps all cases.
	Split string
	// Tags must all be on an item.
	Tags []string
}

func (s Selection) filter() (results.Filter, error) {
	split, err := splitNamed(s.Split)
	return results.Filter{Split: split, Tags: s.Tags}, err
}

func splitNamed(name string) (split evidence.Split, _ error) {
	if err := split.UnmarshalText([]byte(name)); err != nil {
		return "", notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	return split, nil
}

// selectRuns returns the runs that a selection names, each once.
func (a *App) selectRuns(ctx context.Context, s Selection) (runs []Run, _ error) {
	if len(s.Names) == 0 {
		return a.latestRuns(ctx, s.Evaluation)
	}
	for _, name := range s.Names {
		found, err := a.runsPreferring(ctx, name, s.Evaluation)
		if err != nil {
			return nil, err
		}
		for _, run := range found {
			if !hasRun(runs, run) {
				runs = append(runs, run)
			}
		}
	}
	return runs, checkEvaluation(runs, s.Evaluation)
}

// latestRuns returns each arm's latest run of each evaluation, or of the one that is
// named. They are in the project's order of arms, so that a report keeps its layout
// when one arm is run again.
func (a *App) latestRuns(ctx context.Context, evaluation string) ([]Run, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	runs = store.Latest(runs)
	if len(runs) == 0 {
		return nil, notice.Errorf(notice.NotFound, "there are no runs yet").Advise("make one with %s", notice.Eval)
	}
	runs = inArmOrder(p.Arms.Names(), store.OfEvaluation(runs, evaluation))
	if len(runs) == 0 {
		return nil, notice.Errorf(notice.NotFound, "no run is of the evaluation %q", evaluation).Advise("%s lists them", notice.Runs)
	}
	return runs, nil
}

// runsNamed finds what a name means: a baseline's run, an arm's latest run of each
// evaluation, one run by its ID, or with ~N the runs so many before those. If an
// evaluation is given, they are of that.
func (a *App) runsNamed(ctx context.Context, name, evaluation string) ([]Run, error) {
	return a.selectRuns(ctx, Selection{Names: []string{name}, Evaluation: evaluation})
}

// checkEvaluation refuses an evaluation that none of some runs is of. One is enough,
// since it may have been given to choose among one arm's runs, beside another run's ID.
func checkEvaluation(runs []Run, evaluation string) error {
	isOfIt := func(run Run) bool {
		m := run.Manifest
		return m.Evaluation == evaluation || m.LabelSet != nil && m.Evaluation == evaluation+"@"+m.LabelSet.Name
	}
	if evaluation == "" || len(runs) == 0 || slices.ContainsFunc(runs, isOfIt) {
		return nil
	}
	return notice.Errorf(notice.NotFound, "run %s is of the evaluation %q, and not of %q", runs[0].Name, runs[0].Manifest.Evaluation, evaluation).
		Advise("leave out %s, or name an arm", notice.Evaluation)
}

// runsPreferring is [App.runsNamed], except that a run's ID or a baseline's own name
// stands for that run whatever its evaluation.
func (a *App) runsPreferring(ctx context.Context, name, evaluation string) ([]Run, error) {
	if baseline.IsName(name) {
		run, err := a.baselineRun(ctx, name, evaluation)
		return []Run{run}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	ofArm, err := st.RunsOf(ctx, name)
	if err != nil {
		return nil, err
	}
	if latest := store.Latest(ofArm); len(latest) > 0 {
		latest = store.OfEvaluation(latest, evaluation)
		if len(latest) == 0 {
			return nil, a.notRunOn(name, evaluation)
		}
		return latest, nil
	}
	if base, steps, ok := cutSteps(name); ok {
		return a.runsBefore(ctx, base, steps, evaluation)
	}
	run, err := st.Run(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, noSuchRun(ctx, st.Store, name)
	}
	return []Run{run}, err
}

// runNamed is [App.runsNamed] for an operation that takes exactly one run.
func (a *App) runNamed(ctx context.Context, name, evaluation string) (Run, error) {
	run, err := a.runPreferring(ctx, name, evaluation)
	if err != nil {
		return Run{}, err
	}
	return run, checkEvaluation([]Run{run}, evaluation)
}

// runPreferring is [App.runsPreferring] for an operation that takes exactly one run.
func (a *App) runPreferring(ctx context.Context, name, evaluation string) (Run, error) {
	runs, err := a.runsPreferring(ctx, name, evaluation)
	if err != nil {
		return Run{}, err
	}
	if len(runs) > 1 {
		return Run{}, notice.Errorf(notice.Ambiguous, "%q has runs of several evaluations, such as %q and %q", name, runs[0].Manifest.Evaluation, runs[1].Manifest.Evaluation).
			Advise("choose one with %s", notice.Evaluation)
	}
	return runs[0], nil
}

// baselineRun returns the run that a baseline was promoted from.
func (a *App) baselineRun(ctx context.Context, name, evaluation string) (Run, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return Run{}, err
	}
	b, err := baseline.Find(p.Dir, name, evaluation, "")
	if err != nil {
		return Run{}, err
	}
	run, err := st.Run(ctx, b.Run)
	if errors.Is(err, store.ErrNotFound) {
		return Run{}, notice.Errorf(notice.NotFound, "this store does not have run %s, which baseline %s was promoted from", b.Run, b.Name).
			Advise("its file holds enough for %s", notice.Compare.On(name, "ARM"))
	}
	return run, err
}

// errNoSuchRun is in the error for a name that is no arm's, run's or baseline's.
var errNoSuchRun = errors.New("not found")

func noSuchRun(ctx context.Context, st *store.Store, name string) error {
	runs, err := st.Runs(ctx)
	if err != nil {
		return err
	}
	var arms []string
	for _, run := range store.Latest(runs) {
		arms = append(arms, run.Manifest.Arm)
	}
	return notice.Errorf(notice.NotFound, "a run of %q was %w%s", name, errNoSuchRun, yamlfile.Nearest(name, arms)).
		Advise("%s makes runs, and %s lists them", notice.Eval, notice.Runs)
}

func (a *App) notRunOn(arm, evaluation string) error {
	p, err := a.Project()
	if err != nil {
		return err
	}
	missing := notice.Errorf(notice.NotFound, "a run of %q on %q was not found", arm, evaluation)
	if names := p.Evaluations.Names(); !slices.Contains(names, evaluation) {
		return missing.Advise("the project has no such evaluation%s", yamlfile.Choices(evaluation, names))
	}
	return missing.Advise("make one with %s", notice.Eval.With(notice.Arm, arm))
}

// chooseOne refuses several runs where an operation takes one. The action is how to
// ask for it, without a run.
func chooseOne(runs []Run, action notice.Action) error {
	first := runs[0].Manifest
	action.Subject = []string{first.Arm}
	if slices.ContainsFunc(runs[1:], func(run Run) bool { return run.Manifest.Arm == first.Arm }) {
		action = action.With(notice.Evaluation, first.Evaluation)
	}
	return notice.Errorf(notice.Ambiguous, "there are %d runs to choose from", len(runs)).Advise("name one, as in %s", action)
}
