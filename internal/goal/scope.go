package goal

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Scope is the arms of a goal or of a round, for the commands that compare.
type Scope struct {
	// Tables are those that the goal or the round ranks, in the project's order.
	Tables []*results.Table
	// Notes name the arms that were left out, and why.
	Notes []string
	// Start is the baseline that the round started from, or else the goal's. It may be nil.
	Start *baseline.Baseline

	evaluator *Evaluator
	goal      *project.Goal
	scored    scoredRuns
}

// Scope returns the arms in play in a round or, if that is nil, those of the goal.
// They are the ones scored against what most are, unless an evaluation is named. With a
// round, the goal is the one that [project.Round.Rules] returns.
func (ev *Evaluator) Scope(ctx context.Context, goal *project.Goal, round *project.Round, evaluation string) (*Scope, error) {
	if round != nil {
		ev = ev.asOf(round)
	}
	var (
		runs    []store.Run
		retired map[string]*project.Retirement
		s       = &Scope{evaluator: ev, goal: goal}
	)
	if round != nil {
		runs, s.Start = ev.runsIn(round), ev.startOf(round)
	} else {
		for _, dataset := range goal.DatasetNames() {
			runs = append(runs, ev.runsFor(goal, dataset)...)
		}
		retired = ev.retirements(goal)
	}
	runs = slices.DeleteFunc(runs, func(run store.Run) bool { return evaluation != "" && run.Manifest.Evaluation != evaluation })
	scorings, _, err := ev.byScoring(ctx, goal, runs)
	if err != nil {
		return nil, err
	}
	if len(scorings) == 0 {
		return nil, notice.Errorf(notice.NotFound, "no arm here has been measured on %s yet", goal.Success.Measure).Advise("%s does that", notice.Eval)
	}
	s.scored = largest(scorings)
	if round == nil {
		s.Start = ev.baselineOf(goal.ID, s.scored.tables[0].Run.Manifest.Dataset)
	}
	for _, run := range runs {
		note := run.Manifest.Arm + " is left out: it was not scored against " + s.scored.Name + "."
		if s.scored.tableOf(run.Manifest.Arm) == nil && !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
	}
	for _, t := range s.scored.tables {
		switch e := ev.candidateOf(goal, t); {
		case retired[e.Arm] != nil:
		case len(e.Flags) > 0:
			s.Notes = append(s.Notes, fmt.Sprintf("%s is left out: it %s.", e.Arm, e.Flags[0].Why))
		default:
			s.Tables = append(s.Tables, t)
		}
	}
	return s, nil
}

// Table returns the table of an arm in play, flagged or not, or nil. A nil
// scope has none.
func (s *Scope) Table(arm string) *results.Table {
	if s == nil {
		return nil
	}
	return s.scored.tableOf(arm)
}

// Leader returns the table of the eligible arm with the best mean.
func (s *Scope) Leader(ctx context.Context) (*results.Table, error) {
	if len(s.Tables) > 0 {
		group, err := s.evaluator.rankGroup(ctx, s.goal, scoredRuns{s.scored.Scoring, s.Tables}, nil, nil)
		if err != nil {
			return nil, err
		}
		if group.Leader != "" {
			return s.Table(group.Leader), nil
		}
	}
	return nil, notice.Errorf(notice.NotFound, "no arm leads here: name the arms to compare")
}

// SharedGoal returns the goal that some runs compete for. It is nil unless all
// that have a goal have the same.
func SharedGoal(p *project.Project, runs ...store.Run) *project.Goal {
	var names []string
	for _, run := range runs {
		names = append(names, GoalOf(p, run))
	}
	return onlyGoal(p, names)
}

// GoalOfArms is [SharedGoal] for arms that need not have run.
func GoalOfArms(p *project.Project, arms ...string) *project.Goal {
	var names []string
	for _, name := range arms {
		arm, _ := p.Arms.Get(name)
		names = append(names, arm.Goal)
	}
	return onlyGoal(p, names)
}

func onlyGoal(p *project.Project, names []string) *project.Goal {
	names = slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" })
	if len(names) != 1 {
		return nil
	}
	goal, _ := p.Goals.Get(names[0])
	return goal
}

// Directed returns tables whose metrics are better in the directions that a goal
// gives them. The goal may be nil, and the tables given are not changed.
func Directed(goal *project.Goal, tables []*results.Table) []*results.Table {
	if goal == nil {
		return tables
	}
	turned := make([]*results.Table, len(tables))
	for i, t := range tables {
		turned[i] = direct(goal, t)
	}
	return turned
}

func direct(goal *project.Goal, t *results.Table) *results.Table {
	directed := *t
	directed.Metrics = slices.Clone(t.Metrics)
	for i, metric := range t.Metrics {
		axis, _ := goal.Axes.Get(metric.Name)
		better := compare.Direction(axis.Direction)
		if m := MeasureOf(goal); m.Name == metric.Name {
			better = m.Better
		}
		if better != "" {
			turned := *metric
			turned.LowerIsBetter, directed.Metrics[i] = better == compare.Lower, &turned
		}
	}
	return &directed
}
