package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func drawRepeats(p *Page, criteria [][]entry) {
	entries := slices.DeleteFunc(slices.Concat(criteria...), func(e entry) bool { return len(e.PassK) == 0 })
	if len(entries) == 0 {
		return
	}
	most := len(slices.MaxFunc(entries, func(a, b entry) int { return len(a.PassK) - len(b.PassK) }).PassK)
	ks := slices.Compact([]int{2, max((most+2)/2, 2), most})
	table := Table{Columns: []Column{{Title: "criterion", Shrinks: true}, armColumn}}
	for _, k := range ks {
		table.Columns = append(table.Columns, Column{Title: fmt.Sprintf("pass^%d", k)})
	}
	table.Columns = append(table.Columns, Column{Title: "unstable", Right: true})
	for i, e := range entries {
		row := Cells(e.Criterion, e.arm.label)
		if i > 0 && e.Criterion == entries[i-1].Criterion {
			row[0].Text = ""
		}
		for _, k := range ks {
			row = append(row, Cell{Text: None})
			if k <= len(e.PassK) {
				row[len(row)-1] = RateCell(e.PassK[k-1])
			}
		}
		table.Add(append(row, Cell{Text: Count(e.Unstable)})...)
	}
	p.Heading("Repeats", "uncorrected")
	p.Table(table)
	p.Note(Faint, "pass^k: k tries of a case all pass. Unstable cases both passed and failed.")
}

// tagRates is one tag's rate in each arm.
type tagRates struct {
	tag   string
	cases int
	// rates has an N of 0 for an arm without a rate.
	rates []stats.Estimate
	// marks say where a rate has another basis than its table's heading.
	marks []string
}

// ceiling is the mean upper limit. Sorting by it puts first the tags that are
// surely weak, and not those that are merely small.
func (t *tagRates) ceiling() float64 {
	total, n := 0.0, 0.0
	for _, rate := range t.rates {
		if rate.N > 0 {
			total, n = total+rate.High, n+1
		}
	}
	return total / n
}

func (t *tagRates) cell(arm int) Cell {
	if t.rates[arm].N == 0 {
		return Cell{Text: None}
	}
	cell := RateCell(t.rates[arm])
	cell.Text += t.marks[arm]
	return cell
}

// drawSlices shows the weakest tags first, since those are what an average hides.
func drawSlices(p *Page, entries []entry) {
	tags, how := weakestTags(entries)
	if len(tags) == 0 {
		return
	}
	// Many arms go down the page, which leaves room for few tags across it.
	const mostAcross, mostDown = 3, 10
	armsDown := len(entries) > mostAcross
	mostTags := mostDown
	if armsDown {
		mostTags = mostAcross
	}
	shown := tags[:min(len(tags), mostTags)]
	detail := how + ", weakest first"
	if len(shown) < len(tags) {
		detail = fmt.Sprintf("%s, the weakest %d of %s; --json has them all", how, len(shown), Count(len(tags)))
	}
	p.Heading(entries[0].Criterion+" by tag", detail)
	if armsDown {
		p.Table(armsByTags(entries, shown))
	} else {
		drawTagsByArms(p, entries, shown, how)
	}
	if slices.ContainsFunc(shown, func(t *tagRates) bool { return slices.Contains(t.marks, borrowedMark) }) {
		p.Note(Faint, "* borrowed, for lack of %d labels with that tag: it holds only if the judge errs there as it does elsewhere.", stats.MinLabels)
	}
}

const borrowedMark = "*"

func drawTagsByArms(p *Page, entries []entry, shown []*tagRates, how string) {
	table := Table{Columns: []Column{{Title: "tag", Shrinks: true}, {Title: "cases", Right: true}}}
	for _, e := range entries {
		table.Columns = append(table.Columns, Column{Title: cmp.Or(e.arm.label, how)})
	}
	var bars []Bar
	for _, t := range shown {
		row := Cells(t.tag, Count(t.cases))
		for arm := range entries {
			row = append(row, t.cell(arm))
		}
		table.Add(row...)
		bars = append(bars, Bar{Estimate: t.rates[0]})
	}
	if len(entries) == 1 {
		p.Plot(table, RatePlot(bars))
	} else {
		p.Table(table)
	}
}

func armsByTags(entries []entry, tags []*tagRates) Table {
	const tagWidth = 20
	table := Table{Columns: []Column{armColumn}}
	for _, t := range tags {
		table.Columns = append(table.Columns, Column{Title: fmt.Sprintf("%s (%s)", Truncate(t.tag, tagWidth), Count(t.cases))})
	}
	for arm, e := range entries {
		row := Cells(e.arm.label)
		for _, t := range tags {
			row = append(row, t.cell(arm))
		}
		table.Add(row...)
	}
	return table
}

// WeakestSlices lists a criterion's slices in the order of a report, and then those that have no rate.
func WeakestSlices(c *summary.CriterionReport) []summary.Slice {
	ceiling := func(s summary.Slice) float64 {
		if !s.Best().Defined() {
			return math.Inf(1)
		}
		return s.Best().High
	}
	return slices.SortedFunc(slices.Values(c.Slices), func(a, b summary.Slice) int {
		return cmp.Or(cmp.Compare(ceiling(a), ceiling(b)), cmp.Compare(a.Tag, b.Tag))
	})
}

// weakestTags uses corrected rates only if every arm has some, so that the arms compare.
func weakestTags(entries []entry) (tags []*tagRates, how string) {
	corrected := !slices.ContainsFunc(entries, func(e entry) bool {
		return len(e.Slices) > 0 && !slices.ContainsFunc(e.Slices, func(s summary.Slice) bool { return s.Corrected != nil })
	})
	byName := map[string]*tagRates{}
	for arm, e := range entries {
		for _, slice := range e.Slices {
			mark := ""
			switch {
			case !corrected:
				slice.Corrected = nil
			case slice.Basis == estimate.Borrowed:
				mark = borrowedMark
			case slice.Basis == estimate.AsJudged:
				mark = " as judged"
			case slice.Basis == estimate.Exact:
				mark = " as checked"
			}
			rate := slice.Best()
			if !rate.Defined() {
				continue
			}
			if byName[slice.Tag] == nil {
				byName[slice.Tag] = &tagRates{tag: slice.Tag, rates: make([]stats.Estimate, len(entries)), marks: make([]string, len(entries))}
			}
			t := byName[slice.Tag]
			t.rates[arm], t.marks[arm], t.cases = rate, mark, max(t.cases, slice.Cases)
		}
	}
	tags = slices.SortedFunc(maps.Values(byName), func(a, b *tagRates) int {
		return cmp.Or(cmp.Compare(a.ceiling(), b.ceiling()), cmp.Compare(a.tag, b.tag))
	})
	switch {
	case corrected:
		return tags, "corrected"
	case entries[0].Basis == estimate.Exact:
		return tags, "pass rate"
	}
	return tags, "as judged"
}
