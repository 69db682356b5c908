package app

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// side is what one name in a comparison stands for.
type side struct {
	name string
	// run has no Row if it is only in a baseline's file.
	run Run
	// baseline is set if the name is a baseline's.
	baseline *baseline.Baseline
}

// sides is a [Comparing] with its names resolved.
type sides struct {
	all     []side
	request Comparing
	store   *results.Store
	filter  results.Filter
	// goal is the one that was asked for or that the arms share. It may be nil.
	goal *project.Goal
	// scope is nil unless a goal or a round was asked for.
	scope *goal.Scope
	// runsOfScope are all that were read to find the arms of the scope.
	runsOfScope []Run
	notices     []notice.Notice
}

// resolveSides finds the runs that a request names, or else each arm's latest. Within a
// goal or a round, complete supplies the names that the request leaves out.
func (a *App) resolveSides(ctx context.Context, request Comparing, complete completion) (*sides, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	s := &sides{request: request, store: st}
	if s.filter, err = request.filter(); err != nil {
		return nil, err
	}
	names := slices.Clone(request.Names)
	switch {
	case request.Goal != "" || request.Round != "":
		if err := s.enterScope(ctx, p); err != nil {
			return nil, err
		}
		names, err = complete(ctx, s, names)
	case len(names) == 0:
		names, err = a.armsThatRan(ctx, request.Evaluation)
	}
	if err != nil {
		return nil, err
	}
	if s.all, err = a.sidesNamed(ctx, names, request.Evaluation, s.scope); err != nil {
		return nil, err
	}
	s.goal = cmp.Or(s.goal, goal.SharedGoal(p, s.runs()...))
	return s, nil
}

func (s *sides) enterScope(ctx context.Context, p *project.Project) error {
	g, round, err := goalNamed(p, s.request.Goal, s.request.Round)
	if err != nil {
		return err
	}
	evaluator, err := goal.Open(ctx, p, s.store, s.request.Purpose)
	if err != nil {
		return err
	}
	if round != nil {
		g = round.Rules(g)
	}
	s.goal = g
	s.scope, err = evaluator.Scope(ctx, g, round, s.request.Evaluation)
	s.runsOfScope = evaluator.RunsRead()
	return err
}

func (a *App) armsThatRan(ctx context.Context, evaluation string) (names []string, _ error) {
	runs, err := a.latestRuns(ctx, evaluation)
	for _, run := range runs {
		if !slices.Contains(names, run.Manifest.Arm) {
			names = append(names, run.Manifest.Arm)
		}
	}
	return names, err
}

// sidesNamed resolves each name. An arm of the scope, which may be nil, stands for
// the run that the scope ranks. A baseline is that of the first other run's evaluation and goal.
func (a *App) sidesNamed(ctx context.Context, names []string, evaluation string, scope *goal.Scope) ([]side, error) {
	all := make([]side, len(names))
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, notice.Errorf(notice.InvalidRequest, "%s is named twice", name).
				Advise("for two runs of one arm give their IDs, which %s lists", notice.Runs)
		}
		all[i].name = name
	}
	var like evidence.Manifest
	for i, name := range names {
		if baseline.IsName(name) {
			continue
		}
		var err error
		if t := scope.Table(name); t != nil {
			all[i].run = t.Run
		} else if all[i].run, err = a.runPreferring(ctx, name, evaluation); err != nil {
			return nil, err
		}
		if like.Arm == "" {
			like = all[i].run.Manifest
		}
	}
	for i, name := range names {
		if !baseline.IsName(name) {
			continue
		}
		var err error
		all[i].baseline, all[i].run, err = a.baselineNamed(ctx, name, cmp.Or(evaluation, like.Evaluation), like.Goal)
		if err != nil {
			return nil, err
		}
	}
	runs := make([]Run, len(all))
	for i, s := range all {
		runs[i] = s.run
	}
	return all, checkEvaluation(runs, evaluation)
}

// baselineNamed returns a baseline and its run, as [App.promotedRun] does.
func (a *App) baselineNamed(ctx context.Context, name, evaluation, goal string) (*baseline.Baseline, Run, error) {
	p, err := a.Project()
	if err != nil {
		return nil, Run{}, err
	}
	b, err := baseline.Find(p.Dir, name, evaluation, goal)
	if err != nil {
		return nil, Run{}, err
	}
	run, err := a.promotedRun(ctx, b)
	return b, run, err
}

// promotedRun returns the run that a baseline was promoted from. If the store does not
// have it, the run is as the baseline's file describes it, and has no Row.
func (a *App) promotedRun(ctx context.Context, b *baseline.Baseline) (Run, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return Run{}, err
	}
	run, err := st.Run(ctx, b.Run)
	if errors.Is(err, store.ErrNotFound) {
		return Run{Name: b.Run, Manifest: b.Manifest, Created: b.Created}, nil
	}
	return run, err
}

func (s *sides) runs() (runs []Run) {
	for _, each := range s.all {
		runs = append(runs, each.run)
	}
	return runs
}

// options returns what every kind of comparison takes from the request.
func (s *sides) options() compare.Options {
	options := compare.Options{Detect: s.request.Detect, AsJudged: s.request.AsJudged}
	for _, each := range s.all {
		options.Names = append(options.Names, each.name)
	}
	return options
}

// load reads the sides' tables, with the directions that their goal gives to metrics.
func (s *sides) load(ctx context.Context) ([]*results.Table, error) {
	tables := make([]*results.Table, len(s.all))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, each := range s.all {
		group.Go(func() (err error) {
			tables[i], err = s.table(ctx, each)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return goal.Directed(s.goal, tables), nil
}

func (s *sides) table(ctx context.Context, of side) (*results.Table, error) {
	if t := s.scope.Table(of.name); t != nil {
		return t.Filter(s.filter), nil
	}
	// A baseline's stored run has what its file lacks: the text.
	if of.run.Row != 0 {
		return s.store.Load(ctx, of.run, s.filter, s.request.Purpose)
	}
	snapshot, err := of.baseline.Load()
	if err != nil {
		return nil, err
	}
	if err := sampling.AddLaterLabels(ctx, s.store.Store, snapshot.Table); err != nil {
		return nil, err
	}
	return snapshot.Filter(s.filter), nil
}

// measure gives a measure the direction that was asked for, or else the goal's. An
// empty name stands for the goal's measure, if a table has it.
func (s *sides) measure(name string, tables []*results.Table) compare.Measure {
	var usual compare.Measure
	if s.goal != nil && slices.ContainsFunc(tables, func(t *results.Table) bool { return compare.Measures(t, s.goal.Success.Measure) }) {
		usual = goal.MeasureOf(s.goal)
	}
	name = cmp.Or(name, usual.Name)
	if name == usual.Name && s.request.Better == "" {
		return usual
	}
	return compare.Measure{Name: name, Better: s.request.direction()}
}

// keepFor returns what compute makes of the sides' tables, from the cache if it is
// there. Variant is whatever compute depends on besides the sides and their request.
func keepFor[T any](ctx context.Context, s *sides, variant any, compute func(context.Context, []*results.Table) (T, error)) (T, error) {
	loaded := false
	loadAndCompute := func(ctx context.Context) (value T, _ error) {
		loaded = true
		tables, err := s.load(ctx)
		if err != nil {
			return value, err
		}
		value, err = compute(ctx, tables)
		return value, s.adviseOnMismatch(err)
	}
	// The cache cannot tell when a scope's tables were read, or when a baseline's file changes.
	if s.scope != nil || slices.ContainsFunc(s.all, func(each side) bool { return each.run.Row == 0 }) {
		return loadAndCompute(ctx)
	}
	key := evidence.Hash("sides", []any{variant, s.request, s.options().Names, s.goal})
	value, err := results.Keep(ctx, s.store, key.String(), s.runs(), loadAndCompute)
	if err == nil && !loaded {
		_, err = s.load(ctx) // to log the read of the test split
	}
	return value, err
}

// adviseOnMismatch adds to a mismatch the action that judges the runs alike.
func (s *sides) adviseOnMismatch(err error) error {
	if notice.CodeOf(err) != notice.Mismatch {
		return err
	}
	const lead = "Judge them alike, which does not call the application:\n  %s\n"
	judge, after, args := notice.Judge.On(), "Then run this command again.", []any(nil)
	for _, each := range s.all {
		name := each.name
		switch {
		case each.baseline != nil && each.run.Row == 0:
			return notice.Wrap(err).Advise("The baseline's answers are not in this store, so they cannot be judged again here. "+
				"Undo the change to the judge or criterion. Or make it alone, on the baseline's version of the application, "+
				"then run %s and %s, and commit the new baseline.", notice.Eval, notice.RunPromote)
		case each.baseline != nil:
			name, after, args = each.run.Name, "Then promote the baseline's new run with %s.", []any{notice.RunPromote}
		case name != each.run.Manifest.Arm && !stepsBack.MatchString(name):
			after, args = "That makes new runs: compare those.", nil
		}
		judge = judge.With(notice.Arm, name)
	}
	judge = judge.With(notice.Evaluation, s.request.Evaluation)
	return notice.Wrap(err).Advise(lead+after, append([]any{judge}, args...)...)
}

// compared describes the sides for a result.
func (a *App) compared(ctx context.Context, s *sides) Compared {
	c := Compared{Notices: s.notices, Runs: s.runs(), Scope: s.request.scope(s.goal, s.filter.Split)}
	ofArms := slices.Clone(s.runsOfScope)
	for _, each := range s.all {
		if each.baseline == nil {
			ofArms = append(ofArms, each.run)
		}
		handle := each.run.Name
		if each.baseline != nil {
			handle = baseline.Word + ":" + each.baseline.Name
		}
		c.Handles = append(c.Handles, handle)
	}
	c.Freshness = a.freshness(ctx, ofArms...)
	return c
}
