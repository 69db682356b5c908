package view

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
)

// Forecast draws what an evaluation would do and cost.
func Forecast(p *Page, f app.Forecast) {
	switch f.Calls {
	case 0:
		p.Lead("This would make no calls.")
	case f.UnmeteredCalls:
		p.Lead("This would make about %s, whose cost assay cannot see.", Plural(f.Calls, "call"))
	default:
		p.Lead("This would make about %s and cost about %s.", Plural(f.Calls, "call"), Money(f.CostUSD))
	}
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
		p.Note(Faint, "Tokens are estimated from the text: %s in and %s out. Equal outputs are judged once.", Count(total.InputTokens), Count(total.OutputTokens))
	}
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
