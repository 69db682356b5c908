package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Inspection draws the cases on which arms differ, cut to a few lines each unless full.
func Inspection(p *Page, in *summary.Inspection, full bool, scope []notice.Argument) {
	first, last := in.Arms[0].Name, in.Arms[len(in.Arms)-1].Name
	share := Count(in.Matching) + " of " + Plural(in.Compared, "case")
	switch {
	case in.Focus == summary.Unstable:
		p.Lead("%s both passed and failed %s among their repeats.", share, spoken(in.Subject))
	case in.Focus != summary.Differing:
		p.Lead("On %s, %s %s %s against %s.", spoken(in.Subject), last, in.Focus, share, first)
	case len(in.Arms) == 2:
		p.Lead("On %s, %s and %s differ on %s: %s won %s and lost %s.", spoken(in.Subject), first, last, share, last, Count(in.Wins), Count(in.Losses))
	default:
		p.Lead("On %s, the %d arms differ on %s.", spoken(in.Subject), len(in.Arms), share)
	}
	p.Remarks(sideRemarks(in.Arms...)...)
	lines := 3
	if full {
		lines = 0
	}
	drawContrasts(p, in, lines)
	if shown := in.Offset + len(in.Cases); shown < in.Matching {
		p.Gap()
		p.Text(Faint, "%s more: add --offset %d, or --limit 0 for all.", Count(in.Matching-shown), shown)
	}
	var steps []Step
	if len(in.Cases) > 0 && in.Cases[0].Name != "" {
		steps = append(steps, Suggest(notice.Show.On(in.Cases[0].Name), "see one case whole"))
	}
	switch {
	case len(in.Arms) == 2:
		steps = append(steps, Suggest(measuring(in.Subject, scope, notice.Compare.On(first, last)), "is the difference real?"))
	case len(in.Arms) > 2:
		steps = append(steps, Suggest(measuring(in.Subject, scope, notice.Leaderboard.On()), "rank the arms"))
	case in.Matching == 0:
		steps = append(steps, Suggest(notice.Eval.With(notice.Arm, in.Arms[0].Arm).With(notice.Repeats, "5"), "run each case several times"))
	}
	p.Next(steps...)
}

// drawContrasts cuts each text to so many lines, or with 0 leaves it whole.
func drawContrasts(p *Page, in *summary.Inspection, lines int) {
	const mostNameWidth = 22
	width := fieldWidth
	for _, c := range in.Cases {
		for _, a := range c.Answers {
			if len(in.Arms) <= 2 {
				width = min(max(width, Width(answerCell(in, a).Text)), mostNameWidth)
			}
		}
	}
	cut := func(text string) string {
		if lines == 0 {
			return text
		}
		const wasted = 6 // by wrapping a line
		return Excerpt(text, lines*(p.Width()-len(indent)-width-gutter-wasted)+wasted)
	}
	for _, c := range in.Cases {
		p.Gap()
		p.Field(Cell{cmp.Or(c.Name, "(no text)"), Strong}, width, cut(c.Input.String()))
		if !c.Reference.IsZero() {
			p.Field(Cell{"reference", Faint}, width, cut(c.Reference.String()))
		}
		for _, alike := range groupAlike(in, c.Answers) {
			drawAnswer(p, in, alike, width, cut)
		}
	}
}

// drawContrastTable puts two arms' answers side by side, where cells can wrap.
func drawContrastTable(p *Page, in *summary.Inspection) {
	const width = 200
	table := Table{Columns: []Column{{Title: "case"}, {Title: in.Arms[0].Name}, {Title: in.Arms[1].Name}}}
	for _, c := range in.Cases {
		row := Cells(c.Name+": "+Excerpt(c.Input.String(), width), "", "")
		for _, a := range c.Answers {
			cell := &row[1+slices.IndexFunc(in.Arms, func(side summary.Side) bool { return side.Name == a.Arm })]
			cell.Text = strings.TrimSuffix(answerCell(in, a).Text, " "+a.Arm)
			if a.Output != nil {
				cell.Text += ": " + Excerpt(*a.Output, width)
			}
		}
		table.Add(row...)
	}
	p.Table(table)
}

// groupAlike joins the answers of many arms that say the same and fared the same.
func groupAlike(in *summary.Inspection, answers []summary.Answer) (groups [][]summary.Answer) {
	for _, a := range answers {
		i := slices.IndexFunc(groups, func(group []summary.Answer) bool {
			b := group[0]
			return a.Output != nil && b.Output != nil && *a.Output == *b.Output && a.Outcome == b.Outcome && a.Value == b.Value
		})
		if i < 0 || len(in.Arms) <= 2 {
			groups = append(groups, []summary.Answer{a})
		} else {
			groups[i] = append(groups[i], a)
		}
	}
	if len(in.Arms) > 2 {
		slices.SortStableFunc(groups, func(x, y []summary.Answer) int { return cmp.Compare(y[0].Value, x[0].Value) })
	}
	return groups
}

// answerCell says how an answer fared, and whose it is unless there are many arms.
func answerCell(in *summary.Inspection, a summary.Answer) Cell {
	cell := Cell{Text: InUnit(in.Unit)(a.Value)}
	if in.IsRate() {
		cell = OutcomeCell(a.Outcome)
		if a.Of > 1 {
			times := int(math.Round(a.Value * float64(a.Of)))
			if cell.Tone == Bad {
				times = a.Of - times
			}
			cell.Text += fmt.Sprintf(" %d/%d", times, a.Of)
		}
	}
	if len(in.Arms) == 2 {
		cell.Text += " " + a.Arm
	}
	return cell
}

func drawAnswer(p *Page, in *summary.Inspection, alike []summary.Answer, width int, cut func(string) string) {
	a, text := alike[0], "(its text is not stored here)"
	if a.Output != nil {
		text = cmp.Or(cut(*a.Output), "(empty)")
	}
	if len(in.Arms) > 2 {
		arms := make([]string, len(alike))
		for i, same := range alike {
			arms[i] = same.Arm
		}
		text += "  [" + strings.Join(arms, ", ") + "]"
	}
	if a.Reason != "" {
		text += "\n↳ " + cut(a.Reason)
	}
	p.Field(answerCell(in, a), width, text)
}
