package goal

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Suggestion is a next step, whose action needs nothing filled in.
type Suggestion struct {
	Kind SuggestionKind `json:"kind"`
	Why  string         `json:"why"`
	// Command is left for a front end that spells Action as one.
	Command string        `json:"command"`
	Action  notice.Action `json:"action"`
}

// SuggestionKind says what a suggestion is for.
type SuggestionKind string

// The kinds of suggestion.
const (
	Evaluate     SuggestionKind = "evaluate"
	Retire       SuggestionKind = "retire"
	MoreItems    SuggestionKind = "more_items"
	ChangeCourse SuggestionKind = "change_course"
	Gate         SuggestionKind = "gate"
	Promote      SuggestionKind = "promote"
	Close        SuggestionKind = "close"
	Review       SuggestionKind = "review"
)

func suggest(kind SuggestionKind, why string, action notice.Action) Suggestion {
	return Suggestion{Kind: kind, Why: why, Action: action}
}

// suggestions lists an open round's next steps. They can be run in their order,
// since closing comes last.
func (ev *Evaluator) suggestions(ctx context.Context, goal *project.Goal, round *project.Round, e *RoundEvidence) (steps []Suggestion) {
	if made := ev.HalfClosed(round); made != nil {
		return []Suggestion{finishClosing(round, made)}
	}
	runnable := slices.DeleteFunc(slices.Clone(e.Unrun), func(name string) bool {
		arm, known := ev.project.Arms.Get(name)
		return !known || !ev.runsOn(arm, round.Dataset)
	})
	if len(runnable) > 0 {
		steps = append(steps, suggest(Evaluate, "No results yet for "+someOf(runnable)+".", notice.Eval.With(notice.Arm, runnable...)))
	}
	if len(e.Unmeasured) > 0 {
		why := fmt.Sprintf("%s is not measured for %s.", goal.Success.Measure, someOf(e.Unmeasured))
		steps = append(steps, suggest(Evaluate, why, notice.Judge.With(notice.Arm, e.Unmeasured...)))
	}
	if e.Group == nil {
		return steps
	}
	steps = append(steps, ev.suggestForRunnersUp(goal, round, e.Group)...)
	stalled := e.Previous != nil && e.Previous.Result != nil && e.Previous.Result.Verdict != stats.Better
	if stalled {
		steps = append(steps, changeCourse(goal, round, e))
	}
	return append(steps, ev.suggestClosing(ctx, goal, round, e.Group, stalled)...)
}

func onRound(operation notice.Operation, round *project.Round) notice.Action {
	return operation.With(notice.Goal, round.Goal).With(notice.Round, round.ID)
}

func closeAction(round *project.Round, conclusion string) notice.Action {
	return onRound(notice.RoundClose, round).With(notice.Conclusion, conclusion)
}

// suggestForRunnersUp suggests dropping the arms that lost, and more items for those that
// may not have. A contender is worth keeping even if it is a little worse.
func (ev *Evaluator) suggestForRunnersUp(goal *project.Goal, round *project.Round, g *Group) (steps []Suggestion) {
	var level []string
	authors := ev.silverAuthors(round.Dataset)
	for _, e := range g.Arms {
		switch pair := e.AgainstLeader; {
		case pair == nil || pair.Identical:
		case pair.Verdict == stats.Inconclusive, e.Corrected != nil && e.Corrected.Verdict != pair.Verdict:
			level = append(level, e.Arm)
		case pair.Verdict == stats.Worse && !e.Contender && !slices.Contains(authors, e.Arm) && !g.Recommended.awaits(e):
			reason := fmt.Sprintf("worse than %s on %s", g.Leader, goal.Success.Measure)
			retire := onRound(notice.RoundRetire, round).With(notice.Arm, e.Arm).With(notice.Reason, reason)
			steps = append(steps, suggest(Retire, fmt.Sprintf("%s is shown to be %s.", e.Arm, reason), retire))
		}
	}
	if len(level) > 0 {
		why := fmt.Sprintf("These cases cannot tell %s from %s. See how many more would.", someOf(level), g.Leader)
		steps = append(steps, suggest(MoreItems, why, onRound(notice.RankStability, round)))
	}
	return steps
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
		return suggest(ChangeCourse, why, notice.Show.On(leader.Run))
	}
	why := fmt.Sprintf("%s is not shown to beat %s, the best of %s. Try another kind of change, starting from where they differ.", leader.Arm, e.Previous.Arm, round.From)
	return suggest(ChangeCourse, why, notice.Inspect.On(e.Previous.Run, leader.Run).With(notice.Measure, goal.Success.Measure))
}

func (ev *Evaluator) suggestClosing(ctx context.Context, goal *project.Goal, round *project.Round, g *Group, stalled bool) []Suggestion {
	if g.Recommended == nil {
		return []Suggestion{suggest(Close, "Close the round. No arm is recommended.", closeAction(round, "no arm was recommended"))}
	}
	chosen, conclusion := g.Candidate(g.Recommended.Arm), verdictOn(goal, g)
	if stalled {
		conclusion += ", with no gain shown on " + round.From
	}
	if chosen.Baseline || !worthPromoting(g) {
		return []Suggestion{suggest(Close, "Close the round and keep the baseline.", closeAction(round, conclusion))}
	}
	run, gate := ev.toPromote(ctx, goal, g)
	if gate != nil {
		return []Suggestion{*gate, suggest(Close, "Or close the round and promote nothing.", closeAction(round, conclusion))}
	}
	promote := closeAction(round, conclusion).With(notice.Promote, run.Name)
	return []Suggestion{suggest(Close, "Close the round and make "+chosen.Arm+" the baseline.", promote)}
}

func someOf(names []string) string { return prose.Some(names, 4) }
