package failure

import (
	"cmp"
	"context"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Excerpt is an incident with the steps around its first observable failure.
type Excerpt struct {
	*Incident
	Steps []NumberedStep `json:"steps"`
	// Length counts all the trace's steps.
	Length int `json:"length"`
}

// NumberedStep is a step with its position in the trace.
type NumberedStep struct {
	Number int `json:"number"`
	evidence.Step
}

// Excerpts reads incidents to be compared side by side. Each has up to three
// steps before the one that its note cites, or else the last, and one after.
func (a *Analysis) Excerpts(ctx context.Context, list []*Incident) (excerpts []Excerpt, err error) {
	if err := a.Detail(ctx, list); err != nil {
		return nil, err
	}
	for _, in := range list {
		execution, err := a.store.Execution(ctx, in.execution)
		if err != nil {
			return nil, err
		}
		steps := execution.Trace.Steps
		at := cmp.Or(in.Notes[0].Step, len(steps))
		excerpts = append(excerpts, Excerpt{in, numbered(steps, at-3, at+1), len(steps)})
	}
	return excerpts, nil
}

// numbered returns the steps from first to last that the trace has, less the system prompt.
func numbered(steps []evidence.Step, first, last int) (some []NumberedStep) {
	for n := max(first, 1); n <= min(last, len(steps)); n++ {
		if steps[n-1].Kind != evidence.StepSystem {
			some = append(some, NumberedStep{n, steps[n-1]})
		}
	}
	return some
}

// Words returns what the step says, or the arguments of a tool call.
func (n NumberedStep) Words() string { return cmp.Or(n.Text, n.Arguments.String()) }

// Who names the step's speaker or tool.
func (n NumberedStep) Who() string { return stepName(n.Step) }

func stepName(step evidence.Step) string {
	return strings.TrimSpace(strings.ReplaceAll(string(step.Kind), "_", " ") + " " + step.Name)
}
