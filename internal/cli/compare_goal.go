package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

// armDefaults completes the names that a command was given, within a goal or a round.
type armDefaults func(ctx context.Context, c *armChoice, scope *goal.Scope, names []string) ([]string, error)

// addGoalFlags lets a comparing command take its arms and measure from a goal or a round.
func (c *armChoice) addGoalFlags(defaults armDefaults) {
	c.defaults = defaults
	c.within.addGoalFlag(c.cmd, "take this goal's arms and measure")
	c.cmd.Flags().StringVar(&c.within.round, "round", "", "take this round's arms in play")
}

// everyArm is the default of the commands that rank.
func everyArm(_ context.Context, c *armChoice, scope *goal.Scope, names []string) ([]string, error) {
	if !c.goal.Ranks() && len(c.measures) == 0 {
		return nil, fmt.Errorf("goal %s is a guard, which ranks nothing: assay goals --goal %[1]s tests each arm against the baseline", c.goal.ID)
	}
	if len(names) > 0 {
		return names, nil
	}
	for _, note := range scope.Notes {
		c.cmd.PrintErrln(view.Clean(note))
	}
	if len(scope.Tables) == 0 {
		return nil, errors.New("no arm is left to compare: name some to compare them anyway")
	}
	return compare.Names(scope.Tables), nil
}

// leaderLast sets the arm named, or else all the others, against the leader.
func leaderLast(ctx context.Context, _ *armChoice, scope *goal.Scope, names []string) ([]string, error) {
	if len(names) > 1 {
		return names, nil
	}
	leader, err := scope.Leader(ctx)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = compare.Names(scope.Tables)
	}
	last := leader.Run.Manifest.Arm
	return append(slices.DeleteFunc(names, func(name string) bool { return name == last }), last), nil
}

// leaderAndStart makes the arm named, or else the leader, A and the starting baseline B.
func leaderAndStart(ctx context.Context, c *armChoice, scope *goal.Scope, names []string) ([]string, error) {
	if len(names) > 1 {
		return names, nil
	}
	if scope.Start == nil {
		return nil, errors.New("there was no baseline to start from: name two arms")
	}
	if len(names) == 0 {
		leader, err := scope.Leader(ctx)
		if err != nil {
			return nil, err
		}
		names = []string{leader.Run.Manifest.Arm}
	}
	c.incumbentIsB = true
	return append(names, baseline.Word+":"+scope.Start.Name), nil
}

// narrow applies --goal and --round. Without them the scope is nil, and the names are as given.
func (a *program) narrow(ctx context.Context, c *armChoice, names []string) (*goal.Scope, []string, error) {
	if c.within == (goalChoice{}) {
		return nil, names, nil
	}
	d, err := a.desk(c.cmd)
	if err != nil {
		return nil, nil, err
	}
	var round *project.Round
	if c.goal, round, err = c.within.find(a.loaded); err != nil {
		return nil, nil, err
	}
	scope, err := d.Scope(ctx, c.goal, round, c.evaluation)
	if err == nil {
		names, err = c.defaults(ctx, c, scope, names)
	}
	return scope, names, err
}

// followGoal gives the tables the directions of the goal that they compete for,
// and makes its measure the default.
func (c *armChoice) followGoal(p *project.Project, tables []*results.Table) {
	runs := make([]store.Run, len(tables))
	for i, t := range tables {
		runs[i] = t.Run
	}
	if c.goal = cmp.Or(c.goal, goal.SharedGoal(p, runs...)); c.goal == nil {
		return
	}
	copy(tables, goal.Directed(c.goal, tables))
	if slices.ContainsFunc(tables, func(t *results.Table) bool { return compare.Measures(t, c.goal.Success.Measure) }) {
		c.usual = goal.MeasureOf(c.goal)
	}
}
