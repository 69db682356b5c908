package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/text/prose"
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

// ReviewList shows reviews under their traces.
func ReviewList(p *Page, entries []review.Entry, split evidence.Split) {
	p.Lead("%s of %s traces.", Plural(len(entries), "review"), cmp.Or(string(split), "train and dev"))
	for _, e := range entries {
		p.Heading(e.Name, fmt.Sprintf("%s, trace %s, execution %s, capture %s",
			e.Arm, e.Trace.Short(), strings.ReplaceAll(string(e.Execution), "_", " "), e.Capture))
		Review(p, e.Review)
		if e.Cited != nil {
			p.Field(Cell{fmt.Sprintf("step %d", e.Step), Faint}, verdictWidth, Excerpt(stepText(*e.Cited), 2*p.Width()))
		}
	}
}

// NextReview shows a basis and a trace to review against it.
func NextReview(p *Page, basis review.Basis, c *cases.Case, waiting int) {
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

// ArmReviews is the summaries of one arm's run.
type ArmReviews struct {
	Run     string                 `json:"run"`
	Arm     string                 `json:"arm"`
	Reviews []report.ReviewSummary `json:"reviews"`
}

// ReviewSummaries draws a table of what reviewers found, unless there is nothing.
func ReviewSummaries(p *Page, arms []ArmReviews) {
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
	arms := make([]ArmReviews, len(e.arms))
	for i, a := range e.arms {
		arms[i] = ArmReviews{a.ID, a.name, a.Reviews}
	}
	ReviewSummaries(p, arms)
}
