package session

import "github.com/assay-eval/assay/evidence"

// scrubSteps returns a reply's steps without secrets, whatever kind of target gave
// them, and notes any that the application sent out.
func (e *execution) scrubSteps(steps []evidence.Step) []evidence.Step {
	steps, leaks := e.secrets.ScrubSteps(steps, e.c)
	e.leaks |= leaks
	return steps
}

// scrubObservations replaces what has the shape of a key. Known secrets are gone already.
func (e *execution) scrubObservations() {
	for i := range e.trace.Observations {
		e.secrets.ScrubValue(&e.trace.Observations[i].Value, e.c)
	}
}
