package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

const verdictWidth = len("NOT JUDGEABLE")

func reviewCell(verdict evidence.ReviewVerdict) Cell {
	tones := map[evidence.ReviewVerdict]Tone{evidence.ReviewPass: Good, evidence.ReviewFail: Bad, evidence.NotJudgeable: Caution}
	return Cell{verdict.Words(), tones[verdict]}
}

// Review shows one review in a line or two.
func Review(p *Page, r evidence.Review) {
	var text string
	if r.Step > 0 {
		text = fmt.Sprintf("at step %d: ", r.Step)
	}
	if r.Verdict != evidence.ReviewPass || r.Note != "" {
		text += cmp.Or(r.Note, "(the note is not in this store)") + "\n"
	}
	p.Field(reviewCell(r.Verdict), verdictWidth, text+fmt.Sprintf("by %s (%s), against %s", r.Reviewer, r.Source, r.BasisName))
}

func drawCaseReviews(p *Page, c *cases.Case) {
	if len(c.Reviews) > 0 {
		p.Heading("Reviews", "of the whole case")
	}
	for _, r := range c.Reviews {
		Review(p, r)
	}
}

// ReviewList shows reviews under their traces. The basis is as the user named it, if they did.
func ReviewList(p *Page, list app.ReviewList, basis string) {
	entries := list.Reviews
	p.Lead("%s of %s traces.", Plural(len(entries), "review"), cmp.Or(string(list.Split), "train and dev"))
	for _, e := range entries {
		p.Heading(e.Name, fmt.Sprintf("%s, trace %s, execution %s, capture %s",
			e.Arm, e.Trace.Short(), strings.ReplaceAll(string(e.Execution), "_", " "), e.Capture))
		Review(p, e.Review)
		if e.Cited != nil {
			p.Field(Cell{fmt.Sprintf("step %d", e.Step), Faint}, verdictWidth, Excerpt(stepText(*e.Cited), 2*p.Width()))
		}
	}
	if len(entries) == 0 {
		p.Next(Suggest(notice.ReviewNext.On(list.FirstRun).With(notice.Basis, basis), "review a trace"))
	} else {
		p.Next(Suggest(notice.Show.On(entries[0].Run, entries[0].Trace.Short()), "one trace, step by step"))
	}
}

// NextReview shows a trace to review, and how to answer. The basis is as the user named it, if they did.
func NextReview(p *Page, next app.NextReview, basis string) {
	c := next.Case
	if c == nil {
		p.Lead("No further train or dev trace is waiting: %s reviewed against %s.", Count(next.Done), next.Basis.Name)
		p.Next(Suggest(notice.ReviewList.On(next.Run).With(notice.Basis, basis), "read the reviews"))
		return
	}
	traceToReview(p, next.Basis, c, next.Waiting)
	// The notes are in double quotes, as people will type theirs.
	add := p.Commands().Action(notice.ReviewAdd.On(c.Run, c.TraceID.Short()).With(notice.Basis, basis))
	var steps []Step
	if len(next.Basis.Lacks(c.Item, *c.Trace)) == 0 {
		steps = []Step{{Command: add + " pass"}, {Command: add + ` fail --step N --note "what is wrong"`}}
	}
	p.Next(append(steps, Step{Command: add + ` not-judgeable --note "what is missing"`})...)
}

func traceToReview(p *Page, basis review.Basis, c *cases.Case, waiting int) {
	p.Lead("Review %s of %s against %s. %s waiting.", c.Name, c.Arm, basis.Name, Plural(waiting, "trace"))
	p.Text(Faint, "Trace %s. Execution %s, capture %s.", c.TraceID.Short(), strings.ReplaceAll(string(c.Trace.Execution), "_", " "), c.Trace.Capture)
	if lacking := basis.Lacks(c.Item, *c.Trace); len(lacking) > 0 {
		p.Text(Caution, "The basis needs %s, so this trace is NOT JUDGEABLE.", prose.List(lacking))
	}
	p.Heading("Basis", "")
	p.Field(Cell{basis.Name, Faint}, max(fieldWidth, Width(basis.Name)), basis.Text)
	drawItem(p, c)
	p.Heading("Trace", "")
	Steps(p, c.Trace)
	for _, gap := range c.Trace.Gaps {
		p.Note(Caution, "Not captured: %s", gap)
	}
}

// ReviewAdded says what was recorded. The basis is as the user named it, if they did.
func ReviewAdded(p *Page, added app.AddedReview, basis string) {
	p.Lead("Recorded a review of %s (trace %s).", added.CaseName, added.Trace.Short())
	Review(p, added.Review)
	p.Next(Suggest(notice.ReviewNext.On(added.Run).With(notice.Basis, basis), "the next trace"))
}

// Reviews sums up what reviewers found.
func Reviews(p *Page, result app.Reviews) {
	var total summary.ReviewSummary
	for _, run := range result.Runs {
		for _, s := range run.Reviews {
			total.Pass, total.Fail, total.NotJudgeable = total.Pass+s.Pass, total.Fail+s.Fail, total.NotJudgeable+s.NotJudgeable
			total.Reviewed += s.Reviewed
		}
	}
	if total.Reviewed == 0 {
		p.Lead("No trace has been reviewed.")
	} else {
		p.Lead("Reviews found %s PASS, %s FAIL and %s NOT JUDGEABLE.", Count(total.Pass), Count(total.Fail), Count(total.NotJudgeable))
	}
	if result.SpentUSD > 0 {
		p.Text(Faint, "This cost %s.", Money(result.SpentUSD))
	}
	ReviewSummaries(p, result.Runs)
	const shown = 5
	if len(result.Rejected) > 0 {
		p.Heading("Replies not accepted", Count(len(result.Rejected))+" in all")
	}
	for _, r := range result.Rejected[:min(len(result.Rejected), shown)] {
		p.Field(Cell{Text: r.Trace.Short(), Tone: Faint}, len(r.Trace.Short()), r.Reason)
	}
	var steps []Step
	if total.Fail > 0 {
		steps = append(steps, Suggest(notice.ReviewList.With(notice.Verdict, "fail"), "read the first failures"))
	}
	p.Next(append(steps, Suggest(notice.ReviewNext.On(result.Runs[0].Run), "review a trace yourself"))...)
}

// ReviewSummaries draws a table of what reviewers found, unless there is nothing.
func ReviewSummaries(p *Page, arms []app.RunReviews) {
	table := Table{Columns: []Column{
		armColumn, {Title: "basis", Shrinks: true}, {Title: "by"}, {Title: "PASS", Right: true}, {Title: "FAIL", Right: true},
		{Title: "NOT JUDGEABLE", Right: true}, {Title: "disputed", Right: true}, {Title: "unreviewed", Right: true}, {Title: "pass rate"},
	}}
	notes := remarks{arms: len(arms)}
	for _, a := range arms {
		versions := map[string]map[evidence.ID]bool{}
		for _, s := range a.Reviews {
			if versions[s.Basis] == nil {
				versions[s.Basis] = map[evidence.ID]bool{}
			}
			versions[s.Basis][s.BasisID] = true
		}
		for _, s := range a.Reviews {
			basis, rate := s.Basis, Cell{}
			if len(versions[basis]) > 1 {
				basis += " " + s.BasisID.Short()[:6]
			}
			if s.PassRate != nil {
				rate = RateCell(*s.PassRate)
			}
			share := fmt.Sprintf("%s (%s)", Count(s.NotJudgeable), Percent(s.NotJudgeableShare))
			table.Add(append(Cells(a.Arm, basis, string(s.Source), Count(s.Pass), Count(s.Fail), share, countIfAny(s.Disputed), countIfAny(s.Unreviewed)), rate)...)
			if s.Unreviewed > 0 {
				notes.add(a.Arm, Faint, "The traces reviewed are no random sample, so their counts are not a rate.")
			}
			if s.ContractGaps > 0 {
				notes.add(a.Arm, Caution, Plural(s.ContractGaps, "trace")+" met the capture contract and still could not be judged: capture more.")
			}
		}
	}
	if len(table.Rows) > 0 {
		p.Heading("Reviews", "of whole cases")
		p.Table(table)
		notes.draw(p)
	}
}

func (e *evaluation) drawReviews(p *Page) {
	arms := make([]app.RunReviews, len(e.arms))
	for i, a := range e.arms {
		arms[i] = app.RunReviews{Run: a.ID, Arm: a.name, Reviews: a.Reviews}
	}
	ReviewSummaries(p, arms)
}
