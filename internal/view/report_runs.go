package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

func (e *evaluation) drawMetrics(p *Page) {
	e.drawCostAndSpeed(p)
	// Turns and tool calls say something only of agents and conversations.
	usual := map[string]float64{results.Turns: 1, results.ToolCalls: 0, results.ReplayMismatches: -1}
	var names []string
	for _, a := range e.arms {
		for _, m := range a.Metrics {
			floor, counted := usual[m.Metric]
			if (m.Unit == "" || counted && m.Mean.Point > floor) && !slices.Contains(names, m.Metric) {
				names = append(names, m.Metric)
			}
		}
	}
	if len(names) == 0 {
		return
	}
	table := Table{Columns: []Column{{Title: "metric", Shrinks: true}, armColumn, {Title: "mean"}, {Title: "p50"}, {Title: "p95"}, {Title: "no value", Right: true}}}
	notes, unbounded := remarks{arms: len(e.arms)}, false
	for _, name := range names {
		title := name
		for _, a := range e.arms {
			m := a.Metric(name)
			if m == nil {
				continue
			}
			table.Add(Cells(title, a.label, Interval(m.Mean, Number), Interval(m.P50, Number), Interval(m.P95, Number), countIfAny(m.Missing))...)
			title = ""
			if m.Mean.Defined() && math.IsInf(m.Mean.High, 1) {
				unbounded = true
			}
			if m.MissingReason != nil {
				notes.add(a.name, Plain, "Where "+name+" has no value, "+Excerpt(m.MissingReason.Text, reasonWidth))
			}
		}
	}
	p.Heading("Metrics", "for one trace")
	p.Table(table)
	notes.draw(p)
	if unbounded {
		p.Note(Faint, "A mean has no interval under %d cases or groups, which can miss a rare large value.", estimate.MinMeanClusters)
	}
}

func (e *evaluation) drawCostAndSpeed(p *Page) {
	table := Table{Columns: []Column{armColumn, {Title: "mean cost"}, {Title: "latency p50"}, {Title: "latency p95"}}}
	notes := remarks{arms: len(e.arms)}
	for _, a := range e.arms {
		row := Cells(a.label, "", "", "")
		if cost := a.Metric(results.Cost); cost != nil {
			row[1].Text = Interval(cost.Mean, Money)
			if cost.Missing > 0 {
				notes.add(a.name, Plain, fmt.Sprintf("The cost of %s is unknown, and left out.", Plural(cost.Missing, "trace")))
			}
		}
		if latency := a.Metric(results.Latency); latency != nil {
			row[2].Text, row[3].Text = Interval(latency.P50, Duration), Interval(latency.P95, Duration)
		}
		if row[1].Text+row[2].Text != "" {
			table.Add(row...)
		}
	}
	if len(table.Rows) > 0 {
		p.Heading("Cost and speed", "of the application, for one trace")
		p.Table(table)
		notes.draw(p)
	}
}

func (e *evaluation) drawRuns(p *Page) {
	table := Table{Columns: []Column{armColumn, {Title: "run"}}}
	for _, title := range []string{"cases", "traces", "reused", "app failed", "errors", "not run", "calls", "spent"} {
		table.Columns = append(table.Columns, Column{Title: title, Right: true})
	}
	notes := remarks{arms: len(e.arms)}
	for _, a := range e.arms {
		row := Cells(a.Arm, a.ID, Count(a.Cases), Count(a.Traces), countIfAny(a.Reused),
			countIfAny(a.ApplicationFailures), countIfAny(a.Errors), countIfAny(a.NotRun), countIfAny(a.Usage.Calls), Spent(a.Usage))
		row[5].Tone, row[6].Tone = Caution, Bad
		if a.Recorded {
			row[4].Text = ""
		}
		if a.Recorded && a.Usage.Calls == 0 {
			row[9].Text = ""
		}
		table.Add(row...)
		remarkOnRun(&notes, a)
	}
	heading := "Run"
	if len(e.arms) > 1 {
		heading = "Runs"
	}
	p.Heading(heading, "")
	p.Table(table)
	notes.draw(p)
}

// Spent writes what some calls cost. A plus marks calls of unknown cost.
func Spent(usage evidence.Usage) string {
	switch {
	case usage.Unmetered == 0:
		return Money(usage.Cost.USD())
	case usage.Cost == 0:
		return "unknown"
	}
	return Money(usage.Cost.USD()) + "+"
}

func remarkOnRun(notes *remarks, a arm) {
	const messageWidth = 300
	for _, m := range a.ErrorMessages {
		notes.add(a.name, Bad, fmt.Sprintf("%s in %s: %s", Plural(m.Count, "error"), cmp.Or(m.Stage, "running the case"), Excerpt(m.Message, messageWidth)))
	}
	var failures []string
	for _, kind := range []struct {
		status evidence.ExecutionStatus
		verb   string
	}{{evidence.Crashed, "crashed"}, {evidence.TimedOut, "timed out"}, {evidence.Refused, "refused"}} {
		if n := a.Statuses[kind.status]; n > 0 {
			failures = append(failures, fmt.Sprintf("%s in %s", kind.verb, Plural(n, "trace")))
		}
	}
	if failures != nil {
		notes.add(a.name, Caution, "The application "+prose.List(failures)+", counted as FAIL.")
	}
	if n := a.Statuses[evidence.TurnLimit]; n > 0 {
		notes.add(a.name, Plain, Plural(n, "trace")+" hit the turn limit.")
	}
	if n := a.Statuses[evidence.Interrupted]; n > 0 {
		notes.add(a.name, Plain, Plural(n, "trace")+" ended early, as after an outage.")
	}
	remarkOnCuts(notes, a)
	if a.IncompleteCaptures > 0 {
		notes.add(a.name, Caution, "The capture of "+Plural(a.IncompleteCaptures, "trace")+" is incomplete.")
	}
	if a.Usage.Unmetered > 0 {
		notes.add(a.name, Faint, Plural(a.Usage.Unmetered, "call")+" had no known price: unmetered, not free.")
	}
	if a.Clusters > 0 && a.Clusters < stats.FewClusters {
		size := sampleSize{a.Cases, a.Clusters}
		notes.add(a.name, Caution, "With only "+size.independent()+" the intervals say little: add "+size.unit()+"s.")
	}
	for _, note := range Remarks(Plain, a.Notices...) {
		notes.addRemark(a.name, note)
	}
}

func remarkOnCuts(notes *remarks, a arm) {
	if a.Truncated > 0 {
		notes.add(a.name, Caution, "In "+Plural(a.Truncated, "trace")+" the reply was cut short at its output limit, and judged as it stood. "+
			"Reasoning counts towards max_tokens.")
	}
	for _, c := range a.Criteria {
		if c.Truncated > 0 {
			notes.add(a.name, Caution, fmt.Sprintf("The judge of %s was cut short at its output limit in %s, counted as UNKNOWN: raise its max_tokens.",
				c.Criterion, Plural(c.Truncated, "verdict")))
		}
	}
}

func countIfAny[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return Count(n)
}
