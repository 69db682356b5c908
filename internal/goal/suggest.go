package goal

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

// suggestions lists an open round's next moves. They can be run in their order,
// since closing comes last.
func (d *Evaluator) suggestions(ctx context.Context, goal *project.Goal, round *project.Round, e *RoundEvidence) (moves []Suggestion) {
	if made := d.halfClosed(round); made != nil {
		return []Suggestion{finishClosing(round, made)}
	}
	runnable := slices.DeleteFunc(slices.Clone(e.Unrun), func(name string) bool {
		arm, known := d.project.Arms.Get(name)
		return !known || !d.runsOn(arm, round.Dataset)
	})
	if len(runnable) > 0 {
		moves = append(moves, suggest(Evaluate, "No results yet for "+someOf(runnable)+".", withArms([]string{"eval"}, runnable)...))
	}
	if len(e.Unmeasured) > 0 {
		why := fmt.Sprintf("%s is not measured for %s.", goal.Success.Measure, someOf(e.Unmeasured))
		moves = append(moves, suggest(Evaluate, why, withArms([]string{"judge"}, e.Unmeasured)...))
	}
	if e.Group == nil {
		return moves
	}
	moves = append(moves, d.thinning(goal, round, e.Group)...)
	stalled := e.Previous != nil && e.Previous.Result != nil && e.Previous.Result.Verdict != stats.Better
	if stalled {
		moves = append(moves, changeCourse(goal, round, e))
	}
	return append(moves, d.closing(ctx, goal, round, e.Group, stalled)...)
}

func in(round *project.Round, command string, args ...string) []string {
	return append([]string{command, "--goal", round.Goal, "--round", round.ID}, args...)
}

// thinning suggests dropping the arms that lost, and more items for those that
// may not have. A contender is worth keeping even if it is a little worse.
func (d *Evaluator) thinning(goal *project.Goal, round *project.Round, g *Group) (moves []Suggestion) {
	var level []string
	authors := d.silverAuthors(round.Dataset)
	for _, e := range g.Arms {
		switch pair := e.AgainstLeader; {
		case pair == nil || pair.Identical:
		case pair.Verdict == stats.Inconclusive, e.Corrected != nil && e.Corrected.Verdict != pair.Verdict:
			level = append(level, e.Arm)
		case pair.Verdict == stats.Worse && !e.Contender && !slices.Contains(authors, e.Arm) && !g.Recommended.awaits(e):
			reason := fmt.Sprintf("worse than %s on %s", g.Leader, goal.Success.Measure)
			moves = append(moves, suggest(Retire, fmt.Sprintf("%s is shown to be %s.", e.Arm, reason), in(round, "round-retire", "--arm", e.Arm, "--reason", reason)...))
		}
	}
	if len(level) > 0 {
		why := fmt.Sprintf("These cases cannot tell %s from %s. See how many more would.", someOf(level), g.Leader)
		moves = append(moves, suggest(MoreItems, why, in(round, "rank-stability")...))
	}
	return moves
}

// awaits reports whether an arm is cheaper and seems to be within the margin, so
// that more cases may yet make it the choice.
func (r *Recommendation) awaits(e Candidate) bool {
	return slices.ContainsFunc(r.Unsettled, func(u Unsettled) bool { return u.Arm == e.Arm }) && math.Abs(e.NoWorse.Difference.Point) < e.NoWorse.Margin
}

func changeCourse(goal *project.Goal, round *project.Round, e *RoundEvidence) Suggestion {
	leader := e.Group.Candidate(e.Group.Leader)
	if leader.Run == e.Previous.Run {
		why := fmt.Sprintf("No new arm beats %s, the best of %s. Try another kind of change, starting from the cases that it fails.", leader.Arm, round.From)
		return suggest(ChangeCourse, why, "show", leader.Run)
	}
	why := fmt.Sprintf("%s is not shown to beat %s, the best of %s. Try another kind of change, starting from where they differ.", leader.Arm, e.Previous.Arm, round.From)
	return suggest(ChangeCourse, why, "inspect", e.Previous.Run, leader.Run, "--measure", goal.Success.Measure)
}

func (d *Evaluator) closing(ctx context.Context, goal *project.Goal, round *project.Round, g *Group, stalled bool) []Suggestion {
	closeWith := func(why, conclusion string, args ...string) Suggestion {
		return suggest(Close, why, append(in(round, "round-close", "--conclusion", conclusion), args...)...)
	}
	if g.Recommended == nil {
		return []Suggestion{closeWith("Close the round. No arm is recommended.", "no arm was recommended")}
	}
	chosen, conclusion := g.Candidate(g.Recommended.Arm), verdictOn(goal, g)
	if stalled {
		conclusion += ", with no gain shown on " + round.From
	}
	if chosen.Baseline || !worthPromoting(g) {
		return []Suggestion{closeWith("Close the round and keep the baseline.", conclusion)}
	}
	run, gate := d.toPromote(ctx, goal, g)
	if gate != nil {
		return []Suggestion{*gate, closeWith("Or close the round and promote nothing.", conclusion)}
	}
	return []Suggestion{closeWith("Close the round and make "+chosen.Arm+" the baseline.", conclusion, "--promote", run.Name)}
}

func someOf(names []string) string { return prose.Some(names, 4) }
