package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/summary"
)

// ClassTerms explains the columns of a table of classes.
const ClassTerms = "Precision: how often the answer is right when it names the class. Recall: how often a case of the class is answered right."

// Confusions returns a criterion's confusion matrix, with a sentence on how to read it. If
// there are more than mostAcross classes, it lists the commonest mistakes instead.
func Confusions(classes []summary.Class, mostAcross int) (table Table, caption string) {
	if len(classes) > mostAcross {
		return commonestMistakes(classes)
	}
	const titleWidth = 16
	table.Columns = []Column{{Title: "reference", Shrinks: true}}
	for _, class := range classes {
		table.Columns = append(table.Columns, Column{Title: Truncate(class.Name, titleWidth), Right: true})
	}
	anyOther := slices.ContainsFunc(classes, func(c summary.Class) bool { return c.Other > 0 })
	if anyOther {
		table.Columns = append(table.Columns, Column{Title: noClass, Right: true})
	}
	for k, class := range classes {
		counts := class.PredictedAs
		if anyOther {
			counts = append(slices.Clip(counts), class.Other)
		}
		row := Cells(class.Name)
		for as, count := range counts {
			cell := Cell{Text: Count(count)}
			if as == k {
				cell.Tone = Strong
			} else if count == 0 {
				cell.Tone = Faint
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table, "Confusion matrix: a row for each reference, and a column for each answer."
}

const noClass = "(no class)"

func commonestMistakes(classes []summary.Class) (table Table, caption string) {
	const most = 10
	type mistake struct {
		reference, answer string
		count             int
	}
	var mistakes []mistake
	for k, class := range classes {
		for as, count := range class.PredictedAs {
			if as != k && count > 0 {
				mistakes = append(mistakes, mistake{class.Name, classes[as].Name, count})
			}
		}
		if class.Other > 0 {
			mistakes = append(mistakes, mistake{class.Name, noClass, class.Other})
		}
	}
	if len(mistakes) == 0 {
		return table, "No class was taken for another."
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return b.count - a.count })
	table.Columns = []Column{{Title: "reference", Shrinks: true}, {Title: "answer", Shrinks: true}, {Title: "times", Right: true}}
	for _, m := range mistakes[:min(len(mistakes), most)] {
		table.Add(Cells(m.reference, m.answer, Count(m.count))...)
	}
	return table, "The commonest mistakes. The report's JSON has the whole confusion matrix."
}

// drawClasses shows each arm's classes or, of many, those most surely missed.
func drawClasses(p *Page, entries []entry) {
	const mostDown, mostAcross = 20, 10
	for _, e := range entries {
		if len(e.Classes) == 0 {
			continue
		}
		shown, detail := e.Classes, e.arm.label
		if len(shown) > mostDown {
			shown = slices.SortedStableFunc(slices.Values(shown), func(a, b summary.Class) int { return cmp.Compare(a.Recall.High, b.Recall.High) })[:mostDown]
			detail = fmt.Sprintf("%s, the weakest %d of %d; --json has them all", e.arm.name, mostDown, len(e.Classes))
		}
		table := Table{Columns: []Column{{Title: "class", Shrinks: true}, {Title: "actual", Right: true}, {Title: "predicted", Right: true}, {Title: "precision"}, {Title: "recall"}}}
		for _, class := range shown {
			precision := Cell{Text: None}
			if class.Precision.Defined() {
				precision = RateCell(class.Precision)
			}
			table.Add(append(Cells(class.Name, Count(class.Actual), Count(class.Predicted)), precision, RateCell(class.Recall))...)
		}
		p.Heading(e.Criterion+" by class", detail)
		p.Table(table)
		p.Note(Faint, "%s", ClassTerms)
		matrix, caption := Confusions(e.Classes, mostAcross)
		p.Gap()
		p.Table(matrix)
		p.Note(Faint, "%s", caption)
	}
}
