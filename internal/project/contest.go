package project

import "cmp"

// Contest is what a round weighed and by which of its goal's rules, as its closing found them.
type Contest struct {
	Runs     []string        `json:"runs" jsonschema:"The runs that stood for its arms, retired or not."`
	Success  SuccessCriteria `json:"success_criteria" jsonschema:"The goal's success_criteria on that day."`
	Formats  []string        `json:"formats,omitempty" jsonschema:"The formats that it accepted."`
	Measures []string        `json:"measures,omitempty" jsonschema:"The other measures that it showed."`
	Axes     Named[Axis]     `json:"axes,omitempty" jsonschema:"Its axes, with their limits."`
	Strategy Strategy        `json:"strategy" typed:"word" jsonschema:"Its strategy."`
	TieBreak []string        `json:"tie_break" jsonschema:"Its tie_break."`
}

// ContestOf records a goal's present rules, with the names of some runs.
func ContestOf(goal *Goal, runs []string) *Contest {
	return &Contest{
		Runs: runs, Success: goal.Success, Formats: goal.OutputContract.Formats, Measures: goal.Measures,
		Axes: goal.Axes, Strategy: goal.Strategy, TieBreak: goal.TieBreak,
	}
}

// applyTo returns a copy of a goal with the contest's rules.
func (c *Contest) applyTo(goal Goal) *Goal {
	goal.Success, goal.OutputContract.Formats, goal.Measures = c.Success, c.Formats, c.Measures
	goal.Axes, goal.Strategy, goal.TieBreak = c.Axes, cmp.Or(c.Strategy, Balanced), c.TieBreak
	return &goal
}

// Pinned returns the contest of a round that is closed. It is nil for an open round, and for
// one whose closing recorded none.
func (r *Round) Pinned() *Contest {
	if r.IsOpen() {
		return nil
	}
	return r.Contest
}

// Rules returns the goal with the rules that hold for the round: those of the day on
// which it closed, if they were recorded, and else the present ones.
func (r *Round) Rules(goal *Goal) *Goal {
	if contest := r.Pinned(); contest != nil {
		return contest.applyTo(*goal)
	}
	return goal
}
