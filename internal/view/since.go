package view

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// SincePrevious ends the report of an evaluation with a line for each run that has one before it.
// The lines are not wrapped, so that the commands in them can be pasted.
func SincePrevious(p *Page, runs []summary.RunReport, since []summary.SincePrevious) {
	if len(since) > 0 {
		p.Gap()
	}
	several := slices.ContainsFunc(runs, func(run summary.RunReport) bool { return run.Evaluation != runs[0].Evaluation })
	for _, each := range since {
		sentence, lead := sinceInWords(each)
		if several {
			run := runs[slices.IndexFunc(runs, func(run summary.RunReport) bool { return run.ID == each.Run })]
			sentence = "[" + run.Evaluation + "] " + sentence
		}
		p.closingLine(sentence, lead, each.Action)
	}
}

// sinceInWords returns the answer, and the words that lead to its action.
func sinceInWords(since summary.SincePrevious) (sentence, lead string) {
	switch {
	case since.OnlyCasesAreNew():
		return fmt.Sprintf("Only the cases have changed since %s, so any change in a rate comes from them.", since.Previous), "For the rates of both:"
	case since.Comparison != nil:
		return comparisonInALine(newComparison(since.Comparison))
	case since.NotCompared == "":
		return fmt.Sprintf("Nothing has changed since %s.", since.Previous), "For the last change:"
	case since.Action != nil && since.Action.Code == notice.Judge:
		lead = "To mend that, without calling the application:"
	default:
		lead = "For the last change:"
	}
	return fmt.Sprintf("Not compared with %s: %s.", since.Previous, since.NotCompared), lead
}

func comparisonInALine(c comparison) (sentence, lead string) {
	sentence, lead = c.headline(), "More:"
	if c.Cases < max(c.A.Cases, c.B.Cases) {
		sentence += fmt.Sprintf(" That is on the %s that both ran.", Plural(c.Cases, "case"))
	}
	restsOnJudge := func(r estimate.Result) bool {
		return r.Basis == estimate.AsJudged && (r.Verdict != stats.Inconclusive || c.Verdict == stats.Inconclusive && r.Criterion != evidence.All)
	}
	if slices.ContainsFunc(c.deciding, restsOnJudge) {
		sentence += " As judged."
	}
	if slices.ContainsFunc(ComparisonRemarks(c.Comparison), func(r Remark) bool { return r.Tone == Caution || r.Tone == Bad }) {
		lead = "Read the cautions:"
	}
	return sentence, lead
}

// closingLine adds a sentence and then, if there is an action, its lead and its command.
func (p *Page) closingLine(sentence, lead string, action *notice.Action) {
	if p.style.Markdown {
		line := "**" + EscapeMarkdown(sentence) + "**"
		if action != nil {
			line += " " + lead + " " + codeSpan(Line(p.style.Commands.Action(*action)))
		}
		p.paragraph(line)
		return
	}
	line := p.paint(Strong, Line(sentence))
	if action != nil {
		line += " " + lead + " " + p.paint(Accent, Line(p.style.Commands.Action(*action)))
	}
	p.text.WriteString(line + "\n")
}
