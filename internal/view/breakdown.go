package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// mostParts is how many rows a breakdown's table shows: a month of days.
const mostParts = 31

// drawBreakdowns draws each run's rates by period or by column, in place of its report.
func (e *evaluation) drawBreakdowns(p *Page) {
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
		for i := range a.Criteria {
			drawParts(p, a.Breakdown, &a.Criteria[i])
		}
		drawPartMetrics(p, a)
		p.Gap()
		p.Remarks(BreakdownRemarks(a.RunReport)...)
	}
}

// BreakdownAnswer says what a run's breakdown shows. The first sentence matters most.
func BreakdownAnswer(run *summary.RunReport) []string { return breakdownAnswer(newArm(run)) }

func breakdownAnswer(a arm) (sentences []string) {
	b := a.Breakdown
	overall := headline((&evaluation{arms: []arm{a}}).criteria())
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

// latestDrops lists the drops of a breakdown, which may be nil, from the latest back.
func latestDrops(b *summary.Breakdown) []summary.Shift {
	if b == nil {
		return nil
	}
	drops := slices.DeleteFunc(slices.Clone(b.Changes), func(c summary.Shift) bool { return !c.Drop })
	// The combination of criteria drops with any one of them.
	if own := slices.DeleteFunc(slices.Clone(drops), func(c summary.Shift) bool { return c.Criterion == evidence.All }); len(own) > 0 {
		drops = own
	}
	slices.SortStableFunc(drops, func(x, y summary.Shift) int { return cmp.Compare(y.On, x.On) })
	return drops
}

func dropSentence(a arm, drop summary.Shift) string {
	subject := fmt.Sprintf("%q", drop.Criterion)
	if drop.Criterion == evidence.All {
		subject = "all criteria together"
	}
	before, after, how := drop.Before.Judged, drop.After.Judged, ", as judged"
	corrected := drop.Before.Corrected != nil && drop.After.Corrected != nil
	switch {
	case drop.InLabels && corrected:
		before, after, how, corrected = drop.Before.Best(), drop.After.Best(), ", by the labels", false
	case drop.InLabels:
		return fmt.Sprintf("DROP: by the labels, %s fell on %s from %s on.", a.name, subject, drop.On)
	case drop.After.Basis == estimate.Exact:
		how = ""
	}
	sentence := fmt.Sprintf("DROP on %s: %s fell on %s from %s to %s%s.", drop.On, a.name, subject, Rate(before), Rate(after), how)
	if corrected {
		sentence += fmt.Sprintf(" Corrected by labels, that is from %s to %s.", Rate(drop.Before.Best()), Rate(drop.After.Best()))
	}
	changes := a.Breakdown.Changes
	if i := slices.IndexFunc(changes, func(c summary.Shift) bool { return c.Criterion == drop.Criterion && c.On > drop.On }); i >= 0 && !changes[i].Drop {
		sentence += fmt.Sprintf(" It rose again on %s.", changes[i].On)
	}
	return sentence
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

// partTitle names what the parts of a breakdown are.
func partTitle(b *summary.Breakdown) string {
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
		{Title: partTitle(b), Shrinks: true}, {Title: "traces", Right: true}, {Title: judged}, {Title: "corrected"}, {Title: "unknown", Right: true}, {},
	}}
	var bars []Bar
	borrowed := false
	for _, part := range parts {
		rate := part.Criterion(c.Criterion)
		row := Cells(PartName(b, part), Count(part.Traces), "", "", "", "")
		if c.Judge != "" || c.Derived() {
			row[2] = RateCell(asJudged(entry{CriterionReport: &summary.CriterionReport{Rate: rate.Rate}}))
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
	table := Table{Columns: []Column{{Title: partTitle(a.Breakdown), Shrinks: true}}}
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

// BreakdownRemarks says what the test for drops can and cannot see in a run.
func BreakdownRemarks(run *summary.RunReport) (remarks []Remark) {
	b := run.Breakdown
	if !b.OfTime {
		return nil
	}
	for _, c := range run.Criteria {
		if c.Derived() || slices.ContainsFunc(b.Changes, func(change summary.Shift) bool { return change.Criterion == c.Criterion && change.Drop }) {
			continue
		}
		if earlier, later, fell := fellInLabels(b, c.Criterion); fell {
			remarks = append(remarks, remarkf(Caution, "By their own labels, %s is well below %s on %q. The test for drops goes by the judge, which may have missed one.", later, earlier, c.Criterion))
		}
		if c.Verdicts.Unknown*20 > c.Verdicts.Total() {
			remarks = append(remarks, remarkf(Caution, "%s on %q are UNKNOWN, which could hide a drop.", Plural(c.Verdicts.Unknown, "verdict"), c.Criterion))
		}
	}
	return append(remarks, remarkf(Faint, "Days are in UTC. Look as often as daily: the chance that a steady rate is ever flagged stays under 5%%."))
}

// fellInLabels finds the last period whose own labels put it wholly below the labelled one before it.
func fellInLabels(b *summary.Breakdown, criterion string) (earlier, later string, fell bool) {
	var last *summary.Part
	for i, part := range b.Parts {
		rate := part.Criterion(criterion)
		if part.Name == "" || rate.Corrected == nil || rate.Basis == estimate.Borrowed {
			continue
		}
		if last != nil && rate.Corrected.High < last.Criterion(criterion).Corrected.Low {
			earlier, later, fell = PartName(b, *last), PartName(b, part), true
		}
		last = &b.Parts[i]
	}
	return earlier, later, fell
}

// trendSteps suggests a report by day for a run that says when its traces started, and
// after that report, the failures since the latest drop.
func (e *evaluation) trendSteps() []Step {
	for _, a := range e.arms {
		if a.Breakdown == nil && a.Dated {
			return []Step{Suggest(notice.Report.On(a.handle).With(notice.By, "day"), "has it dropped lately?")}
		}
		if drops := latestDrops(a.Breakdown); len(drops) > 0 {
			show := notice.Show.On(a.handle).With(notice.Criterion, drops[0].Criterion).With(notice.Since, drops[0].On)
			return []Step{Suggest(show, "what failed since the drop")}
		}
	}
	return nil
}
