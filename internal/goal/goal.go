package goal

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// GoalReport is a goal with its answer so far.
type GoalReport struct {
	Goal *project.Goal `json:"goal"`
	// Answers has one for each of the goal's datasets.
	Answers []Answer         `json:"answers"`
	Rounds  []*project.Round `json:"rounds,omitempty"`
	// Gate is nil unless the goal links a contract.
	Gate *GateStanding `json:"gate,omitzero"`
}

// Answer is where a goal stands on one dataset.
type Answer struct {
	Dataset string `json:"dataset"`
	Role    string `json:"role,omitempty"`
	// Baseline is nil while nothing is decided.
	Baseline *baseline.Summary `json:"baseline"`
	// Next is the step that decides, or that would change the answer. It may be nil.
	Next *Suggestion `json:"next"`
	// LabelSets are the dataset's, references among them.
	LabelSets []*dataset.AnswerSet `json:"label_sets"`
	// Groups are most trusted first.
	Groups []*Group `json:"groups"`
	// Unmeasured names the arms whose runs lack the goal's measure, and Unrun those with none.
	Unmeasured []string `json:"unmeasured"`
	Unrun      []string `json:"unrun"`
}

// Glance returns the most trusted group with a recommendation, or nil.
func (a *Answer) Glance() *Group {
	if i := slices.IndexFunc(a.Groups, func(g *Group) bool { return g.Recommended != nil }); i >= 0 {
		return a.Groups[i]
	}
	return nil
}

// Goal answers a goal on each of its datasets.
func (ev *Evaluator) Goal(ctx context.Context, goal *project.Goal) (*GoalReport, error) {
	report := &GoalReport{Goal: goal, Rounds: ev.project.RoundsOf(goal.ID)}
	var err error
	if report.Gate, err = ev.gateOf(ctx, goal); err != nil {
		return nil, err
	}
	datasets := slices.Clone(goal.Datasets)
	// A goal that only a gate checks is answered wherever it has a baseline.
	for _, b := range ev.baselines {
		if b.Goal == goal.ID && !slices.ContainsFunc(datasets, func(known project.GoalDataset) bool { return known.Dataset == b.Manifest.Dataset }) {
			datasets = append(datasets, project.GoalDataset{Dataset: b.Manifest.Dataset})
		}
	}
	for _, on := range datasets {
		answer, err := ev.answer(ctx, goal, on)
		if err != nil {
			return nil, err
		}
		report.Answers = append(report.Answers, answer)
	}
	return report, nil
}

func (ev *Evaluator) answer(ctx context.Context, goal *project.Goal, on project.GoalDataset) (a Answer, _ error) {
	incumbent, runs := ev.baselineOf(goal.ID, on.Dataset), ev.runsFor(goal, on.Dataset)
	a = Answer{Dataset: on.Dataset, Role: on.Role, Baseline: incumbent.Summary(), LabelSets: ev.setsOf(on.Dataset)}
	scorings, unmeasured, err := ev.byScoring(ctx, goal, runs)
	if err != nil {
		return a, err
	}
	for _, scored := range scorings {
		group, err := ev.rankGroup(ctx, goal, scored, ev.retirements(goal), incumbent)
		if err != nil {
			return a, err
		}
		a.Groups = append(a.Groups, group)
	}
	for _, arm := range ev.project.Arms {
		if arm.Spec.Goal == goal.ID && ev.runsOn(arm.Spec, on.Dataset) && !hasArm(runs, arm.Name) {
			a.Unrun = append(a.Unrun, arm.Name)
		}
	}
	a.Unmeasured = unmeasured
	a.Next = ev.nextFor(ctx, goal, &a)
	return a, nil
}

// runsOn reports whether an evaluation of the arm would use a dataset.
func (ev *Evaluator) runsOn(arm project.Arm, dataset string) bool {
	round, err := ev.project.Membership(arm)
	return err == nil && (round == nil || round.IsOpen() && round.Dataset == dataset) &&
		slices.ContainsFunc(ev.project.Evaluations, func(e project.Entry[project.Evaluation]) bool { return e.Spec.Dataset == dataset && e.Spec.Takes(arm) })
}

func hasArm(runs []store.Run, arm string) bool {
	return slices.ContainsFunc(runs, func(run store.Run) bool { return run.Manifest.Arm == arm })
}

func (ev *Evaluator) setsOf(name string) []*dataset.AnswerSet {
	return slices.DeleteFunc(slices.Clone(ev.sets), func(set *dataset.AnswerSet) bool { return set.Dataset != name })
}

// runsFor returns the latest runs, on a dataset, of the arms that name a goal, were
// carried into one of its rounds, or were promoted for it.
func (ev *Evaluator) runsFor(goal *project.Goal, dataset string) []store.Run {
	joined := map[string]bool{}
	for _, round := range ev.project.RoundsOf(goal.ID) {
		for _, arm := range round.Carried {
			joined[arm] = true
		}
	}
	if b := ev.baselineOf(goal.ID, dataset); b != nil {
		joined[b.Manifest.Arm] = true
	}
	return slices.DeleteFunc(store.Latest(ev.runs), func(run store.Run) bool {
		return run.Manifest.Dataset != dataset || GoalOf(ev.project, run) != goal.ID && !joined[run.Manifest.Arm]
	})
}

// retirements returns the arms that a goal's rounds dropped and no later one took back.
func (ev *Evaluator) retirements(goal *project.Goal) map[string]*project.Retirement {
	retired := map[string]*project.Retirement{}
	for _, round := range ev.project.RoundsOf(goal.ID) {
		for _, arm := range ev.members(round) {
			delete(retired, arm)
		}
		for i, each := range round.Retired {
			retired[each.Arm] = &round.Retired[i]
		}
	}
	return retired
}

func (ev *Evaluator) nextFor(ctx context.Context, goal *project.Goal, a *Answer) *Suggestion {
	var next Suggestion
	switch round, group := ev.project.OpenRound(goal.ID), a.Glance(); {
	case round != nil && round.Dataset == a.Dataset:
		next = suggest(Review, "see what the open round suggests", notice.Rounds.With(notice.Goal, goal.ID))
	case len(a.Unrun) > 0:
		next = suggest(Evaluate, "run the arms that have no results", notice.Eval.With(notice.Arm, a.Unrun...))
	case group == nil && len(a.Unmeasured) > 0:
		next = suggest(Evaluate, "measure "+goal.Success.Measure, notice.Judge.With(notice.Arm, a.Unmeasured...))
	case group == nil || !worthPromoting(group):
		return nil
	default:
		run, gate := ev.toPromote(ctx, goal, group)
		if gate != nil {
			return gate
		}
		promote := notice.RunPromote.On(run.Name).With(notice.Goal, goal.ID).With(notice.Reason, verdictOn(goal, group))
		next = suggest(Promote, "make "+run.Manifest.Arm+" the baseline", promote)
	}
	return &next
}

// worthPromoting is false if the recommended run is the baseline, scores as it
// does with the same arm, or is shown to be worse than a baseline outside the group.
func worthPromoting(g *Group) bool {
	against := g.Recommended.AgainstBaseline
	switch {
	case against == nil || against.Result == nil:
		return true
	case against.Arm == g.Recommended.Arm && against.Result.Identical:
		return false
	}
	rival := g.Candidate(against.Arm)
	return !against.Worse() || rival != nil && rival.Run == against.Run
}

// LevelWithLeader names a contender that has the leader's score, or is empty.
func (g *Group) LevelWithLeader() string {
	lead := g.Candidate(g.Leader).Mean.Point
	if i := slices.IndexFunc(g.Arms, func(e Candidate) bool { return e.Contender && e.Arm != g.Leader && tied(e.Mean.Point, lead) }); i >= 0 {
		return g.Arms[i].Arm
	}
	return ""
}

// verdictOn words a group's recommendation as the reason for a decision.
func verdictOn(goal *project.Goal, g *Group) string {
	if g.Recommended.Arm == g.Leader {
		if other := g.LevelWithLeader(); other != "" {
			return g.Leader + " is level with " + other + " on " + goal.Success.Measure + " and is recommended"
		}
		return g.Leader + " leads on " + goal.Success.Measure
	}
	return g.Recommended.Arm + " is close to " + g.Leader + " on " + goal.Success.Measure + " and wins the tie-break"
}
