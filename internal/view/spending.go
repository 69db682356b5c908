package view

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/summary"
)

// savingKinds are the ways in which a run can cost less than its calls' standard prices.
var savingKinds = []struct {
	// title heads a column, and means completes "saved by".
	title, means string
	of           func(summary.Savings) float64
}{
	{"cache", "the provider's cache", func(s summary.Savings) float64 { return s.CacheUSD }},
	{"reuse", "reusing stored results", func(s summary.Savings) float64 { return s.ReuseUSD }},
	{"batch", "batches", func(s summary.Savings) float64 { return s.BatchUSD }},
	{"tier", "the service tier", func(s summary.Savings) float64 { return s.TierUSD }},
	{"early stop", "stopping early", func(s summary.Savings) float64 { return s.EarlyStopUSD }},
}

// SpentOn names what a run paid for.
func SpentOn(item summary.SpendingItem) string {
	switch item.Kind {
	case summary.ForCriterion:
		return "judging " + item.Name
	case summary.ForMetric:
		return "measuring " + item.Name
	case summary.ForUnitemized:
		return "not itemized"
	default:
		return "the " + string(item.Kind)
	}
}

// Saved writes a saving, which may be negative, or nothing for none.
func Saved(usd float64) string {
	switch {
	case usd < 0:
		return "-" + Money(-usd)
	case usd > 0:
		return Money(usd)
	}
	return ""
}

// HasMoney reports whether a run spent or saved anything that is known.
func HasMoney(s *summary.Spending) bool {
	return s != nil && slices.ContainsFunc(s.Items, func(item summary.SpendingItem) bool {
		return item.SpentUSD > 0 || item.Saved != summary.Savings{}
	})
}

// SavingsInWords says what some runs saved and what they paid extra, or is empty if neither.
func SavingsInWords(saved ...summary.Savings) string {
	var less, more []string
	for _, kind := range savingKinds {
		var usd float64
		for _, s := range saved {
			usd += kind.of(s)
		}
		if usd > 0 {
			less = append(less, Money(usd)+" by "+kind.means)
		} else if usd < 0 {
			more = append(more, Money(-usd)+" for "+kind.means)
		}
	}
	switch {
	case less != nil && more != nil:
		return fmt.Sprintf("Saved %s. Paid an extra %s.", prose.List(less), prose.List(more))
	case less != nil:
		return "Saved " + prose.List(less) + "."
	case more != nil:
		return "Paid an extra " + prose.List(more) + "."
	}
	return ""
}

// drawSpending shows where the money went. If that is one thing for each arm, the
// table of runs has said it all but for the savings.
func (e *evaluation) drawSpending(p *Page) {
	table := Table{Columns: []Column{armColumn, {Title: "for", Shrinks: true}, {Title: "calls", Right: true}, {Title: "spent", Right: true}}}
	for _, kind := range savingKinds {
		table.Columns = append(table.Columns, Column{Title: kind.title, Right: true})
	}
	var saved []summary.Savings
	for _, a := range e.arms {
		if !HasMoney(a.Spending) {
			continue
		}
		saved = append(saved, a.Spending.Saved)
		label := a.label
		for _, item := range a.Spending.Items {
			row := Cells(label, SpentOn(item), countIfAny(item.Usage.Calls), Spent(item.Usage))
			for _, kind := range savingKinds {
				row = append(row, Cell{Text: Saved(kind.of(item.Saved)), Tone: Faint})
			}
			table.Add(row...)
			label = ""
		}
	}
	words := SavingsInWords(saved...)
	if len(table.Rows) > len(saved) {
		aside := ""
		if words != "" {
			aside = "and what was saved"
		}
		p.Heading("Where the money went", aside)
		p.Table(table)
	}
	if words != "" {
		p.Note(Faint, "%s", words)
	}
}
