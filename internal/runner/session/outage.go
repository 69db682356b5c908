package session

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

// executeThroughOutages executes a case, and after an outage that may pass does so again
// from the start, as long as the application is known not to have acted.
func (ex *Executor) executeThroughOutages(ctx context.Context, c evidence.Case, repeat int, plan plan) (result Result, _ error) {
	err := ex.env.Calls.Persist(ctx, "application "+ex.application.Sheet.Address, func() (bool, error) {
		latest, err := ex.executeUndisturbed(ctx, c, repeat, plan)
		result = latest.after(result)
		return result.harmless, err
	})
	return result, err
}

// isOutage reports whether the application's failure is not its own, nor one that the case asked for.
func (e *execution) isOutage(err error) bool {
	found := outage.In(err)
	return found.Found() && !found.InjectedBy(e.c.Fixtures) && !found.QuotedFrom(e.c.Input.String(), err.Error())
}

// interrupt ends a conversation that the apparatus broke off. The last readings are
// still taken, since they may show what the application did before.
func (e *execution) interrupt(ctx context.Context, cause error) error {
	if errors.Is(cause, call.ErrDraining) || e.trace.Execution.Failed() {
		return cause
	}
	e.trace.Execution, e.interrupted = evidence.Interrupted, true
	_ = e.observe(ctx, atEnd) // the cause is the better explanation
	return cause
}

// knownHarmless reports whether running the case again cannot repeat an action: the
// application was never called, or it made no tool call that was seen and either says
// that it made none or left every reading as it was.
func (e *execution) knownHarmless() bool {
	switch {
	case e.turn == 0:
		return true
	case !e.interrupted, e.trace.Count(evidence.StepToolCall) > 0, e.askedForTools():
		return false
	}
	compared := 0
	for _, o := range e.executor.observers {
		readings := slices.DeleteFunc(slices.Clone(e.trace.Observations), func(r evidence.Observation) bool { return r.Subject != o.subject })
		if slices.ContainsFunc(readings, func(r evidence.Observation) bool { return r.Lost != "" || r.Value != readings[0].Value }) {
			return false
		}
		if len(readings) > 1 && readings[0].After == 0 && readings[len(readings)-1].After == len(e.trace.Steps) {
			compared++
		}
	}
	saysNone := !e.seen.facts().Unseen().ToolCalls
	return saysNone || compared > 0 && compared == len(e.executor.observers)
}

// AddStartReadings gives a trace the readings that it lacks of how its case starts.
// They come from a separate setup, in which the application is not called.
func (ex *Executor) AddStartReadings(ctx context.Context, c evidence.Case, repeat int, trace *evidence.Trace) error {
	lacking := slices.DeleteFunc(slices.Clone(ex.observers), func(o observer) bool { return slices.Contains(o.at, atStart) })
	if len(lacking) == 0 {
		return nil
	}
	e := &execution{executor: ex, c: c, repeat: repeat, trace: evidence.Trace{Case: c.ID()}}
	ctx, e.secrets = secret.WithWatch(ctx)
	err := e.within(ctx, func() error {
		for _, o := range lacking {
			value, err := o.read(ctx, e)
			if err == nil {
				e.trace.Observations = append(e.trace.Observations, evidence.Observation{
					Subject: o.subject, Boundary: o.kind, Provenance: o.provenance + " (after a separate setup)", Value: value,
				})
			}
		}
		return nil
	})
	e.scrubObservations()
	trace.Observations = append(e.trace.Observations, trace.Observations...)
	return err
}
