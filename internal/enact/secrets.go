package enact

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// scrubSteps returns a reply's steps without secrets, whatever kind of target gave
// them, and notes any that the application sent out.
func (e *execution) scrubSteps(steps []evidence.Step) []evidence.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		inText, inArguments := e.scrubText(&step.Text), e.scrubValue(&step.Arguments)
		if inText || inArguments {
			e.leaks |= step.LeakFact()
		}
		e.scrubText(&step.Name)
		step.Documents = slices.Clone(step.Documents)
		for j := range step.Documents {
			e.scrubText(&step.Documents[j].ID)
			e.scrubText(&step.Documents[j].Text)
		}
	}
	return steps
}

// scrubObservations replaces what has the shape of a key. Known secrets are gone already.
func (e *execution) scrubObservations() {
	for i := range e.trace.Observations {
		e.scrubValue(&e.trace.Observations[i].Value)
	}
}

// scrubText scrubs a text in place, and reports whether it held a secret.
func (e *execution) scrubText(text *string) (held bool) {
	*text, held = e.secrets.Scrub(*text, e.inCase)
	return held
}

// scrubValue is scrubText for a value. One that scrubbing leaves invalid becomes text.
func (e *execution) scrubValue(value *evidence.Value) (held bool) {
	if value.IsZero() {
		return false
	}
	text := string(value.JSON())
	if !e.scrubText(&text) {
		return false
	}
	var err error
	if *value, err = evidence.ParseValue([]byte(text)); err != nil {
		*value = evidence.Text(text)
	}
	return true
}

// inCase reports whether something with the shape of a key is the case's own data.
// That is in the dataset already, and repeating it may be the right answer.
func (e *execution) inCase(key string) bool {
	return strings.Contains(string(evidence.Canonical(e.c)), key)
}
