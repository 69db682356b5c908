package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
)

// executeUndisturbed executes a case. If the process that it shared with others fails, it
// does so again from the start, in a process of its own and with a new namespace, workspace
// and setup. Whatever happens then is the case's own doing.
func (ex *Executor) executeUndisturbed(ctx context.Context, c evidence.Case, repeat int, plan plan) (Result, error) {
	disturbed, err := ex.executeOnce(ctx, c, repeat, plan, nil)
	if !errors.Is(err, subprocess.ErrDisturbed) || ctx.Err() != nil {
		return disturbed, err
	}
	result, err := ex.executeOnce(subprocess.Alone(ctx), c, repeat, plan, disturbed.Trace.Observations)
	spoilt := disturbed
	if errors.Is(err, errLeftChanged) {
		result, spoilt = disturbed, result
		result.harmless = false
	}
	return result.after(spoilt), err
}

var errLeftChanged = errors.New("it cannot be run again alone")

// checkStart reports a reading that a disturbed execution changed, and that has not been
// put back. To run the case from there would repeat its action, or hide it.
func (e *execution) checkStart(disturbed []evidence.Observation) error {
	if len(disturbed) == 0 {
		return nil
	}
	start := *e
	start.trace.Observations = slices.Clone(e.trace.Observations)
	start.scrubObservations() // as the disturbed ones are
	for _, now := range start.trace.Observations {
		before := slices.DeleteFunc(slices.Clone(disturbed), func(r evidence.Observation) bool { return r.Subject != now.Subject })
		if len(before) > 1 && before[0].Value != before[len(before)-1].Value && now.Value != before[0].Value {
			return &evidence.ApparatusError{Err: fmt.Errorf("%w, and %w, since it had changed %s: have a setup put that back, or take shared off the arm",
				subprocess.ErrDisturbed, errLeftChanged, now.Subject)}
		}
	}
	return nil
}
