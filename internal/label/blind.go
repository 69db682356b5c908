package label

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Item is all that a labeller is shown. It has no place for an arm, a run, a
// verdict, a stratum, metadata or an estimate.
type Item struct {
	// Token stands for the item in [Answer].
	Token    string              `json:"token"`
	Input    evidence.Value      `json:"input,omitzero"`
	History  []evidence.Step     `json:"history,omitempty"`
	Contexts []evidence.Document `json:"contexts,omitempty"`
	// Steps are [BlindSteps], without the system prompt's.
	Steps        []evidence.Step `json:"steps"`
	Observations []Observation   `json:"observations,omitempty"`
	Output       string          `json:"output"`
	Reference    evidence.Value  `json:"reference,omitzero"`
}

func newItem(token string, v evidence.View) Item {
	isPrompt := func(s evidence.Step) bool { return s.Kind == evidence.StepSystem }
	return Item{
		Token: token, Input: v.Input, History: v.History, Contexts: v.Contexts, Output: v.Output, Reference: v.Reference,
		Steps: slices.DeleteFunc(BlindSteps(v.Steps), isPrompt), Observations: BlindObservations(v.Observations),
	}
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
