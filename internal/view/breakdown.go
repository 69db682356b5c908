package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// mostParts is how many rows a breakdown's table shows: a month of days.
const mostParts = 31

// drawBreakdowns draws each run's rates by period or by column, in place of its report.
func (e *evaluation) drawBreakdowns(p *Page, details bool) {
	for _, a := range e.arms {
		p.Gap()
		one := evaluation{name: e.name, arms: []arm{a}}
		one.drawIncomplete(p)
		sentences := breakdownAnswer(a)
		p.Lead("%s", sentences[0])
		for _, sentence := range sentences[1:] {
			p.Text(Plain, "%s", sentence)
		}
		p.Text(Faint, "%s", one.scope())
		if a.Traces == 0 {
			continue
		}
		isBrief := !details && hasManyCriteria(one.criteria())
		for i := range a.Criteria {
			if !isBrief || standsOut(a.RunReport, &a.Criteria[i]) {
				drawParts(p, a.Breakdown, &a.Criteria[i])
			}
		}
		if !isBrief {
			drawPartMetrics(p, a)
		}
		p.Gap()
		if isBrief {
			p.Note(Faint, "--details adds any other criteria, and the metrics.")
		}
		p.Remarks(BreakdownRemarks(a.RunReport)...)
	}
}

// standsOut reports whether a criterion, among many, has a table of its own: one that dropped
// or that labels correct does, and the combination of them all stands for the rest, if it has a rate.
func standsOut(run *summary.RunReport, c *summary.CriterionReport) bool {
	all := run.Criterion(evidence.All)
	return all == nil || !all.Judged.Defined() || c.Derived() || c.Corrected != nil || hasDropped(run.Breakdown, c.Criterion)
}

// BreakdownAnswer says what the breakdown of a run with some name shows. The first sentence matters most.
func BreakdownAnswer(run *summary.RunReport, name string) []string {
	return breakdownAnswer(arm{RunReport: run, name: name, handle: name})
}

func breakdownAnswer(a arm) (sentences []string) {
	b := a.Breakdown
	one := evaluation{arms: []arm{a}}
	overall := one.headline(one.criteria())
	if !b.OfTime || len(a.Criteria) == 0 || a.Traces == 0 {
		return []string{overall}
	}
	drops := latestDrops(b)
	const most = 5
	for _, drop := range drops[:min(len(drops), most)] {
		sentences = append(sentences, dropSentence(a, drop))
	}
	switch {
	case len(drops) == 0:
		sentences = append(sentences, fmt.Sprintf("No drop is shown in %s: no day is further below the earlier ones than chance could explain.", a.name))
	case len(drops) > most:
		sentences = append(sentences, fmt.Sprintf("Before those, it had %s.", Plural(len(drops)-most, "other drop")))
	}
	return append(sentences, "Over all these days, "+overall)
}

// PartName is the name of a part as tables show it.
func PartName(b *summary.Breakdown, part summary.Part) string {
	switch {
	case part.Name == "" && b.OfTime:
		return "(no time)"
	case part.Name == "":
		return "(none)"
	case b.OfTime && b.By == "month":
		return strings.TrimSuffix(part.Name, "-01")
	}
	return part.Name
}

// PartTitle names what the parts of a breakdown are.
func PartTitle(b *summary.Breakdown) string {
	if b.OfTime && b.By == "week" {
		return "week from"
	}
	return b.By
}

// shownParts returns the latest periods, or the largest other parts, and words for what is left out.
func shownParts(b *summary.Breakdown) (parts []summary.Part, detail string) {
	if len(b.Parts) <= mostParts {
		return b.Parts, ""
	}
	if b.OfTime {
		return b.Parts[len(b.Parts)-mostParts:], fmt.Sprintf("the last %d of %s; --json has them all", mostParts, Count(len(b.Parts)))
	}
	parts = slices.SortedStableFunc(slices.Values(b.Parts), func(x, y summary.Part) int { return y.Traces - x.Traces })
	return parts[:mostParts], fmt.Sprintf("the largest %d of %s; --json has them all", mostParts, Count(len(parts)))
}

func drawParts(p *Page, b *summary.Breakdown, c *summary.CriterionReport) {
	parts, detail := shownParts(b)
	judged := "as judged"
	if c.Basis == estimate.Exact {
		judged = "pass rate"
	}
	table := Table{Columns: []Column{
		{Title: PartTitle(b), Shrinks: true}, {Title: "traces", Right: true}, {Title: judged}, {Title: "corrected"}, {Title: "unknown", Right: true}, {},
	}}
	var bars []Bar
	borrowed := false
	for _, part := range parts {
		rate := part.Criterion(c.Criterion)
		row := Cells(PartName(b, part), Count(part.Traces), "", "", "", "")
		if c.Judge != "" || c.Derived() {
			row[2] = RateCell(rate.AsJudged())
		}
		if rate.Corrected != nil {
			row[3] = RateCell(*rate.Corrected)
		}
		if rate.Basis == estimate.Borrowed {
			row[3].Text, borrowed = row[3].Text+borrowedMark, true
		}
		if rate.Verdicts.Unknown > 0 {
			row[4].Text = Count(rate.Verdicts.Unknown)
		}
		if rate.Drop {
			row[5] = Cell{"DROP", Bad}
		} else if rate.Rise {
			row[5] = Cell{"rise", Good}
		}
		table.Add(row...)
		bars = append(bars, Bar{Estimate: rate.Best()})
	}
	p.Heading(c.Criterion+" by "+b.By, detail)
	if !slices.ContainsFunc(bars, func(bar Bar) bool { return bar.Estimate.Defined() }) {
		p.Note(Faint, "No rate: it needs a judge, or %d labels in one %s.", stats.MinLabels, b.By)
		return
	}
	p.Plot(table, RatePlot(bars))
	if borrowed {
		p.Note(Faint, "* borrowed, for lack of %d labels there: it holds only if the judge errs there as it does elsewhere.", stats.MinLabels)
	}
}

// drawPartMetrics shows speed, cost and the user's own metrics.
func drawPartMetrics(p *Page, a arm) {
	parts, _ := shownParts(a.Breakdown)
	shown := slices.DeleteFunc(slices.Clone(a.Metrics), func(m summary.MetricReport) bool {
		return m.Unit != "" && m.Metric != results.Latency && m.Metric != results.Cost
	})
	if len(shown) == 0 {
		return
	}
	table := Table{Columns: []Column{{Title: PartTitle(a.Breakdown), Shrinks: true}}}
	for _, m := range shown {
		table.Columns = append(table.Columns, Column{Title: m.Metric})
	}
	for _, part := range parts {
		row := Cells(PartName(a.Breakdown, part))
		for _, m := range shown {
			cell := Cell{Text: None}
			if i := slices.IndexFunc(part.Metrics, func(own summary.MetricReport) bool { return own.Metric == m.Metric }); i >= 0 {
				cell.Text = Interval(part.Metrics[i].Mean, InUnit(m.Unit))
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	p.Heading("Means by "+a.Breakdown.By, "for one trace; not tested for drops")
	p.Table(table)
}
