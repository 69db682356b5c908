package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/text/prose"
)

// Cases lists a page of a run's cases, each in a few lines. They were chosen by a query
// and, unless it is empty, by weighing against a requirement.
func Cases(p *Page, list cases.CaseList, query cases.Query, requirement string) {
	p.Lead("%s", listed(list, query, requirement))
	// Two lines, less what wrapping wastes.
	room := 2*(p.Width()-len(indent)-fieldWidth-gutter) - 12
	for place, c := range list.Cases {
		caseHeading(p, &c)
		p.Field(Cell{"input", Faint}, fieldWidth, Excerpt(c.Item.Case.Input.String(), room))
		if !c.Item.Reference.IsZero() {
			p.Field(Cell{"reference", Faint}, fieldWidth, Excerpt(c.Item.Reference.String(), room))
		}
		if list.With != nil {
			p.Note(Strong, "%s", cmp.Or(list.Name, list.Arm))
		}
		drawListedAnswer(p, &c, query, room)
		for _, beside := range list.With {
			p.Note(Strong, "%s", cmp.Or(beside.Name, beside.Arm))
			if other := beside.Cases[place]; other != nil {
				drawListedAnswer(p, other, query, room)
			} else {
				p.Note(Faint, "Not in this run.")
			}
		}
	}
	if shown := list.Offset + len(list.Cases); shown < list.Matching {
		p.Gap()
		p.Text(Faint, "%s more: add --offset %d, or --limit 0 for all.", Count(list.Matching-shown), shown)
	}
}

// drawListedAnswer shows what one run did on a listed case, in at most room characters a field.
func drawListedAnswer(p *Page, c *cases.Case, query cases.Query, room int) {
	if query.Metric != "" && c.Trace != nil {
		p.Field(Cell{"metric", Faint}, fieldWidth, MetricOf(c, query.Metric))
	}
	if c.Trace != nil && c.Trace.Execution.Failed() {
		p.Field(Cell{strings.ReplaceAll(string(c.Trace.Execution), "_", " "), Bad}, fieldWidth, Excerpt(failureOf(c.Trace), room))
		for _, v := range c.Verdicts {
			if v.Violation { // any other verdict would only say so again
				p.Field(OutcomeCell(v.Outcome), fieldWidth, explained(v, Excerpt(v.Reason, 2*room)))
			}
		}
		return
	}
	if c.Trace != nil {
		p.Field(Cell{"output", Faint}, fieldWidth, cmp.Or(Excerpt(c.Trace.Output(), room), "(empty)"))
	}
	notable := slices.DeleteFunc(slices.Clone(c.Verdicts), func(v cases.CaseVerdict) bool {
		return v.Criterion != query.Criterion && v.Answer() != evidence.Fail && (v.Answer() != evidence.Unknown || unlabelled(v))
	})
	if len(notable) == 0 {
		notable = slices.DeleteFunc(slices.Clone(c.Verdicts), func(v cases.CaseVerdict) bool { return v.Answer() != evidence.Pass })
	}
	for _, v := range notable {
		p.Field(OutcomeCell(v.Answer()), fieldWidth, explained(v, Excerpt(v.Reason, 2*room)))
	}
	drawErrors(p, c)
}

// MetricOf names a metric with a case's value of it.
func MetricOf(c *cases.Case, name string) string {
	for _, m := range slices.Backward(c.Metrics) {
		if m.Metric == name {
			return name + " " + InUnit(m.Unit)(m.Value)
		}
	}
	return name + " not measured"
}

func listed(list cases.CaseList, query cases.Query, requirement string) string {
	var beside []string
	for _, other := range list.With {
		beside = append(beside, cmp.Or(other.Name, other.Arm))
	}
	name, what := cmp.Or(list.Name, list.Arm), Chosen(query, requirement, beside)
	if what == "" && list.NotRun > 0 {
		return fmt.Sprintf("%s has %s of %s (run %s).", name, Count(list.Rows-list.NotRun), Plural(list.Rows, "planned trace"), list.Run)
	}
	if what == "" {
		return fmt.Sprintf("%s has %s (run %s).", name, Plural(list.Rows, "trace"), list.Run)
	}
	return fmt.Sprintf("%s: %s %s (run %s).", name, ShareListed(list.Matching, list.Rows, query), what, list.Run)
}

// ShareListed says how many traces or cases a query chose, and of how many.
func ShareListed(matching, of int, query cases.Query) string {
	noun := "trace"
	if query.Contrasts() {
		noun = "case"
	}
	return Count(matching) + " of " + Plural(of, noun)
}

var stateWords = map[cases.State]string{
	cases.Failed: "failed", cases.Passed: "passed", cases.Unknown: "got an UNKNOWN",
	cases.Errored: "did not finish", cases.Unstable: "belong to unstable cases",
	cases.Lost: "went worse", cases.Won: "went better", cases.Different: "went better or worse",
}

// Chosen says what the rows of a list have in common, to follow [ShareListed]. Beside names
// the arms beside the first. It is empty if no row was left out.
func Chosen(query cases.Query, requirement string, beside []string) string {
	var states, clauses []string
	for _, state := range query.States {
		states = append(states, stateWords[state])
	}
	if states != nil {
		clause, measure := strings.Join(states, " or "), query.Criterion
		if query.Contrasts() {
			clause, measure = clause+" than in "+strings.Join(beside, " or "), cmp.Or(query.Criterion, query.Metric)
		}
		if measure != "" {
			clause += fmt.Sprintf(" on %q", measure)
		}
		clauses = append(clauses, clause)
	}
	if bounds := boundsInWords(query.ByMetric); bounds != "" {
		clauses = append(clauses, fmt.Sprintf("have %s of %s", query.Metric, bounds))
	}
	if query.Search != "" {
		clauses = append(clauses, fmt.Sprintf("mention %q", query.Search))
	}
	if clauses != nil && len(beside) > 0 && !query.Contrasts() {
		clauses[len(clauses)-1] += " here or in " + strings.Join(beside, " or ")
	}
	if requirement != "" {
		clauses = slices.Insert(clauses, 0, "weighed against "+requirement)
	}
	if clauses == nil {
		return ""
	}
	return prose.List(clauses)
}

func boundsInWords(b cases.ByMetric) string {
	var bounds []string
	if b.Min != nil {
		bounds = append(bounds, "at least "+strconv.FormatFloat(*b.Min, 'f', -1, 64))
	}
	if b.Max != nil {
		bounds = append(bounds, "at most "+strconv.FormatFloat(*b.Max, 'f', -1, 64))
	}
	return strings.Join(bounds, " and ")
}
