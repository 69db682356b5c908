package session

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
)

// HasOptionalReadings reports whether an execution can be whole although a reading was lost.
func (ex *Executor) HasOptionalReadings() bool {
	return slices.ContainsFunc(ex.observers, func(o observer) bool { return o.spec.Optional })
}

// Relaxed reports whether a stored execution is the work of a limit that no longer
// applies, be it the application's or the environment's.
func (ex *Executor) Relaxed(e evidence.Execution) bool {
	if ex.application.Relaxed(e) {
		return true
	}
	present := subprocess.Spec{Timeout: ex.spec.Timeout}.TimeLimit()
	// To run a failure again for the sake of a reading would retry it away.
	return !e.Trace.Execution.Failed() && slices.ContainsFunc(e.Trace.Observations, func(o evidence.Observation) bool {
		timeout, stated := call.TimeoutIn(o.Lost)
		return stated && timeout < present
	})
}
