package label

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Item is all that a labeller is shown. It has no place for an arm, a run, a
// verdict, a stratum, metadata or an estimate.
type Item struct {
	// Token stands for the item in [Answer].
	Token    string              `json:"token"`
	Input    evidence.Value      `json:"input,omitzero"`
	History  []evidence.Step     `json:"history,omitempty"`
	Contexts []evidence.Document `json:"contexts,omitempty"`
	// Attachments are the case's own files.
	Attachments []evidence.Attachment `json:"attachments,omitempty"`
	// Steps are [BlindSteps], without the system prompt's.
	Steps        []evidence.Step `json:"steps"`
	Observations []Observation   `json:"observations,omitempty"`
	Output       string          `json:"output"`
	Reference    evidence.Value  `json:"reference,omitzero"`
}

// readItem returns what a labeller is shown of a row, or [store.ErrForgotten].
func readItem(ctx context.Context, st *store.Store, token string, row results.Row) (Item, error) {
	item, err := st.Item(ctx, row.ItemRow)
	if err != nil {
		return Item{}, err
	}
	execution, err := st.Execution(ctx, row.ExecutionRow)
	if err != nil {
		return Item{}, err
	}
	view := evidence.NewView(item, execution)
	view.Attachments = item.Case.Attachments
	return newItem(token, view), nil
}

func newItem(token string, v evidence.View) Item {
	steps, observations := withoutPrompts(BlindSteps(v.Steps), BlindObservations(v.Observations))
	return Item{
		Token: token, Input: v.Input, History: v.History, Contexts: v.Contexts, Attachments: v.Attachments,
		Steps: steps, Observations: observations, Output: v.Output, Reference: v.Reference,
	}
}

// withoutPrompts drops the steps of system prompts, and renumbers what refers to the
// others, so that all stays in order and no gap shows that an arm has a prompt.
func withoutPrompts(steps []evidence.Step, observations []Observation) (kept []evidence.Step, _ []Observation) {
	numbers := make([]int, len(steps)+1)
	renumber := func(old int) int { return numbers[min(max(old, 0), len(steps))] }
	for i, step := range steps {
		if step.Choice != nil {
			choice := *step.Choice
			choice.Steps = nil
			for _, seen := range step.Choice.Steps {
				choice.Steps = append(choice.Steps, renumber(seen))
			}
			step.Choice = &choice
		}
		if step.Kind != evidence.StepSystem {
			kept = append(kept, step)
		}
		numbers[i+1] = len(kept)
	}
	for i := range observations {
		observations[i].After = renumber(observations[i].After)
	}
	return kept, observations
}

// withheld stands for a step's text that a blind reader is not shown.
const withheld = "(not shown, since it could tell the arms apart)"

// BlindSteps returns the steps, in their places, without the text of system prompts
// and errors. A prompt is part of an arm, and an error quotes its address or its code.
func BlindSteps(steps []evidence.Step) []evidence.Step {
	blind := slices.Clone(steps)
	for i, step := range blind {
		if step.Kind == evidence.StepSystem || step.Kind == evidence.StepError {
			blind[i] = evidence.Step{Kind: step.Kind, Text: withheld}
		}
	}
	return blind
}

// Observation is what was read from an environment. It does not say how, or why a
// reading failed, since each arm may have an environment of its own.
type Observation struct {
	Subject string `json:"subject"`
	// After is the step that the reading followed; 0 is before the first.
	After   int            `json:"after"`
	Value   evidence.Value `json:"value,omitzero"`
	Lost    Lost           `json:"lost,omitzero"`
	Visible bool           `json:"visible,omitzero"`
}

// Lost is true of a reading that failed.
type Lost bool

// String says so in words, or is empty.
func (l Lost) String() string {
	if l {
		return "it could not be read"
	}
	return ""
}

// MarshalText writes it as text, like [evidence.Observation.Lost].
func (l Lost) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// BlindObservations returns what a blind reader is shown of some observations.
func BlindObservations(observations []evidence.Observation) (blind []Observation) {
	for _, o := range observations {
		blind = append(blind, Observation{Subject: o.Subject, After: o.After, Value: o.Value, Lost: o.Lost != "", Visible: o.Visible})
	}
	return blind
}
