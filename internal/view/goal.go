package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// facts collects those that have a text.
type facts []Fact

func (f *facts) add(name string, texts ...string) {
	if text := strings.Join(texts, "\n"); strings.TrimSpace(text) != "" {
		*f = append(*f, Fact{name, text})
	}
}

// GoalAnswer says what is decided on a dataset, and what the evidence recommends.
func GoalAnswer(a *goal.Answer) string {
	answer := "Nothing is decided on " + a.Dataset + " yet."
	if a.Baseline != nil {
		answer = a.Baseline.Arm + " is the baseline on " + a.Dataset + "."
	}
	g := a.Glance()
	switch {
	case g == nil:
		return answer
	case a.Baseline == nil:
		answer += " " + g.Recommended.Arm + " is recommended."
	case a.Baseline.Arm == g.Recommended.Arm:
		answer += " It is also the recommended arm."
	default:
		answer += " " + g.Recommended.Arm + " is now recommended."
	}
	if arms := partialArms(g); arms != nil {
		answer += " That leaves out " + someNames(arms) + ", for want of a finished run on every case."
	}
	return answer
}

// partialArms names the arms in play whose runs are unfinished or only a sample.
func partialArms(g *goal.Group) (arms []string) {
	for _, e := range g.Arms {
		if e.Retired == nil && slices.ContainsFunc(e.Flags, func(flag goal.Flag) bool { return flag.Kind == goal.Partial }) {
			arms = append(arms, e.Arm)
		}
	}
	return arms
}

// Ungated answers a goal that has no dataset and no baseline.
func Ungated(goal *project.Goal) string {
	if goal.Contract != "" {
		return "This goal is checked by the gate of " + goal.Contract + ", and not measured on a dataset."
	}
	return "This goal lists no dataset, so nothing is measured for it."
}

// Promotion says when a baseline was promoted, and why.
func Promotion(b *baseline.Summary) string {
	when := b.At.Format(time.DateOnly)
	if b.Round != "" {
		when += " in round " + b.Round
	}
	return fmt.Sprintf("Promoted on %s: %s", when, b.Reason)
}

// Purpose lists what a goal is for and how it chooses, without its links.
func Purpose(goal *project.Goal) []Fact {
	var f facts
	f.add("statement", goal.Statement)
	f.add("decision", goal.Decision)
	f.add("audience", goal.Context)
	f = append(f, rules(goal)...)
	f.add("output", goal.OutputContract.Description)
	f.add("formats", strings.Join(goal.OutputContract.Formats, ", "))
	f.add("references", goal.References...)
	f.add("guardrails", goal.Guardrails...)
	f.add("contract", goal.Contract)
	f.add("status", goal.Status)
	return f
}

// rules lists how a goal chooses.
func rules(goal *project.Goal) (f facts) {
	success := fmt.Sprintf("%s, %s is better", goal.Success.Measure, goal.Success.Direction)
	strategy := string(goal.Strategy) + ": arms shown to be no worse than the leader"
	if margin := goal.Strategy.Margin(); margin > 0 {
		strategy = fmt.Sprintf("%s: arms shown to be within %s of the leader", goal.Strategy, prose.WholePercent(margin))
	}
	if len(goal.TieBreak) > 0 {
		strategy += ", then by " + strings.Join(goal.TieBreak, ", then ")
	}
	if !goal.Ranks() {
		success, strategy = fmt.Sprintf("%s, at most %s worse than the baseline; this ranks nothing", goal.Success.Measure, prose.WholePercent(goal.Strategy.Margin())), ""
	}
	if goal.Success.MinItems > 0 {
		success += ", on at least " + Plural(goal.Success.MinItems, "item")
	}
	f.add("measure", success)
	f.add("strategy", strategy)
	var limits []string
	for _, axis := range goal.Axes {
		if axis.Spec.Limit != "" {
			limits = append(limits, axis.Name+" "+axis.Spec.Limit)
		}
	}
	f.add("limits", phrases(limits...))
	return f
}

// Goals draws each goal's answer at a glance.
func Goals(p *Page, reports []*goal.GoalReport) {
	if len(reports) == 0 {
		p.Lead("This project has no goals, and needs none.")
		p.Text(Plain, "A file in %s says what an evaluation is for, so that assay can recommend an arm.", project.GoalsFolder)
		p.Next(Suggest(notice.Schema.On("goal"), "the keys of that file"))
		return
	}
	var steps []Step
	for _, r := range reports {
		p.Heading(r.Goal.ID, r.Goal.Title)
		if len(r.Answers) == 0 {
			p.Note(Plain, "%s", Ungated(r.Goal))
		}
		for i := range r.Answers {
			p.Note(Strong, "%s", GoalAnswer(&r.Answers[i]))
			drawGlance(p, &r.Answers[i])
		}
		drawGate(p, r)
		steps = append(steps, nextSteps(r)...)
	}
	p.Next(append(steps, Suggest(notice.Goals.With(notice.Goal, reports[0].Goal.ID), "every arm, with the reasons"))...)
}

func drawGlance(p *Page, a *goal.Answer) {
	if a.Baseline != nil {
		p.Note(Plain, "%s", Promotion(a.Baseline))
	}
	if g := a.Glance(); g != nil {
		p.Gap()
		p.Note(Faint, "%s, against %s:", g.Recommended.Arm, g.Name)
		drawTrades(p, g)
	}
}

// FillGoalCommands gives each goal's next step the command that its JSON holds.
func FillGoalCommands(reports []*goal.GoalReport) {
	for _, r := range reports {
		for _, a := range r.Answers {
			if a.Next != nil {
				a.Next.Command = Commands{}.Action(a.Next.Action)
			}
		}
	}
}

func nextSteps(r *goal.GoalReport) (steps []Step) {
	for _, a := range r.Answers {
		if a.Next != nil {
			steps = append(steps, Suggest(a.Next.Action, a.Next.Why))
		}
	}
	return steps
}

// Goal draws one goal: its answers, its rounds, its purpose, and then its arms.
func Goal(p *Page, r *goal.GoalReport) {
	if len(r.Answers) == 0 {
		p.Lead("%s", Ungated(r.Goal))
	}
	for i := range r.Answers {
		p.Gap()
		p.Lead("%s", GoalAnswer(&r.Answers[i]))
		drawGlance(p, &r.Answers[i])
	}
	if r.Gate != nil {
		p.Heading("Gate", "the last decision on each arm")
		drawGate(p, r)
	}
	if len(r.Rounds) > 0 {
		p.Heading("Rounds", "")
		for _, round := range r.Rounds {
			p.Field(Cell{round.ID + " " + string(round.Status), Faint}, len("r10 closed"), RoundGist(round))
		}
	}
	p.Heading(r.Goal.Title, r.Goal.ID)
	purpose := facts(Purpose(r.Goal))
	purpose.add("links", r.Goal.Links...)
	p.Facts(purpose)
	for i := range r.Answers {
		drawDataset(p, r.Goal, &r.Answers[i])
	}
	steps := nextSteps(r)
	for _, a := range r.Answers {
		if a.Baseline != nil {
			steps = append(steps, Suggest(notice.DeploySheet.With(notice.Config, a.Baseline.Run), "what production must match"))
		}
	}
	p.Next(steps...)
}

// AnswerRemarks names the arms of a goal that are in none of its groups.
func AnswerRemarks(goal *project.Goal, unmeasured, unrun []string) (remarks []Remark) {
	if len(unmeasured) > 0 {
		remarks = append(remarks, Remark{Tone: Caution, Text: fmt.Sprintf("Not measured on %s: %s.", goal.Success.Measure, someNames(unmeasured))})
	}
	if len(unrun) > 0 {
		remarks = append(remarks, Remark{Text: "Not run yet: " + someNames(unrun) + "."})
	}
	return remarks
}

func drawDataset(p *Page, goal *project.Goal, a *goal.Answer) {
	p.Heading("Dataset "+a.Dataset, a.Role)
	for _, set := range a.LabelSets {
		p.Note(Plain, "%s: %s.", set.Name, LabelSetGist(set))
	}
	remarks := AnswerRemarks(goal, a.Unmeasured, a.Unrun)
	for _, remark := range remarks {
		p.Note(remark.Tone, "%s", remark.Text)
	}
	if len(a.Groups)+len(remarks) == 0 {
		p.Note(Plain, "No arm competes here yet. Give one the key goal: %s.", goal.ID)
	}
	if len(a.Groups) > 1 {
		p.Note(Faint, "Arms are ranked only among those scored against the same thing.")
	}
	for _, g := range a.Groups {
		p.Heading("Against "+g.Name, GroupDetail(g))
		drawGroup(p, goal, g, false)
		for _, e := range g.Arms {
			if e.Retired != nil {
				p.Note(Faint, "%s was retired on %s: %s", e.Arm, e.Retired.Date, e.Retired.Reason)
			}
		}
	}
}

// LabelSetGist describes a label set in a phrase.
func LabelSetGist(set *dataset.AnswerSet) string {
	kind := "a label set"
	if set.Reference != nil {
		kind = "a " + string(set.Reference.Tier) + " reference"
	}
	return fmt.Sprintf("%s of %s from %s", kind, Plural(set.Answers, "answer"), answersMaker(set.LabelSet))
}

// LabelSets lists label sets.
func LabelSets(p *Page, sets []*dataset.AnswerSet) {
	if len(sets) == 0 {
		p.Lead("There are no label sets: every dataset is scored against its own references.")
		p.Next(Suggest(notice.LabelSetsAdd.Help(), "add right answers from a file, a run or a rule"))
		return
	}
	p.Lead("%s.", Plural(len(sets), "label set"))
	table := Table{Columns: []Column{{Title: "dataset"}, {Title: "set"}, {Title: "reference"}, {Title: "answers", Right: true}, {Title: "from"}, {Title: "origin", Shrinks: true}}}
	for _, set := range sets {
		tier := ""
		if set.Reference != nil {
			tier = string(set.Reference.Tier)
		}
		table.Add(Cells(set.Dataset, set.Name, tier, Count(set.Answers), answersMaker(set.LabelSet), set.Origin)...)
	}
	p.Gap()
	p.Table(table)
	p.Next(scoreAgainst(sets[len(sets)-1]))
}

// LabelSet announces a label set that was added or promoted.
func LabelSet(p *Page, set *dataset.AnswerSet) {
	p.Lead("%s is now %s, for %s.", set.Name, LabelSetGist(set), set.Dataset)
	p.Text(Plain, "Commit %s and the answers beside it.", set.File())
	p.Next(scoreAgainst(set))
}

func scoreAgainst(set *dataset.AnswerSet) Step {
	return Suggest(notice.Judge.With(notice.Reference, set.Dataset+"/"+set.Name), "score the stored outputs against it")
}
