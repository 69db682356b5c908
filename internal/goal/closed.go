package goal

import (
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// contestOf records what an open round now weighs, for its closing.
func (ev *Evaluator) contestOf(round *project.Round) (*project.Contest, error) {
	goal, err := ev.project.Goal(round.Goal)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, run := range ev.runsOfArms(round, ev.members(round)) {
		names = append(names, run.Name)
	}
	return project.ContestOf(goal, names), nil
}

// asOf returns an evaluator that knows no run or baseline from after a round was
// closed. What it reads is history, and is left out of ev's RunsRead. An open round has ev itself.
func (ev *Evaluator) asOf(round *project.Round) *Evaluator {
	if round.IsOpen() {
		return ev
	}
	then := *ev
	then.read, then.past = nil, round
	then.baselines = slices.DeleteFunc(slices.Clone(ev.baselines), func(b *baseline.Baseline) bool {
		return b.Goal == round.Goal && b.Name != round.Baseline && b.Name != round.Promoted && b.Round != round.ID
	})
	then.runs = slices.DeleteFunc(slices.Clone(ev.runs), func(run store.Run) bool {
		return !madeIn(run, round) && !isPinned(run, round) && !existedAtClose(run.Created, round)
	})
	return &then
}

func isPinned(run store.Run, round *project.Round) bool {
	return round.Pinned() != nil && slices.Contains(round.Pinned().Runs, run.Name)
}

// existedAtClose goes by the day, in UTC, which is all that a round records.
func existedAtClose(made time.Time, round *project.Round) bool {
	return round.Closed == "" || made.UTC().Format(time.DateOnly) <= round.Closed
}

// lostRuns names the runs of a closed round that the store does not have.
func (ev *Evaluator) lostRuns(round *project.Round) []string {
	contest := round.Pinned()
	if contest == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(contest.Runs), func(name string) bool {
		return slices.ContainsFunc(ev.runs, func(run store.Run) bool { return run.Name == name })
	})
}

// withRetired adds to the runs that a closed round ranks those of its retired arms that were scored alike.
func (ev *Evaluator) withRetired(ctx context.Context, goal *project.Goal, round *project.Round, ranked scoredRuns) (scoredRuns, error) {
	retired := slices.DeleteFunc(ev.members(round), func(arm string) bool { return !round.Retires(arm) })
	scorings, _, err := ev.byScoring(ctx, goal, ev.runsOfArms(round, retired))
	if err != nil || len(ranked.tables) == 0 {
		return largest(scorings), err
	}
	for _, scored := range scorings {
		if ranked.takes(scored.tables[0], goal.Success.Measure) {
			ranked.tables = slices.Concat(ranked.tables, scored.tables)
		}
	}
	return ranked, nil
}

func retirementsIn(round *project.Round) map[string]*project.Retirement {
	retired := map[string]*project.Retirement{}
	for i, each := range round.Retired {
		retired[each.Arm] = &round.Retired[i]
	}
	return retired
}
