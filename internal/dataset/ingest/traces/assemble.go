package traces

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Assemble turns the spans of one trace, in any order and with any repeats, into
// a conversation. It returns false if they are only notes on a trace that is absent.
func Assemble(spans []Span) (Trace, bool) {
	tree := newTree(spans)
	if len(tree.spans) == 0 && tree.header.Kind == "" {
		return Trace{}, false
	}
	source := spans[0].Trace
	t := New(evidence.Hash("import/trace", source))
	c := tree.conversation()
	last := tree.lastCall()
	returned := tree.outermost(func(s *Span) Content { return s.Out })
	if last == nil {
		returned.Steps = returned.steps(evidence.StepAssistant)
	}
	ofModel := len(c.steps)
	concluded := !returned.Hidden && c.conclude(returned)

	t.Spans, t.Item.Name = len(tree.spans), source
	t.Item.Case = evidence.Case{Source: source, History: c.history}
	t.Execution.Trace.Steps, t.Execution.Usage = c.steps, tree.usage()
	tree.findGaps(&t)
	t.Gaps(returned.Gaps)
	if len(t.Execution.Trace.Gaps) == 0 && tree.lostCalls(c.steps) {
		t.Gap("a model stopped to call a tool, and the call was not recorded")
	}
	if c.asked == "" {
		t.Gap("the user's message was not captured")
	} else {
		t.Item.Case.Input = evidence.Text(c.asked)
	}
	tree.end(&t, last, returned, concluded, len(c.steps) > ofModel)
	tree.describe(&t, last)
	return t, true
}

// answered reports whether the last model call shows how the application replied.
func (t *tree) answered(last *branch, returned Content) bool {
	if last == nil || last.Out.Hidden {
		return false
	}
	output := last.Out.steps(evidence.StepAssistant)
	if slices.ContainsFunc(output, is(evidence.StepToolCall)) {
		// Ending on a call is behaviour only if nothing can have come after it.
		return t.orphans == 0 && !returned.Hidden && t.unfinished() == 0
	}
	return slices.ContainsFunc(output, is(evidence.StepAssistant))
}

func (t *tree) count(match func(*branch) bool) (n int) {
	for _, b := range t.spans {
		if !b.aside && match(b) {
			n++
		}
	}
	return n
}

func (t *tree) unfinished() int {
	return t.count(func(b *branch) bool { return b.End == 0 && b.Kind != "" })
}

func (t *tree) findGaps(trace *Trace) {
	gap := func(n int, one, many string) {
		if n == 1 {
			trace.Gap("1 " + one)
		} else if n > 1 {
			trace.Gap(fmt.Sprint(n, " ", many))
		}
	}
	gap(t.orphans, "span has a parent that is missing", "spans have a parent that is missing")
	gap(t.unfinished(), "span had not ended", "spans had not ended")
	gap(t.count(func(b *branch) bool { return b.In.Hidden || b.Out.Hidden }),
		"span has content that was hidden at its source", "spans have content that was hidden at its source")
	gap(t.count(func(b *branch) bool {
		return b.speaks() && b.Error == "" && (b.In.IsEmpty() || b.Out.IsEmpty() && !b.Out.Refused)
	}),
		"model call was recorded without its messages", "model calls were recorded without their messages")
	trace.Gaps(t.outermost(func(s *Span) Content { return s.In }).Gaps)
	for _, b := range t.spans {
		if !b.aside {
			trace.Gaps(b.Gaps)
		}
		if b.speaks() {
			trace.Gaps(slices.Concat(b.In.Gaps, b.Out.Gaps))
		}
	}
}

// describe keeps what ran, when and for whom. Where spans differ, the call that
// gave the answer has the first word.
func (t *tree) describe(trace *Trace, last *branch) {
	sources := make([]*Span, 0, len(t.spans)+2)
	if last != nil {
		sources = append(sources, &last.Span)
	}
	sources = append(sources, &t.header)
	for _, b := range t.spans {
		if !b.aside {
			sources = append(sources, &b.Span)
		}
	}
	t.describeTime(trace)

	var facts Facts
	var metadata evidence.Value
	var models []string
	name := t.header.Name
	scores := map[string]evidence.Value{}
	for _, s := range sources {
		facts = facts.Or(s.Facts)
		trace.Item.Tags = append(trace.Item.Tags, s.Tags...)
		name = cmp.Or(name, s.TraceName)
		if s.Kind == Model && s.Facts.Model != "" {
			models = append(models, s.Facts.Model)
		}
		if s.Kind == Header || s.Parent == "" {
			metadata = cmp.Or(metadata, s.Metadata)
		}
	}
	for _, b := range t.spans { // an evaluator's too
		maps.Copy(scores, b.Scores)
	}
	for _, note := range t.scores {
		maps.Copy(scores, note.Scores)
	}
	slices.Sort(trace.Item.Tags)
	trace.Item.Tags, trace.Item.Group, trace.Execution.Build = slices.Compact(trace.Item.Tags), facts.Conversation, facts.Build
	if len(t.spans) > 0 {
		name = cmp.Or(name, t.spans[0].Name)
	}
	for column, text := range map[string]string{
		"name": name, "model": facts.Model, "prompt_name": facts.PromptName, "prompt_version": facts.PromptVersion, "prompt_hash": facts.PromptHash,
		"user_id": facts.User, "service": facts.Service, "release": facts.Release, "environment": facts.Environment,
	} {
		trace.Set(column, evidence.Text(text))
	}
	if slices.Sort(models); len(models) > 1 && models[0] != models[len(models)-1] {
		trace.Set("models", valueOf(slices.Compact(models)))
	}
	trace.Set("metadata", metadata)
	trace.Set("model_calls", Number(float64(trace.Execution.Usage.Calls)))
	if len(scores) > 0 {
		trace.SetScores(scores)
	}
}

// Or returns f, with other's facts where it has none.
func (f Facts) Or(other Facts) Facts {
	if f.PromptName+f.PromptVersion+f.PromptHash == "" { // they describe one prompt
		f.PromptName, f.PromptVersion, f.PromptHash = other.PromptName, other.PromptVersion, other.PromptHash
	}
	f.Model, f.Build = cmp.Or(f.Model, other.Model), cmp.Or(f.Build, other.Build)
	f.Conversation, f.User = cmp.Or(f.Conversation, other.Conversation), cmp.Or(f.User, other.User)
	f.Service, f.Release, f.Environment = cmp.Or(f.Service, other.Service), cmp.Or(f.Release, other.Release), cmp.Or(f.Environment, other.Environment)
	return f
}

// describeTime keeps when the trace started and how long it took.
func (t *tree) describeTime(trace *Trace) {
	var start, end int64
	for _, b := range t.spans {
		if !b.aside {
			start, end = cmp.Or(start, b.Start), max(end, b.End)
		}
	}
	if start > 0 && end >= start {
		trace.Execution.Latency = time.Duration(end - start)
	}
	start = cmp.Or(start, t.header.Start)
	if start > 0 {
		trace.Set("started", evidence.Text(time.Unix(0, start).UTC().Format("2006-01-02T15:04:05.000Z")))
	}
}
