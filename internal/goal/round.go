package goal

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// RoundReport is a round's record, with what the evidence says of it.
type RoundReport struct {
	*project.Round
	// InPlay names its arms that are not retired.
	InPlay []string `json:"in_play"`
	// SpentUSD is what its runs paid, to targets and judges, and Unmetered counts
	// their calls of unknown cost.
	SpentUSD  float64 `json:"spent_usd"`
	Unmetered int64   `json:"unmetered_calls"`
	// Evidence is nil for a round that is only listed.
	Evidence *RoundEvidence `json:"evidence"`
}

// RoundEvidence is a round's arms, read against the reference that most of them use.
type RoundEvidence struct {
	// Rules is the goal as it holds for the round.
	Rules *project.Goal `json:"-"`
	// Group is nil until an arm has been measured. That of a closed round has its retired arms too.
	Group *Group `json:"group"`
	// Elsewhere names the arms that were scored against something else, Unmeasured
	// those whose runs lack the measure, and Unrun those with no run.
	Elsewhere  []string `json:"scored_elsewhere"`
	Unmeasured []string `json:"unmeasured"`
	Unrun      []string `json:"unrun"`
	// LostRuns are those of a closed round that this store does not have.
	LostRuns []string `json:"lost_runs,omitempty"`
	// CostPerItemUSD is the spend over the cases of the arms that ran in the round.
	CostPerItemUSD *float64 `json:"cost_per_item_usd"`
	// The leader against the best of the round before, the baseline that the round
	// started from, and each arm that wrote a silver reference.
	Previous *Contrast   `json:"against_previous"`
	Baseline *Contrast   `json:"against_baseline"`
	Authors  []*Contrast `json:"against_authors"`
	// Suggestions are empty once the round is closed.
	Suggestions []Suggestion `json:"suggestions"`
}

// Contrasts lists the runs that the leader was set against.
func (e *RoundEvidence) Contrasts() []*Contrast {
	return slices.DeleteFunc(append([]*Contrast{e.Previous, e.Baseline}, e.Authors...), func(c *Contrast) bool { return c == nil })
}

func madeIn(run store.Run, round *project.Round) bool {
	return run.Manifest.Goal == round.Goal && run.Manifest.Round == round.ID
}

// members lists the arms that were carried into a round, name it, or ran in it.
func (ev *Evaluator) members(round *project.Round) []string {
	arms := slices.Clone(round.Carried)
	add := func(joins bool, arm string) {
		if joins && !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
	}
	for _, arm := range ev.project.Arms {
		add(arm.Spec.Goal == round.Goal && arm.Spec.Round == round.ID, arm.Name)
	}
	for _, run := range slices.Backward(ev.runs) {
		add(madeIn(run, round), run.Manifest.Arm)
	}
	return arms
}

func (ev *Evaluator) inPlay(round *project.Round) []string {
	return slices.DeleteFunc(ev.members(round), round.Retires)
}

// runsIn returns the runs of a round's arms in play.
func (ev *Evaluator) runsIn(round *project.Round) []store.Run {
	return ev.runsOfArms(round, ev.inPlay(round))
}

// runsOfArms returns the runs that stand for some arms in a round. An arm keeps its name
// when it is edited, so one that ran in the round stands by that run. Another stands by
// its latest, unless that was made for a round that does not carry over. In the
// past, it is the run that the round closed on.
func (ev *Evaluator) runsOfArms(round *project.Round, arms []string) []store.Run {
	if ev.past == round && round.Pinned() != nil {
		return store.Latest(slices.DeleteFunc(slices.Clone(ev.runs), func(run store.Run) bool {
			return !isPinned(run, round) || !slices.Contains(arms, run.Manifest.Arm)
		}))
	}
	var own, others []store.Run
	for _, run := range ev.runs {
		m := run.Manifest
		made, _ := ev.project.Round(m.Goal, m.Round) // nil if it names none
		switch {
		case m.Dataset != round.Dataset || !slices.Contains(arms, m.Arm):
		case madeIn(run, round):
			own = append(own, run)
		case made == nil, slices.Contains(round.Carried, m.Arm) && (made.Goal != round.Goal || made.Number() < round.Number()):
			others = append(others, run)
		}
	}
	others = slices.DeleteFunc(others, func(run store.Run) bool { return hasArm(own, run.Manifest.Arm) })
	return store.Latest(append(own, others...))
}

// Record lists a round without reading its results.
func (ev *Evaluator) Record(round *project.Round) *RoundReport {
	var spent evidence.Usage
	for _, run := range ev.runs {
		if madeIn(run, round) {
			spent = spent.Plus(run.Spent)
		}
	}
	return &RoundReport{Round: round, InPlay: ev.inPlay(round), SpentUSD: spent.Cost.USD(), Unmetered: spent.Unmetered}
}

// Round reads a round's evidence and, if it is open, suggests what to do next. A closed
// round is read with the runs and the rules that it closed on.
func (ev *Evaluator) Round(ctx context.Context, round *project.Round) (*RoundReport, error) {
	goal, err := ev.project.Goal(round.Goal)
	if err != nil {
		return nil, err
	}
	report := ev.Record(round)
	if report.Evidence, err = ev.asOf(round).weigh(ctx, round.Rules(goal), report); err != nil {
		return nil, err
	}
	if report.Evidence.Group != nil {
		if err := ev.priceItems(ctx, report); err != nil {
			return nil, err
		}
	}
	if round.IsOpen() {
		report.Evidence.Suggestions = ev.suggestions(ctx, goal, round, report.Evidence)
	}
	return report, nil
}

// weigh ranks a round's arms, and sets its leader against the runs that it should beat.
func (ev *Evaluator) weigh(ctx context.Context, goal *project.Goal, report *RoundReport) (*RoundEvidence, error) {
	round, runs := report.Round, ev.runsIn(report.Round)
	scorings, unmeasured, err := ev.byScoring(ctx, goal, runs)
	if err != nil {
		return nil, err
	}
	e := &RoundEvidence{Rules: goal, Unmeasured: unmeasured, LostRuns: ev.lostRuns(round)}
	main := largest(scorings)
	for _, arm := range report.InPlay {
		switch {
		case !hasArm(runs, arm) && len(e.LostRuns) > 0: // its run may be among them
		case !hasArm(runs, arm):
			e.Unrun = append(e.Unrun, arm)
		case main.tableOf(arm) == nil && !slices.Contains(unmeasured, arm):
			e.Elsewhere = append(e.Elsewhere, arm)
		}
	}
	if !round.IsOpen() {
		if main, err = ev.withRetired(ctx, goal, round, main); err != nil {
			return nil, err
		}
	}
	if len(main.tables) == 0 {
		return e, nil
	}
	if e.Group, err = ev.rankGroup(ctx, goal, main, retirementsIn(round), ev.startOf(round)); err != nil {
		return nil, err
	}
	return e, ev.contrastLeader(ctx, goal, round, main, e)
}

// largest returns the runs of the scoring that most arms have, and of those the most trusted.
func largest(scorings []scoredRuns) (most scoredRuns) {
	for _, scored := range scorings {
		if len(scored.tables) > len(most.tables) {
			most = scored
		}
	}
	return most
}

// startOf returns the baseline that a round started from, or nil.
func (ev *Evaluator) startOf(round *project.Round) *baseline.Baseline {
	return ev.newestBaseline(func(b *baseline.Baseline) bool { return b.Name == round.Baseline })
}

// priceItems spreads a round's spend over the cases of every arm that ran in it,
// retired or not, as the spend is theirs too.
func (ev *Evaluator) priceItems(ctx context.Context, r *RoundReport) error {
	ran := slices.DeleteFunc(slices.Clone(ev.runs), func(run store.Run) bool { return !madeIn(run, r.Round) })
	summaries, err := report.DescribeRuns(ctx, ev.store, store.Latest(ran))
	if err != nil {
		return err
	}
	// An arm's runs against several references share their cases.
	cases := map[[2]string]int{}
	for _, run := range summaries {
		key := [2]string{run.Arm, run.Dataset}
		cases[key] = max(cases[key], run.Cases)
	}
	items := 0
	for _, n := range cases {
		items += n
	}
	if items > 0 && r.SpentUSD > 0 {
		r.Evidence.CostPerItemUSD = new(r.SpentUSD / float64(items))
	}
	return nil
}

func (ev *Evaluator) contrastLeader(ctx context.Context, goal *project.Goal, round *project.Round, scored scoredRuns, e *RoundEvidence) (err error) {
	leader := e.Group.Candidate(e.Group.Leader)
	if leader == nil {
		return nil
	}
	if start := ev.startOf(round); start != nil {
		t, err := ev.baselineTable(ctx, start)
		if err != nil {
			return err
		}
		if e.Baseline, err = ev.contrast(ctx, goal, "the starting baseline", t, leader); err != nil {
			return err
		}
	}
	for _, author := range ev.silverAuthors(round.Dataset) {
		runs := slices.DeleteFunc(store.Latest(ev.runs), func(run store.Run) bool {
			return run.Manifest.Arm != author || run.Manifest.Dataset != round.Dataset
		})
		tables, err := ev.tables(ctx, runs)
		if err != nil {
			return err
		}
		c := &Contrast{Role: "a silver reference's author", Arm: author}
		if i := slices.IndexFunc(tables, func(t *results.Table) bool { return scored.takes(t, goal.Success.Measure) }); i >= 0 {
			if c, err = ev.contrast(ctx, goal, c.Role, tables[i], leader); err != nil {
				return err
			}
		}
		e.Authors = append(e.Authors, c)
	}
	best, err := ev.bestBefore(ctx, goal, round, scored)
	if best != nil {
		e.Previous, err = ev.contrast(ctx, goal, "the best of "+round.From, best, leader)
	}
	return err
}

// bestBefore returns the leader of the round that a round follows, or nil. It goes
// by the same reference if that round has runs against it.
func (ev *Evaluator) bestBefore(ctx context.Context, goal *project.Goal, round *project.Round, like scoredRuns) (*results.Table, error) {
	if round.From == "" {
		return nil, nil
	}
	previous, err := ev.project.Round(goal.ID, round.From)
	if err != nil {
		return nil, err
	}
	// Its arms may have been judged again since, to be compared with this round's.
	var chosen scoredRuns
	for _, runs := range [][]store.Run{ev.asOf(previous).runsIn(previous), ev.runsIn(previous)} {
		scorings, _, err := ev.byScoring(ctx, goal, runs)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(scorings, func(scored scoredRuns) bool { return like.takes(scored.tables[0], goal.Success.Measure) }); i >= 0 {
			chosen = scorings[i]
			break
		}
		chosen = largest(scorings)
	}
	if len(chosen.tables) == 0 {
		return nil, nil
	}
	if then := previous.Rules(goal); then.Success == goal.Success {
		goal = then // its leader was chosen within the limits of its day
	}
	group, err := ev.rankGroup(ctx, goal, chosen, nil, ev.startOf(previous))
	if err != nil {
		return nil, err
	}
	return chosen.tableOf(group.Leader), nil
}

func (ev *Evaluator) silverAuthors(dataset string) (arms []string) {
	for _, set := range ev.setsOf(dataset) {
		if set.Reference != nil && Kind(set.Reference.Tier) == Silver && set.Author != "" && !slices.Contains(arms, set.Author) {
			arms = append(arms, set.Author)
		}
	}
	return arms
}
