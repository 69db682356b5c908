package goal

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Promote makes a run the baseline of a goal: the one given, or else its own if it has one.
func (ev *Evaluator) Promote(ctx context.Context, run store.Run, p baseline.Promotion) (*baseline.Baseline, error) {
	draft, err := ev.draft(ctx, run, p)
	if err != nil {
		return nil, err
	}
	return draft.Baseline, draft.Save()
}

// draft makes every check of a promotion, and writes nothing.
func (ev *Evaluator) draft(ctx context.Context, run store.Run, p baseline.Promotion) (*baseline.Draft, error) {
	if ev.narrowed(run) {
		m := run.Manifest
		return nil, notice.Errorf(notice.Incomplete, "run %s of %q covers only the %s split", run.Name, m.Arm, m.Split).
			Advise("evaluate all its cases with %s", notice.Eval.With(notice.Arm, m.Arm))
	}
	if err := ev.refuseOutdated(ctx, run); err != nil {
		return nil, err
	}
	p.Goal, p.Format = cmp.Or(p.Goal, GoalOf(ev.project, run)), ev.formatOf(run)
	draft, err := baseline.Prepare(ctx, ev.project.Dir, ev.store, run, p)
	if err != nil {
		return nil, err
	}
	deployed, err := ev.describeDeployed(ctx, run, nil, p.Goal)
	draft.Deployed = &deployed
	if err != nil || p.Goal == "" {
		return draft, err
	}
	goal, err := ev.project.Goal(p.Goal)
	if err != nil {
		return nil, err
	}
	if on := run.Manifest.Dataset; len(goal.Datasets) > 0 && !slices.Contains(goal.DatasetNames(), on) {
		return nil, notice.Errorf(notice.Mismatch, "run %s is on the dataset %s, and goal %s is measured on %s: promote a run on that, or name another goal", run.Name, on, goal.ID, someOf(goal.DatasetNames()))
	}
	if err := goal.CheckFormat(p.Format); err != nil {
		return nil, err
	}
	return draft, ev.accepted(ctx, goal, run)
}

// refuseOutdated refuses an arm's latest run if the arm or its evaluation has changed since. An earlier
// run is only ever named by its ID or its round, so it is meant as it is.
func (ev *Evaluator) refuseOutdated(ctx context.Context, run store.Run) error {
	outdated, err := runner.CheckLatest(ctx, ev.project, ev.store.Store, run)
	if err != nil || len(outdated) == 0 {
		return err
	}
	arm := run.Manifest.Arm
	refusal := notice.Errorf(notice.OutOfDate, "run %s of %q may be out of date and cannot be promoted: %s.", run.Name, arm, outdated[0].Why())
	if code := outdated[0].Code; code == summary.ArmRemoved || code == summary.ArmUnchecked {
		return refusal.Advise("Put that right, and promote it again")
	}
	return refusal.Advise("Evaluate it again with %s", notice.Eval.With(notice.Arm, arm))
}

// narrowed reports whether a run is of a split that its evaluation does not ask for.
func (ev *Evaluator) narrowed(run store.Run) bool {
	m := run.Manifest
	if m.LabelSet != nil {
		m.Evaluation = strings.TrimSuffix(m.Evaluation, "@"+m.LabelSet.Name)
	}
	evaluation, _ := ev.project.Evaluations.Get(m.Evaluation)
	return m.Split != "" && m.Split != evaluation.Split
}

// accepted is nil if the goal links no contract, or the contract accepted the run.
func (ev *Evaluator) accepted(ctx context.Context, goal *project.Goal, run store.Run) error {
	if goal.Contract == "" {
		return nil
	}
	return contract.Accepted(ctx, contract.Place{Project: ev.project, Store: ev.store}, goal.Contract, run)
}

// toPromote returns the run of a group's recommended arm, and the step that stands
// before its promotion, if any. A contract judges only an arm's usual run.
func (ev *Evaluator) toPromote(ctx context.Context, goal *project.Goal, g *Group) (store.Run, *Suggestion) {
	run := g.Candidate(g.Recommended.Arm).table.Run
	arm, on := run.Manifest.Arm, run.Manifest.Dataset
	evaluate := notice.Eval.With(notice.Arm, arm)
	if goal.Contract != "" && run.Manifest.LabelSet != nil {
		usual := slices.IndexFunc(ev.runs, func(r store.Run) bool {
			return r.Manifest.Arm == arm && r.Manifest.Dataset == on && r.Manifest.LabelSet == nil
		})
		if usual < 0 {
			return run, new(suggest(Evaluate, "The goal's contract needs a run of "+arm+" on the dataset's own references.", evaluate))
		}
		run = ev.runs[usual]
	}
	if ev.narrowed(run) {
		return run, new(suggest(Evaluate, "Promoting "+arm+" needs a run of more than the "+string(run.Manifest.Split)+" split.", evaluate))
	}
	if ev.refuseOutdated(ctx, run) != nil {
		return run, new(suggest(Evaluate, "Promoting "+arm+" needs a run of it as it now stands.", evaluate))
	}
	if ev.accepted(ctx, goal, run) == nil {
		return run, nil
	}
	return run, new(suggest(Gate, "Promoting "+arm+" needs an Accept from the goal's contract.", notice.Gate.On(goal.Contract).With(notice.Arm, run.Name)))
}
