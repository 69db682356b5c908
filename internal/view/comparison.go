package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// comparisonPage is a comparison being drawn.
type comparisonPage struct {
	*Page
	comparison
	// interval describes the intervals.
	interval string
}

// Comparison draws B against A. Scope holds the arguments that narrowed the cases,
// which the suggested commands repeat.
func Comparison(p *Page, c *summary.Comparison, scope []notice.Argument) {
	page := comparisonPage{Page: p, comparison: newComparison(c), interval: "95% interval"}
	if len(page.deciding) > 1 {
		page.interval = fmt.Sprintf("intervals widened for %d tests", len(page.deciding))
	}
	p.Lead("%s", page.headline())
	p.Remarks(page.scopeRemarks()...)
	drawChanges(p, c)
	page.drawCriteria()
	page.drawMetrics("Metrics", "the mean for one case", slices.DeleteFunc(slices.Clone(c.Metrics), func(r estimate.Result) bool { return !r.Decides }))
	p.Remarks(page.resultRemarks()...)
	page.drawMetrics("Cost and speed", "the mean for one case; these decide nothing", page.beside)
	page.drawSlices()
	page.drawFlipped()
	p.Next(page.nextSteps(scope)...)
}

func (c comparisonPage) columns(subject string) []Column {
	return []Column{
		{Title: subject, Shrinks: true}, {Title: c.A.Name, Right: true, Shrinks: true, Names: true}, {Title: c.B.Name, Right: true, Shrinks: true, Names: true},
		{Title: "difference"}, {Title: "verdict"},
	}
}

// verdictCell gives no verdict while a run is incomplete.
func (c comparisonPage) verdictCell(verdict stats.Verdict) Cell {
	if !c.A.Complete || !c.B.Complete {
		return Cell{"none yet", Faint}
	}
	return VerdictCell(verdict)
}

func (c comparisonPage) resultRow(r estimate.Result) []Cell {
	return append(Cells(r.Name(), level(r.Subject, r.A), level(r.Subject, r.B), Difference(r.Subject, r.Difference)), c.verdictCell(r.Verdict))
}

func (c comparisonPage) drawCriteria() {
	if len(c.Criteria) == 0 {
		return
	}
	table := Table{Columns: c.columns("criterion")}
	var differences []stats.Estimate
	for _, r := range c.Criteria {
		if r.Sampled() {
			// The arms' rates are the judge's, so they go on the row of its difference.
			row := c.resultRow(r)
			var a, b Cell
			if r.CorrectedA != nil {
				a.Text, b.Text = level(r.Subject, *r.CorrectedA), level(r.Subject, *r.CorrectedB)
			}
			table.Add(row[0], a, b, row[3], row[4])
			table.Add(Cell{"  as judged", Faint}, Cell{row[1].Text, Faint}, Cell{row[2].Text, Faint}, Cell{Difference(r.Subject, r.Judged.Difference), Faint}, Cell{})
			differences = append(differences, r.Difference, r.Judged.Difference)
			continue
		}
		table.Add(c.resultRow(r)...)
		differences = append(differences, r.Difference)
	}
	c.Heading("Pass rates", phrases(Plural(c.Cases, "case"), "differences in points", c.interval))
	c.Plot(table, differencePlot(c.Criteria[0].Subject, differences))
}

func (c comparisonPage) drawMetrics(title, detail string, results []estimate.Result) {
	if len(results) == 0 {
		return
	}
	table := Table{Columns: c.columns("metric")}
	for _, r := range results {
		row := c.resultRow(r)
		if !r.Decides {
			row[4], table.Columns[4].Title = Cell{Text: map[stats.Verdict]string{stats.Better: "lower", stats.Worse: "higher"}[r.Verdict]}, ""
		}
		table.Add(row...)
	}
	c.Heading(title, detail)
	c.Table(table)
}

// focus is the result that most deserves a closer look.
func (c comparisonPage) focus() estimate.Result {
	return c.deciding[max(slices.IndexFunc(c.deciding, func(r estimate.Result) bool {
		return r.Verdict == c.Verdict && r.Wins+r.Losses > 0
	}), 0)]
}

// drawSlices shows the focus's worst slices, and any whose verdict is not its measure's.
func (c comparisonPage) drawSlices() {
	const most = 6
	for _, r := range c.deciding {
		parts := slices.DeleteFunc(slices.Clone(r.Slices), func(part estimate.Slice) bool { return part.Total() == r.Total() })
		overall := r.Verdict
		if r.Sampled() {
			overall = r.Judged.Verdict
		}
		slices.SortStableFunc(parts, func(x, y estimate.Slice) int { return cmp.Compare(netShare(x.Pairs), netShare(y.Pairs)) })
		table := Table{Columns: []Column{{Title: "tag", Shrinks: true}, {Title: "cases", Right: true}, {Title: "difference"}, {Title: "verdict"}}}
		var differences []stats.Estimate
		for n, part := range parts {
			if part.Verdict != stats.Inconclusive && part.Verdict != overall || n < most && r.Name() == c.focus().Name() {
				table.Add(append(Cells(part.Tag, Count(part.Total()), Difference(r.Subject, part.Difference)), c.verdictCell(part.Verdict))...)
				differences = append(differences, part.Difference)
			}
		}
		if differences == nil {
			continue
		}
		detail := "worst first; these decide nothing"
		if r.Sampled() {
			detail = "as judged, " + detail
		}
		c.Heading(r.Name()+" by tag", detail)
		c.Plot(table, differencePlot(r.Subject, differences))
		if rest := len(parts) - len(differences); rest > 0 {
			c.Note(Faint, "%s: see --json.", Plural(rest, "other tag"))
		}
	}
}

func netShare(p stats.Pairs) float64 { return float64(p.Wins-p.Losses) / float64(p.Total()) }

func (c comparisonPage) drawFlipped() {
	table := Table{Columns: []Column{{Title: "", Shrinks: true}, {Title: "won", Right: true}, {Title: "lost", Right: true}, {Title: "same", Right: true}}}
	for _, r := range c.deciding {
		if r.Wins+r.Losses > 0 {
			table.Add(Cells(r.Name(), Count(r.Wins), Count(r.Losses), Count(r.Ties))...)
		}
	}
	if len(table.Rows) == 0 {
		return
	}
	title := "Cases that flipped"
	if slices.ContainsFunc(c.deciding, estimate.Result.Sampled) {
		title += ", as judged"
	}
	if r := c.focus(); len(table.Rows) == 1 && r.Wins+r.Losses > 0 {
		c.Heading(title, fmt.Sprintf("on %s, %s won %s and lost %s", spoken(r.Subject), c.B.Name, Count(r.Wins), Count(r.Losses)))
	} else {
		c.Heading(title, "for "+c.B.Name)
		c.Table(table)
	}
	switch {
	case c.Flipped == nil:
	case c.style.Markdown:
		drawContrastTable(c.Page, c.Flipped)
	default:
		drawContrasts(c.Page, c.Flipped, 2)
	}
}

func (c comparisonPage) nextSteps(scope []notice.Argument) (steps []Step) {
	a, b := c.A.Name, c.B.Name
	for _, side := range [...]summary.Side{c.A, c.B} {
		if !side.Complete {
			return []Step{Suggest(notice.Report.With(notice.Arm, side.Run), "see why it is incomplete")}
		}
	}
	if len(c.deciding) == 0 {
		return []Step{Suggest(notice.Judge.With(notice.Arm, a).With(notice.Arm, b), "apply the criteria in assay.yaml")}
	}
	if c.A.Arm == c.B.Arm && (len(c.Changes) == 0 || summary.OnlyCasesDiffer(c.Changes)) {
		return []Step{Suggest(notice.Runs.On(c.B.Arm), "find the runs that differ")}
	}
	if r := c.focus(); r.Wins+r.Losses > 0 {
		steps = append(steps, Suggest(measuring(r.Subject, scope, notice.Inspect.On(a, b)), "read the cases"))
	}
	unlabelled, helps := estimate.PairsToLabel(c.Criteria)
	if helps && !baseline.IsName(a) && !baseline.IsName(b) && !slices.Contains(scope, notice.Argument{Option: notice.AsJudged}) {
		draw := notice.LabelsDraw.With(notice.Arm, a).With(notice.Versus, b).With(notice.Criterion, unlabelled.Criterion)
		why := "correct the judge"
		if !unlabelled.NeedsPairs() {
			why = "narrow the interval"
			if unlabelled.UnlabelledPairs == 0 {
				draw = draw.Set(notice.Reissue)
			}
		}
		steps = append(steps, Suggest(draw.With(notice.Out, "pairs.csv"), why))
	}
	if c.Verdict == stats.Better && !c.B.StoppedEarly && !baseline.IsName(b) {
		steps = append(steps, Suggest(notice.RunPromote.On(b).With(notice.Reason, "It beats "+a+" on "+prose.List(c.with(stats.Better))), "make it the baseline"))
	}
	if len(steps) == 0 {
		steps = append(steps, Suggest(notice.Report.On(c.B.Run), "see its rates"))
	}
	return steps
}
