package web

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

func init() {
	register(feature{funcs: map[string]any{"conversation": newConversation, "step": newStep}})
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
}

func newStep(number int, s evidence.Step) step { return step{Step: s, Number: number} }

func newConversation(trace evidence.Trace) *conversation {
	c := &conversation{}
	for i, s := range trace.Steps {
		c.Steps = append(c.Steps, newStep(i+1, s))
	}
	for _, o := range trace.Observations {
		if after := min(o.After, len(c.Steps)); after > 0 {
			c.Steps[after-1].After = append(c.Steps[after-1].After, o)
		} else {
			c.Before = append(c.Before, o)
		}
	}
	return c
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
	return (s.Kind == evidence.StepSystem || s.Kind == evidence.StepToolResult) && len(s.Text) > 280
}

// Body is the step's text, with a tool's JSON spaced out.
func (s step) Body() string {
	if s.Kind == evidence.StepToolResult {
		return spaced([]byte(s.Text))
	}
	return s.Text
}
