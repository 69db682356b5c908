package web

import (
	"html/template"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

func init() {
	register(feature{funcs: template.FuncMap{"step": newStep}})
}

// conversation is a trace laid out for the template "conversation".
type conversation struct {
	// Before holds the observations made before the first step.
	Before []evidence.Observation
	Steps  []step
}

// step is a step with its position, which is 0 for a turn before the trace began.
type step struct {
	evidence.Step
	Number int
	After  []evidence.Observation
	// Flags say which verdicts and reviews point here.
	Flags []badge
	// Pick lets a reviewer choose the step, for the form "review".
	Pick bool
	// Prefix starts the IDs of the step and of that form, on a page with several traces.
	Prefix string
}

func newStep(number int, s evidence.Step) step { return step{Step: s, Number: number} }

// conversation lays a trace out, with the content of the texts that are attached to it.
func (r *request) conversation(trace evidence.Trace) (*conversation, error) {
	steps, err := r.app.WithAttachedTexts(r.ctx, trace.Steps)
	if err != nil {
		return nil, err
	}
	c := &conversation{}
	for i, s := range steps {
		c.Steps = append(c.Steps, newStep(i+1, s))
	}
	for _, o := range trace.Observations {
		if after := min(o.After, len(c.Steps)); after > 0 {
			c.Steps[after-1].After = append(c.Steps[after-1].After, o)
		} else {
			c.Before = append(c.Before, o)
		}
	}
	return c, nil
}

// given returns what a case brought with it and the steps of its trace do not show: its
// earlier turns, and its files.
func (r *request) given(c evidence.Case, trace []evidence.Step) ([]evidence.Step, error) {
	steps := slices.Clone(c.History)
	for _, file := range c.Attachments {
		if !file.In(trace) && !file.In(c.History) {
			steps = append(steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &file})
		}
	}
	return r.app.WithAttachedTexts(r.ctx, steps)
}

func (c *conversation) flag(number int, b badge) {
	if 0 < number && number <= len(c.Steps) {
		c.Steps[number-1].Flags = append(c.Steps[number-1].Flags, b)
	}
}

func says(steps []evidence.Step, input evidence.Value) bool {
	return input.IsZero() || slices.ContainsFunc(steps, func(s evidence.Step) bool { return s.Kind == evidence.StepUser && s.Text == input.String() })
}

// Folded reports whether the step is long background, shown on request.
func (s step) Folded() bool {
	return (s.Kind == evidence.StepSystem || s.Kind == evidence.StepToolResult) && len(s.Text) > 280 && s.Flags == nil
}

// Body is the step's text. What a tool or an error says is never taken for Markdown.
func (s step) Body() (richText, error) {
	if s.Kind == evidence.StepToolResult || s.Kind == evidence.StepError {
		return data(s.Text)
	}
	return written(s.Text)
}
