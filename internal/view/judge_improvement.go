package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/label/improve"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// JudgeImprovement says whether proposed instructions made a judge better, and what follows.
func JudgeImprovement(p *Page, r summary.Improvement) {
	improvementLead(p, r)
	if r.Test != nil {
		heldOutTest(p, r)
	}
	if len(r.Tuning.Proposals) > 0 {
		proposals(p, r)
	}
	if r.Change != nil {
		judgeChange(p, r)
	}
	if r.SpentUSD > 0 {
		p.Gap()
		p.Text(Faint, "This spent %s.", Money(r.SpentUSD))
	}
	p.Next(afterImprovement(r)...)
}

func improvementLead(p *Page, r summary.Improvement) {
	switch r.Outcome {
	case summary.NoDisagreements:
		p.Lead("Nothing to learn from: the judge of %s agrees with all %s in the train and dev splits.", r.Criterion, r.Tuning.Labels)
	case summary.NoBetterProposal:
		p.Lead("No gain: no proposal makes the judge of %s better, even on the labels that it was written from.", r.Criterion)
		p.Text(Plain, "Nothing was changed, and the test labels were not used.")
	case summary.NotShown:
		p.Lead("No gain is shown: the best proposal changes agreement on %s by %s.", r.Criterion, gain(r.Test.Gain))
		p.Text(Plain, "Nothing was changed.")
	case summary.Improved:
		p.Lead("New instructions raise agreement on %s from %s to %s: %s.",
			r.Criterion, Percent(r.Test.Before.All.Point), Percent(r.Test.After.All.Point), gain(r.Test.Gain))
		if s := r.Test.Saving; s.Saved > 0 {
			p.Text(Plain, "That saves about %s on each later run: %d would give an interval that now takes about %s.", Plural(s.Saved, "label"), s.After, Count(s.Before))
		} else {
			p.Text(Plain, "On a run of this size it saves no labels.")
		}
	}
}

func gain(c stats.Comparison) string {
	d := c.Difference
	return fmt.Sprintf("%+.1f points (%+.1f to %+.1f)", 100*d.Point, 100*d.Low, 100*d.High)
}

func heldOutTest(p *Page, r summary.Improvement) {
	t := r.Test
	p.Heading("On labels that tuning never saw", fmt.Sprintf("%s, test split of %s", t.Labels, improvedRun(r)))
	table := Table{Columns: []Column{{Title: "Judge"}, {Title: "Agrees"}, {Title: "On passes"}, {Title: "On fails"}}}
	table.Add(Cell{Text: "before"}, RateCell(t.Before.All), RateCell(t.Before.Passes), RateCell(t.Before.Fails))
	table.Add(Cell{Text: "after"}, RateCell(t.After.All), RateCell(t.After.Passes), RateCell(t.After.Fails))
	p.Table(table)
	p.Note(Plain, "%s became right, and %s wrong.", Plural(t.Mended, "verdict"), Count(t.Broken))
	if before, after := t.Before.All.UnknownRate, t.After.All.UnknownRate; before+after > 0 {
		p.Note(Plain, "An UNKNOWN verdict counts as wrong: %s were before, and %s after.", Percent(before), Percent(after))
	}
	if open := t.Labels.Count - t.Before.All.N; open > 0 {
		p.Note(Plain, "The interval of the gain allows for %s that may be either a pass or a fail.", Plural(open, "unknown label"))
	}
	switch {
	case t.OneSided && (!t.After.Passes.Defined() || !t.After.Fails.Defined()):
		p.Note(Caution, "These labels all say the same, so they cannot show that the judge tells passes from fails.")
	case t.OneSided:
		p.Note(Caution, "The judge only leans further to the commoner answer, and tells passes from fails no better.")
	}
	if t.Try > 1 {
		level := strconv.FormatFloat(100*(1-t.Gain.Alpha), 'g', 4, 64)
		p.Note(Caution, "This is try %d on these test labels. Trying until a proposal wins would find gains by chance, so the gain's interval is at %s%% and not 95%%.", t.Try, level)
	}
}

func proposals(p *Page, r summary.Improvement) {
	t := r.Tuning
	p.Heading("Proposals by "+r.Model, fmt.Sprintf("from %s in %s of train and dev", Plural(t.Disagreements, "disagreement"), Plural(t.Labels.Count, "label")))
	table := Table{Columns: []Column{{Title: "Judge"}, {Title: "Agrees there"}, {Title: "Added instructions", Shrinks: true}}}
	table.Add(Cell{Text: "present"}, RateCell(t.Before.All), Cell{})
	for i, proposal := range t.Proposals {
		name := strconv.Itoa(i + 1)
		if proposal.Chosen {
			name += " (tested)"
		}
		table.Add(Cell{Text: name}, RateCell(proposal.Agreement.All), Cell{Text: Excerpt(proposal.Instructions, p.Width())})
	}
	p.Table(table)
	p.Note(Faint, "These figures flatter the proposals, which were written to fit those labels.")
	for i, proposal := range t.Proposals {
		if r.Outcome == summary.NoBetterProposal && proposal.Agreement.All.Point > t.Before.All.Point {
			p.Note(Plain, "Proposal %d only leans further to the commoner answer, and tells passes from fails no better.", i+1)
		}
	}
	if len(t.Unusable) > 0 {
		p.Note(Caution, "Of the model's replies, %d held no instructions: %s.", len(t.Unusable), t.Unusable[0])
	}
}

func judgeChange(p *Page, r summary.Improvement) {
	c := r.Change
	if r.Written {
		p.Heading("Written to "+project.FileName, "read it before you commit it")
	} else {
		p.Heading("For "+project.FileName, "not written")
	}
	p.Field(Cell{}, 0, strings.TrimSpace(c.Config))

	p.Heading("What that changes", "")
	p.Note(Plain, "%s gets a new judge, so its runs are to be judged again. All its labels still correct the pass rate.", r.Criterion)
	p.Note(Plain, "The train and dev labels will no longer measure the judge, or be lent to other runs.")
	if r.Test.Reused > 0 {
		p.Note(Caution, "Nor will %s that tested another proposal too, and so helped to choose this one.", Plural(r.Test.Reused, "test label"))
	}
	if left := r.Test.Labels.Count - r.Test.Reused; left < stats.MinLabels {
		p.Note(Caution, "Lending takes %d labels, so draw %d more once the new judge has run.", stats.MinLabels, stats.MinLabels-left)
	}
	if len(c.Criteria) > 0 {
		p.Note(Caution, "%s will be asked in a call of its own. That is a new judge for %s too, which was not tested.", r.Criterion, prose.List(c.Criteria))
	}
	for _, name := range c.Baselines {
		p.Note(Caution, "The baseline %s holds the old judge's verdicts. Judge its run and promote it again before you compare with it.", name)
	}
	for _, disturbed := range c.Contracts {
		p.Note(Caution, "%s", disturbedContract(contract.Disturbed(disturbed), "the judge was improved").Spell(p.Commands()))
	}
}

// improvedRun names the run whose labels were used.
func improvedRun(r summary.Improvement) string { return cmp.Or(r.Earlier, r.Arm) }

func afterImprovement(r summary.Improvement) []Step {
	again := notice.JudgesImprove.With(notice.Arm, improvedRun(r)).With(notice.Criterion, r.Criterion)
	switch {
	case r.Written:
		return []Step{Suggest(notice.Judge.On(), "judge the latest runs with it"), Suggest(notice.LabelsSave.On(), "keep in git which labels it was tuned on")}
	case r.Outcome == summary.Improved:
		again = again.With(notice.Model, r.Model)
		if r.Tuning.Asked != improve.DefaultProposals {
			again = again.With(notice.Proposals, strconv.Itoa(r.Tuning.Asked))
		}
		return []Step{Suggest(again.Set(notice.Write), "write it, at no cost")}
	case r.Outcome == summary.NoDisagreements:
		return []Step{Suggest(notice.JudgesStatus.On(), "see how good the judge is")}
	case r.Test != nil && r.Test.MoreLabels > 0:
		return []Step{Suggest(improve.Draw(improvedRun(r), r.Criterion, r.Test.MoreLabels), "about enough to show a gain of this size")}
	}
	return []Step{Suggest(again.With(notice.Model, "MODEL"), "try a stronger model, or first add notes to your labels")}
}
