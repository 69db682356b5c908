package target

import (
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// timeLimit returns how long one answer may take. A model's timeout is left out,
// since running into it is an error and never a result.
func (s Spec) timeLimit() time.Duration {
	switch {
	case s.Model != "":
		return 0
	case s.HTTP != nil && s.HTTP.Timeout > 0:
		return time.Duration(s.HTTP.Timeout)
	}
	return s.TimeLimit()
}

// Timeout returns how long one answer may take, or 0 if running into that is no result.
func (a *Adapter) Timeout() time.Duration { return a.timeout }

// Spender returns what holds the target to the cap, or nil for a model, whose
// calls are priced beforehand.
func (a *Adapter) Spender() *call.Spender {
	switch t := a.Target.(type) {
	case *functionTarget:
		return t.spender
	case *goTarget:
		return t.spender
	case *service:
		return t.spender
	}
	return nil
}

// OldOutputLimit returns the output limit that the first release gave the target
// by default, whose cuts it stored as results, or 0.
func (a *Adapter) OldOutputLimit() int64 {
	if t, ok := a.Target.(*modelTarget); ok {
		return t.model.OldLimit(t.params)
	}
	return 0
}

// Relaxed reports whether a stored execution is the work of a limit that no longer
// applies, although it is outside the behaviour's ID.
func (a *Adapter) Relaxed(e evidence.Execution) bool {
	old := e.Facts.Has(evidence.FactUnstated)
	if limit := a.OldOutputLimit(); old && limit > 0 && e.Usage.OutputTokens >= limit {
		return true
	}
	message := failureIn(e.Trace)
	if timeout, stated := call.TimeoutIn(message); stated && e.Trace.Execution == evidence.TimedOut {
		return timeout < a.timeout
	}
	switch t := a.Target.(type) {
	case *modelTarget:
		return old && e.Trace.Execution == evidence.Refused && t.model.OldRefusal(t.params, message)
	case *goTarget:
		// The first release did not state the timeout, but the execution lasted as long.
		return old && e.Trace.Execution == evidence.TimedOut && e.Latency < a.timeout
	}
	return false
}

// failureIn returns the message of the application's first failure, or "".
func failureIn(trace evidence.Trace) string {
	for _, step := range trace.Steps {
		if step.Kind == evidence.StepError {
			return step.Text
		}
	}
	return ""
}
