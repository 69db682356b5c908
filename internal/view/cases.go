package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/text/prose"
)

const fieldWidth = len("reference")

// OutcomeCell writes an outcome in its colour.
func OutcomeCell(outcome evidence.Outcome) Cell {
	switch outcome {
	case evidence.Pass:
		return Cell{"PASS", Good}
	case evidence.Fail:
		return Cell{"FAIL", Bad}
	case evidence.Unknown:
		return Cell{"UNKNOWN", Caution}
	case evidence.NotApplicable:
		return Cell{"n/a", Faint}
	}
	return Cell{"pending", Caution}
}

func caseHeading(p *Page, c *cases.Case) {
	details := []string{string(c.Split)}
	if c.Trace != nil && c.Item.Name != "" {
		details = []string{"trace " + c.TraceID.Short(), string(c.Split)}
	}
	if c.Repeat > 0 {
		details = append(details, "repeat "+strconv.Itoa(c.Repeat+1))
	}
	p.Heading(cmp.Or(c.Name, "(evidence deleted)"), strings.Join(append(details, c.Item.Tags...), ", "))
}

// unlabelled reports whether a criterion without a judge still waits for a label.
func unlabelled(v cases.CaseVerdict) bool {
	return v.Judge == "" && v.Label == 0 && v.Outcome == evidence.Unknown
}

func failureOf(trace *evidence.Trace) string {
	for _, step := range slices.Backward(trace.Steps) {
		if step.Kind == evidence.StepError {
			return step.Text
		}
	}
	return trace.Output()
}

// explained gives a verdict's criterion, what else is known of it, and the reason.
func explained(v cases.CaseVerdict, reason string) string {
	var asides []string
	if v.Step > 0 {
		asides = append(asides, "step "+strconv.Itoa(v.Step))
	}
	if v.Probability != nil {
		asides = append(asides, fmt.Sprintf("P(pass) %.2f", *v.Probability))
	}
	if v.Label != 0 {
		asides = append(asides, "labelled "+v.Label.String())
	}
	text := v.Criterion
	if asides != nil {
		text += " (" + strings.Join(asides, ", ") + ")"
	}
	if reason != "" && (v.Judge != "" || v.Label == 0) {
		text += ": " + reason
	}
	return text
}

func drawErrors(p *Page, c *cases.Case) {
	for _, e := range c.Errors {
		p.Field(Cell{"error", Bad}, fieldWidth, strings.TrimPrefix(e.Stage+": ", ": ")+e.Message)
	}
	if c.Trace == nil && !c.Forgotten && len(c.Errors) == 0 {
		p.Note(Caution, "Not run yet.")
	}
}

// Case shows everything that is known of one case in one run.
func Case(p *Page, c *cases.Case) {
	p.Gap()
	p.Lead("%s", caseAnswer(c))
	if c.Trace != nil {
		p.Text(Faint, "Run %s, trace %s, repeat %d, %s split. Execution %s, capture %s.",
			c.Run, c.TraceID.Short(), c.Repeat+1, c.Split, strings.ReplaceAll(string(c.Trace.Execution), "_", " "), c.Trace.Capture)
		for _, gap := range c.Trace.Gaps {
			p.Note(Caution, "Not captured: %s", gap)
		}
	}
	drawItem(p, c)
	if c.Trace != nil {
		p.Heading("Trace", "")
		Steps(p, c.Trace)
		if ending := c.Trace.Ending; ending != nil && ending.Reason != "" && c.Trace.Execution == evidence.Completed {
			p.Note(Faint, "The participant stopped because: %s", ending.Reason)
		}
	}
	if len(c.Verdicts)+len(c.Errors) > 0 {
		p.Heading("Verdicts", "")
	}
	for _, v := range c.Verdicts {
		outcome := OutcomeCell(v.Answer())
		if unlabelled(v) {
			outcome = Cell{"no label", Faint}
		}
		p.Field(outcome, fieldWidth, explained(v, v.Reason))
		if v.Raw != "" {
			p.Field(Cell{"reply", Faint}, fieldWidth, v.Raw)
		}
		for _, l := range v.LabelNotes {
			p.Field(Cell{"note", Faint}, fieldWidth, labelNote(l))
		}
	}
	drawErrors(p, c)
	drawCaseReviews(p, c)
	var values []string
	for _, m := range c.Metrics {
		values = append(values, m.Metric+" "+InUnit(m.Unit)(m.Value))
	}
	if values != nil {
		p.Heading("Metrics", "")
		p.Note(Plain, "%s", strings.Join(values, ", "))
	}
}

func caseAnswer(c *cases.Case) string {
	subject := fmt.Sprintf("On %s, %s", c.Name, c.Arm)
	switch {
	case c.Forgotten:
		return "The evidence of this case was deleted."
	case c.Trace == nil:
		return subject + " has not run."
	}
	var clauses []string
	for _, kind := range []struct {
		outcome evidence.Outcome
		verb    string
	}{{evidence.Fail, "failed"}, {evidence.Unknown, "is UNKNOWN on"}, {evidence.Pass, "passed"}} {
		var names []string
		for _, v := range c.Verdicts {
			if v.Answer() == kind.outcome && !unlabelled(v) {
				names = append(names, v.Criterion)
			}
		}
		if names != nil {
			clauses = append(clauses, kind.verb+" "+prose.List(names))
		}
	}
	return subject + " " + cmp.Or(strings.Join(clauses, "; it "), "has no verdict") + "."
}

// drawItem shows what the trace does not.
func drawItem(p *Page, c *cases.Case) {
	type named struct{ name, text string }
	item := &c.Item
	fields := []named{{"reference", item.Reference.String()}}
	if input := item.Case.Input.String(); c.Trace == nil || !slices.ContainsFunc(c.Trace.Steps, func(s evidence.Step) bool { return s.Text == input }) {
		fields = slices.Insert(fields, 0, named{"input", input})
	}
	for _, step := range item.Case.History {
		fields = append(fields, named{"earlier", string(step.Kind) + ": " + stepText(step)})
	}
	fields = append(fields, named{"contexts", documents(item.Case.Contexts)}, named{"fixtures", item.Case.Fixtures.String()})
	for _, expectation := range item.Expect {
		fields = append(fields, named{"expect", expectation.String()})
	}
	fields = append(fields, named{"group", item.Group}, named{"tags", strings.Join(item.Tags, ", ")})
	metadata := map[string]evidence.Value{}
	maps.Copy(metadata, item.Metadata)
	maps.Copy(metadata, c.Record)
	var columns []string
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		columns = append(columns, Excerpt(name+": "+metadata[name].String(), p.Width()-len(indent)-fieldWidth-gutter))
	}
	fields = append(fields, named{"metadata", strings.Join(columns, "\n")})
	fields = slices.DeleteFunc(fields, func(f named) bool { return f.text == "" })
	if len(fields) > 0 {
		p.Heading("Case", "")
	}
	for _, f := range fields {
		p.Field(Cell{f.name, Faint}, fieldWidth, f.text)
	}
}

// Steps shows a trace's steps by number, each followed by the observations made after it.
func Steps(p *Page, trace *evidence.Trace) {
	digits := len(strconv.Itoa(len(trace.Steps)))
	width := digits + len(" tool result")
	observe := func(after int) {
		for _, o := range trace.Observations {
			if o.After == after {
				p.Field(Cell{strings.Repeat(" ", digits) + " observed", Faint}, width, observation(o))
			}
		}
	}
	observe(0)
	tones := map[evidence.StepKind]Tone{evidence.StepUser: Accent, evidence.StepAssistant: Strong, evidence.StepError: Bad}
	for i, step := range trace.Steps {
		name := fmt.Sprintf("%*d %s", digits, i+1, strings.ReplaceAll(string(step.Kind), "_", " "))
		p.Field(Cell{name, cmp.Or(tones[step.Kind], Faint)}, width, stepText(step))
		observe(i + 1)
	}
}

func stepText(step evidence.Step) string {
	text := step.Text
	switch {
	case step.Kind == evidence.StepToolCall:
		return step.Name + " " + step.Arguments.String()
	case step.Attachment != nil:
		return fmt.Sprintf("%s (%s, %s)", step.Attachment.Name, step.Attachment.MediaType, step.Attachment.Digest.Short())
	case step.Documents != nil:
		text = strings.TrimPrefix(text+"\n"+documents(step.Documents), "\n")
	case text == "":
		text = "(empty)"
	}
	if step.Name != "" {
		text = step.Name + ": " + text
	}
	if step.Choice != nil && step.Choice.Reason != "" {
		text += "\n(chosen because: " + step.Choice.Reason + ")"
	}
	return text
}

func documents(list []evidence.Document) string {
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = fmt.Sprintf("[%s] %s", cmp.Or(d.ID, strconv.Itoa(i+1)), d.Text)
	}
	return strings.Join(lines, "\n")
}

func observation(o evidence.Observation) string {
	value := o.Value.String()
	if o.Lost != "" {
		value = "lost: " + o.Lost
	}
	audience := "judge only"
	if o.Visible {
		audience = "visible"
	}
	return fmt.Sprintf("%s (%s, %s): %s", o.Subject, o.Boundary, audience, value)
}
