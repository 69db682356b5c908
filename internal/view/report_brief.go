package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/summary"
)

// mostInFull is the most criteria that get a section without --details. "all" is not counted.
const mostInFull = 1

// hasManyCriteria reports whether a section for each criterion would run past a screen.
func hasManyCriteria(criteria [][]entry) bool {
	names := map[string]bool{}
	for _, entries := range criteria {
		if !entries[0].Derived() {
			names[entries[0].Criterion] = true
		}
	}
	return len(names) > mostInFull
}

// drawBrief puts every rate in one table. It leaves out other figures, and nothing that
// changes what one of these means.
func (e *evaluation) drawBrief(p *Page, criteria [][]entry) {
	const mostAcross = 3
	e.drawIncomplete(p)
	headline := e.headline(criteria)
	p.Lead("%s", headline)
	if also := alsoLeading(criteria); len(also) == 1 {
		drawAnswerAfter(p, headline, also[0])
	}
	p.Text(Faint, "%s", e.scope())
	p.Gap()
	switch table := e.criteriaByArms(criteria); {
	case len(e.arms) == 1:
		p.Plot(table, briefPlot(criteria))
	case len(e.arms) <= mostAcross:
		p.Table(table)
	default:
		p.Table(e.armsByCriteria(criteria))
	}
	p.Remarks(e.briefRemarks(criteria)...)
	p.Gap()
	notes := remarks{arms: len(e.arms)}
	for _, a := range e.arms {
		p.Note(Faint, "%s", runInALine(a))
		remarkOnRun(&notes, a)
	}
	notes.draw(p)
	p.Note(Faint, "--details adds %s.", prose.List(e.leftToDetails(criteria)))
}

// briefTitle tells a criterion from one of the same name that was measured otherwise.
func briefTitle(criteria [][]entry, i int) string {
	first := criteria[i][0]
	for j, other := range criteria {
		switch {
		case j == i || other[0].Criterion != first.Criterion:
		case other[0].Version != first.Version:
			return fmt.Sprintf("%s (version %d)", first.Criterion, first.Version)
		default:
			return fmt.Sprintf("%s (as for %s)", first.Criterion, first.arm.name)
		}
	}
	return first.Criterion
}

func entryOf(entries []entry, a arm) (_ entry, found bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.arm.RunReport == a.RunReport })
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

// criteriaByArms has a row for each criterion, and the arms side by side.
func (e *evaluation) criteriaByArms(criteria [][]entry) Table {
	table := Table{Columns: []Column{{Title: "criterion", Shrinks: true, Names: true}}}
	for _, a := range e.arms {
		table.Columns = append(table.Columns, Column{Title: cmp.Or(a.label, "pass rate"), Shrinks: Width(a.label) > len("100.0% (100.0-100.0)")})
	}
	table.Columns = append(table.Columns, Column{Title: "basis"}, Column{Title: "unknown", Right: true}, Column{Title: "n/a", Right: true})
	for i, entries := range criteria {
		row := Cells(briefTitle(criteria, i))
		for _, a := range e.arms {
			cell := Cell{None, Faint}
			if found, ok := entryOf(entries, a); ok {
				cell = RateCell(found.Best())
			}
			row = append(row, cell)
		}
		table.Add(append(row,
			Cell{Text: forEachArm(entries, basisInAWord)},
			Cell{forEachArm(entries, func(e entry) string { return countIfAny(e.Verdicts.Unknown) }), Caution},
			Cell{Text: forEachArm(entries, func(e entry) string { return countIfAny(e.NotApplicable) })},
		)...)
	}
	return table
}

// forEachArm writes a value once if the arms share it, and else each arm's in turn.
func forEachArm(entries []entry, value func(entry) string) string {
	var values []string
	for _, e := range entries {
		values = append(values, value(e))
	}
	if len(slices.Compact(slices.Clone(values))) == 1 {
		return values[0]
	}
	for i := range values {
		values[i] = cmp.Or(values[i], "0")
	}
	return strings.Join(values, " / ")
}

// armsByCriteria has a row for each arm. With no room for more columns, each cell says what its rate rests on.
func (e *evaluation) armsByCriteria(criteria [][]entry) Table {
	table := Table{Columns: []Column{armColumn}}
	for i := range criteria {
		table.Columns = append(table.Columns, Column{Title: briefTitle(criteria, i)})
	}
	for _, a := range e.arms {
		row := Cells(a.label)
		for _, entries := range criteria {
			found, ok := entryOf(entries, a)
			if !ok {
				row = append(row, Cell{None, Faint})
				continue
			}
			cell := RateCell(found.Best())
			if found.Basis != estimate.Exact {
				cell.Text += " " + basisInAWord(found)
			}
			if found.Verdicts.Unknown > 0 {
				cell.Text += ", " + Count(found.Verdicts.Unknown) + " unknown"
			}
			if found.NotApplicable > 0 {
				cell.Text += ", " + Count(found.NotApplicable) + " n/a"
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

func basisInAWord(e entry) string {
	switch e.Basis {
	case estimate.Exact:
		return "exact check"
	case estimate.OwnLabels:
		return "corrected"
	case estimate.LabelsAlone:
		return "by labels"
	case estimate.Borrowed:
		return "borrowed"
	case estimate.AsJudged:
		return "as judged"
	default:
		return "needs labels"
	}
}

func briefPlot(criteria [][]entry) Plot {
	var bars []Bar
	for _, entries := range criteria {
		bars = append(bars, Bar{Estimate: entries[0].Best()})
	}
	return RatePlot(bars)
}

// briefRemarks says each thing once, after the criteria that it holds for.
func (e *evaluation) briefRemarks(criteria [][]entry) []Remark {
	all := slices.Concat(criteria...)
	byCriterion := remarks{arms: -1} // even one that holds for them all names them
	for i, entries := range criteria {
		byArm := remarks{arms: len(entries)}
		for _, each := range entries {
			remarkInBrief(&byArm, each)
		}
		for _, remark := range byArm.merged() {
			byCriterion.addRemark(briefTitle(criteria, i), remark)
		}
	}
	notes := byCriterion.merged()
	if slices.ContainsFunc(all, func(e entry) bool { return e.Corrected == nil && e.UnknownRange != nil }) {
		notes = append(notes, remarkf(Caution, "Rates leave out UNKNOWN verdicts, and their intervals allow for either answer."))
	}
	return notes
}

// remarkInBrief is [remarkOn] without what the table shows.
func remarkInBrief(notes *remarks, e entry) {
	// With fewer UNKNOWN verdicts than this, their reason can wait for the details.
	const manyUnknown = 0.1
	brief := *e.CriterionReport
	if e.Derived() || e.Judged.UnknownRate < manyUnknown && e.Judged.Defined() {
		brief.UnknownReason = nil
	}
	brief.NotApplicable, brief.WithProbability, brief.Unjudged = 0, 0, 0
	remarkOn(notes, entry{e.arm, &brief})
	if e.Corrected != nil && e.Labels != nil && e.Labels.Source != evidence.ByPerson {
		notes.add(e.arm.name, Plain, "The labels are from "+e.Labels.Maker()+".")
	}
}

func runInALine(a arm) string {
	line := "Run " + a.ID
	if a.label != "" {
		line = a.label + ", run " + a.ID
	}
	line += ": " + Plural(a.Traces, "trace")
	if a.Reused > 0 && !a.Recorded {
		line += ", " + Count(a.Reused) + " reused"
	}
	if !a.Recorded || a.Usage.Calls > 0 {
		line += ", " + Plural(a.Usage.Calls, "call") + ", spent " + Spent(a.Usage)
	}
	return line + "."
}

// leftToDetails names what only the full report has.
func (e *evaluation) leftToDetails(criteria [][]entry) []string {
	entries := slices.Concat(criteria...)
	parts := []string{"each criterion in full"}
	if slices.ContainsFunc(entries, func(e entry) bool { return len(e.Slices) > 0 }) {
		parts = append(parts, "tags")
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return len(e.PassK) > 0 }) {
		parts = append(parts, "repeats")
	}
	if slices.ContainsFunc(e.arms, func(a arm) bool { return len(a.Reviews) > 0 }) {
		parts = append(parts, "reviews")
	}
	if slices.ContainsFunc(e.arms, func(a arm) bool {
		return slices.ContainsFunc(a.Metrics, func(m summary.MetricReport) bool { return m.Unit == "" })
	}) {
		parts = append(parts, "your metrics")
	}
	if slices.ContainsFunc(e.arms, func(a arm) bool { return a.Metric(results.Cost) != nil || a.Metric(results.Latency) != nil }) {
		parts = append(parts, "cost", "speed")
	}
	return parts
}
