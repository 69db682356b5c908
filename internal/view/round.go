package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// RoundGist is what a round concluded, or else what it set out to learn.
func RoundGist(round *project.Round) string {
	return cmp.Or(round.Conclusion, round.Hypothesis, "on "+round.Dataset)
}

// RoundAnswer says where a round stands.
func RoundAnswer(r *goal.RoundReport) string {
	answer := fmt.Sprintf("Round %s of %s is %s", r.ID, r.Goal, r.Status)
	switch {
	case !r.IsOpen():
		return answer + ": " + strings.TrimSuffix(r.Conclusion, ".") + "."
	case r.Evidence == nil:
		return answer + "."
	case r.Evidence.Group == nil:
		return answer + ", and has no results yet."
	}
	switch g := r.Evidence.Group; {
	case g.Recommended == nil:
		return answer + ", and no arm leads."
	case g.LevelWithLeader() != "":
		return fmt.Sprintf("%s. %s is level with %s on %s, and %s is recommended.", answer, g.Leader, g.LevelWithLeader(), g.Measure.Name(), g.Recommended.Arm)
	case g.Recommended.Arm != g.Leader:
		return fmt.Sprintf("%s. %s leads on %s, and %s is recommended.", answer, g.Leader, g.Measure.Name(), g.Recommended.Arm)
	default:
		return fmt.Sprintf("%s. %s leads on %s.", answer, g.Leader, g.Measure.Name())
	}
}

// RoundFacts lists a round's record and what it has spent.
func RoundFacts(r *goal.RoundReport) []Fact {
	var f facts
	f.add("hypothesis", r.Hypothesis)
	f.add("changes", r.Changes...)
	f.add("dataset", r.Dataset)
	f.add("follows", r.From)
	if r.Baseline != "" {
		f.add("started from", baseline.Word+":"+r.Baseline)
	}
	f.add("carried in", strings.Join(r.Carried, ", "))
	var retired []string
	for _, each := range r.Retired {
		retired = append(retired, fmt.Sprintf("%s, on %s: %s", each.Arm, each.Date, each.Reason))
	}
	f.add("retired", retired...)
	if r.Evidence != nil && r.Pinned() != nil {
		f = append(f, rules(r.Evidence.Rules)...)
	}
	f.add("spent", spending(r))
	f.add("conclusion", r.Conclusion)
	if r.Promoted != "" {
		f.add("promoted", baseline.Word+":"+r.Promoted)
	}
	return f
}

func spending(r *goal.RoundReport) string {
	spent := Money(r.SpentUSD)
	switch {
	case r.BudgetUSD > 0 && r.SpentUSD > r.BudgetUSD:
		spent += ", over the budget of " + Money(r.BudgetUSD)
	case r.BudgetUSD > 0:
		spent += " of a budget of " + Money(r.BudgetUSD)
	}
	if r.Evidence != nil && r.Evidence.CostPerItemUSD != nil {
		spent += ", which is " + Money(*r.Evidence.CostPerItemUSD) + " per item"
	}
	if r.Unmetered > 0 {
		spent += ", and " + Plural(r.Unmetered, "call") + " of unknown cost"
	}
	return spent
}

// RoundRemarks names the arms of a round that are not compared, and says what a closed round is shown with.
func RoundRemarks(r *goal.RoundReport) []Remark {
	e := r.Evidence
	remarks := AnswerRemarks(e.Rules, e.Unmeasured, e.Unrun)
	switch {
	case r.IsOpen() || e.Group == nil:
	case r.Pinned() != nil:
		remarks = append(remarks, Remark{Tone: Faint, Text: "These are the runs and the limits on which the round closed. Labels that were added since count too."})
	default:
		remarks = append(remarks, Remark{Tone: Caution, Text: "The round's file does not record the limits on which it closed, so these are the goal's present ones."})
	}
	if len(e.LostRuns) > 0 {
		remarks = append(remarks, Remark{Tone: Caution, Text: fmt.Sprintf("This store lacks %s that the round weighed: %s.", Plural(len(e.LostRuns), "run"), someNames(e.LostRuns))})
	}
	if len(e.Elsewhere) > 0 {
		remarks = append(remarks, Remark{Tone: Caution, Text: "Scored against something else, and so not compared: " + prose.List(e.Elsewhere) + "."})
	}
	if len(r.InPlay) == 0 && r.IsOpen() {
		remarks = append(remarks, Remark{Text: joining(r.Round)})
	}
	return remarks
}

func joining(round *project.Round) string {
	return fmt.Sprintf("An arm joins with the keys goal: %s and round: %s.", round.Goal, round.ID)
}

// ContrastOutcome gives the difference of an arm from another run, and the verdict on it.
func ContrastOutcome(g *goal.Group, c *goal.Contrast) (difference Figure, verdict Cell) {
	switch {
	case c.Run == g.Candidate(g.Leader).Run:
		return Figure{Point: None}, Cell{"the same run", Faint}
	case c.Result == nil:
		return Figure{Point: None}, Cell{"not scored alike", Faint}
	}
	return DifferenceFigure(g.Measure, c.Result.Difference), VerdictCell(c.Result.Verdict)
}

// Rounds draws a goal's rounds, and the evidence of those that have it.
func Rounds(p *Page, goal *project.Goal, rounds []*goal.RoundReport) {
	if p.Gap(); len(rounds) == 0 {
		p.Lead("Goal %s has no rounds, and needs none.", goal.ID)
		if len(goal.Datasets) > 0 {
			p.Next(openNext(goal.ID, goal.Datasets[0].Dataset))
		}
		return
	}
	last := rounds[len(rounds)-1]
	p.Lead("%s", RoundAnswer(last))
	for _, r := range rounds {
		p.Heading("Round "+r.ID, phrases(string(r.Status), strings.TrimSuffix(r.Opened+" to "+r.Closed, " to ")))
		p.Facts(RoundFacts(r))
		if r.Evidence != nil {
			drawEvidence(p, r)
		}
	}
	if !last.IsOpen() && last.Evidence == nil {
		p.Next(openNext(goal.ID, last.Dataset), Suggest(notice.Rounds.With(notice.Goal, goal.ID).With(notice.Round, last.ID), "its arms"))
	}
}

func openNext(goal, dataset string) Step {
	return Suggest(notice.RoundOpen.With(notice.Goal, goal).With(notice.Dataset, dataset), "open a round")
}

func drawEvidence(p *Page, r *goal.RoundReport) {
	e, g := r.Evidence, r.Evidence.Group
	if p.Gap(); g != nil {
		p.Heading("Against "+g.Name, GroupDetail(g))
		drawGroup(p, e.Rules, g, true)
	}
	for _, remark := range RoundRemarks(r) {
		p.Note(remark.Tone, "%s", remark.Text)
	}
	if contrasts := e.Contrasts(); len(contrasts) > 0 {
		table := Table{Columns: []Column{{Title: "against"}, armColumn, {Title: "difference"}, {Title: "verdict"}}}
		for _, c := range contrasts {
			difference, verdict := ContrastOutcome(g, c)
			table.Add(Cell{Text: c.Role}, Cell{Text: c.Arm}, Cell{Text: difference.String()}, verdict)
		}
		p.Heading("The leader, "+g.Leader, "")
		p.Table(table)
	}
	if len(e.Suggestions) > 0 {
		p.Heading("Suggestions", "each is yours to run or not")
	}
	for _, s := range e.Suggestions {
		p.Note(Plain, "%s", s.Why)
		p.command(p.style.Commands.Action(s.Action))
	}
}

// FillRoundCommands gives each suggestion the command that its JSON holds.
func FillRoundCommands(rounds []*goal.RoundReport) {
	for _, r := range rounds {
		if r.Evidence == nil {
			continue
		}
		for i, s := range r.Evidence.Suggestions {
			r.Evidence.Suggestions[i].Command = Commands{}.Action(s.Action)
		}
	}
}

// RoundOpened announces a new round.
func RoundOpened(p *Page, round *project.Round) {
	p.Lead("Round %s of %s is open, on %s.", round.ID, round.Goal, round.Dataset)
	p.Text(Plain, "%s", joining(round))
	if len(round.Carried) > 0 {
		p.Text(Plain, "Carried in, and not run again: %s.", prose.List(round.Carried))
	}
	p.Text(Faint, "The record is %s.", round.File())
	p.Next(Suggest(notice.Eval.On(), "run its arms"), Suggest(notice.Rounds.With(notice.Goal, round.Goal), "see what they suggest"))
}

// Retired announces the arms that a round dropped.
func Retired(p *Page, round *project.Round, arms []string) {
	p.Lead("Retired from round %s of %s: %s.", round.ID, round.Goal, prose.List(arms))
	p.Next(Suggest(notice.Rounds.With(notice.Goal, round.Goal), "see what is left"))
}

// RoundClosed announces the end of a round. The baseline may be nil.
func RoundClosed(p *Page, round *project.Round, b *baseline.Baseline) {
	next := []Step{openNext(round.Goal, round.Dataset)}
	if b == nil {
		p.Lead("Round %s of %s is closed, and nothing was promoted.", round.ID, round.Goal)
		p.Text(Plain, "Commit %s.", round.File())
		p.Next(next...)
		return
	}
	p.Lead("Round %s of %s is closed, and %s is now the baseline.", round.ID, round.Goal, b.Manifest.Arm)
	p.Text(Plain, "Commit %s and %s/%s.yaml.", round.File(), baseline.Folder, b.Name)
	p.Next(Suggest(notice.DeploySheet.With(notice.Config, b.Manifest.Arm), "what production must match"),
		Suggest(notice.RoundOpen.With(notice.Goal, round.Goal).With(notice.Dataset, round.Dataset).With(notice.Keep, b.Manifest.Arm), "go on from it"))
}
