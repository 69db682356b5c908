package view

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
)

// ForecastLead says what an evaluation would call and cost in all.
func ForecastLead(f app.Forecast) string {
	switch f.Calls {
	case 0:
		return "This would make no calls."
	case f.UnmeteredCalls:
		return fmt.Sprintf("This would make about %s, whose cost assay cannot see.", Plural(f.Calls, "call"))
	}
	if f.SameCallsUSD != nil {
		return fmt.Sprintf("This would cost about %s if the application makes the model calls that it made before. If they have all changed, "+
			"it would make about %s and cost about %s.", Money(*f.SameCallsUSD), Plural(f.Calls, "call"), Money(f.CostUSD))
	}
	return fmt.Sprintf("This would make about %s and cost about %s.", Plural(f.Calls, "call"), Money(f.CostUSD))
}

// Forecast draws what an evaluation would do and cost.
func Forecast(p *Page, f app.Forecast) {
	p.Lead("%s", ForecastLead(f))
	table := Table{Columns: []Column{
		{Title: "arm", Shrinks: true}, {Title: "evaluation", Shrinks: true}, {Title: "executions", Right: true},
		{Title: "target calls", Right: true}, {Title: "participant calls", Right: true}, {Title: "judge calls", Right: true}, {Title: "cost", Right: true},
	}}
	var total evidence.Usage
	for _, run := range f.Runs {
		usage, participants := run.Target.Plus(run.Participants).Plus(run.Judges), ""
		if run.Participants.Calls > 0 {
			participants = Count(run.Participants.Calls)
		}
		total = total.Plus(usage)
		table.Add(Cells(run.Arm, run.Evaluation, Count(run.Executions), Count(run.Target.Calls), participants, Count(run.Judges.Calls), Spent(usage))...)
	}
	p.Gap()
	p.Table(table)
	if total.InputTokens > 0 {
		basis := "the text and from earlier runs"
		if slices.ContainsFunc(f.Runs, func(run app.RunForecast) bool { return !run.FromEarlierRuns }) {
			basis = "the text"
		}
		p.Note(Faint, "Tokens are estimated from %s: %s in and %s out. Equal outputs are judged once.", basis, Count(total.InputTokens), Count(total.OutputTokens))
	}
	if f.BatchedCalls > 0 {
		p.Note(Plain, "Providers' batches already hold %s, which will not be paid for again. The figures above include them.", Plural(f.BatchedCalls, "call"))
	}
	drawCheaperWay(p, f)
	if f.UnmeteredCalls > 0 && f.UnmeteredCalls < f.Calls {
		p.Note(Caution, "The cost leaves out %s with no known price.", Plural(f.UnmeteredCalls, "call"))
	}
	if f.CapUSD > 0 && f.UnmeteredCalls > 0 {
		p.Note(Caution, "The cap of %s covers the model calls of a function. It covers other costs only if they are reported as usage: cost_usd, or a model and tokens.", Money(f.CapUSD))
	}
	if f.CapUSD > 0 && f.CostUSD > f.CapUSD {
		p.Note(Caution, "The cap of %s would stop it early. Raise max_cost_usd, or use --sample.", Money(f.CapUSD))
	}
}

// drawCheaperWay names the cheapest way to get the same results.
func drawCheaperWay(p *Page, f app.Forecast) {
	switch {
	case f.Cheaper == nil && f.Cheapest:
		p.Note(Faint, "This is the cheapest way to get these results.")
	case f.Cheaper == nil:
	case f.Cheaper.Batch:
		p.Note(Plain, "The cheapest way to the same results is --batch: about %s, if the provider takes batches and you can wait for them.", Money(f.Cheaper.CostUSD))
	default:
		p.Note(Plain, "The cheapest way to the same results is without --batch, where the provider's cache serves: about %s.", Money(f.Cheaper.CostUSD))
	}
}
