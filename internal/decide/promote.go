package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/release"
	"github.com/assay-eval/assay/internal/store"
)

// Promote makes a run the baseline of a goal: the one given, or else its own if it has one.
func (d *Desk) Promote(ctx context.Context, run store.Run, p baseline.Promotion) (*baseline.Baseline, error) {
	draft, err := d.draft(ctx, run, p)
	if err != nil {
		return nil, err
	}
	return draft.Baseline, draft.Save()
}

// draft makes every check of a promotion, and writes nothing.
func (d *Desk) draft(ctx context.Context, run store.Run, p baseline.Promotion) (*baseline.Draft, error) {
	p.Goal, p.Format = cmp.Or(p.Goal, GoalOf(d.project, run)), d.formatOf(run)
	draft, err := baseline.Prepare(ctx, d.project.Dir, d.store, run, p)
	if err != nil || p.Goal == "" {
		return draft, err
	}
	goal, err := d.project.Goal(p.Goal)
	if err != nil {
		return nil, err
	}
	if on := run.Manifest.Dataset; len(goal.Datasets) > 0 && !slices.Contains(goal.DatasetNames(), on) {
		return nil, fmt.Errorf("run %s is on the dataset %s, and goal %s is measured on %s", run.Name, on, goal.ID, someOf(goal.DatasetNames()))
	}
	if err := goal.CheckFormat(p.Format); err != nil {
		return nil, err
	}
	return draft, d.accepted(ctx, goal, run)
}

// accepted is nil if the goal links no contract, or the contract accepted the run.
func (d *Desk) accepted(ctx context.Context, goal *project.Goal, run store.Run) error {
	if goal.Contract == "" {
		return nil
	}
	return release.Accepted(ctx, release.Place{Project: d.project, Store: d.store}, goal.Contract, run)
}

// gateFirst returns the gate that stands between an arm and its promotion, or nil.
func (d *Desk) gateFirst(ctx context.Context, goal *project.Goal, e *Entrant) *Suggestion {
	if d.accepted(ctx, goal, e.table.Run) == nil {
		return nil
	}
	return new(suggest(Gate, "Promoting "+e.Arm+" needs an Accept from the goal's contract.", "gate", goal.Contract, "--arm", e.Run))
}
