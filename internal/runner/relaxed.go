package runner

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/store"
)

// findRelaxed adds to what the job sets aside the executions that were shaped by
// a setting which is outside the behaviour's ID, and has since been relaxed.
func (j *Job) findRelaxed(ctx context.Context) error {
	if j.target == nil || j.Run.Behaviour == 0 {
		return nil
	}
	relaxed, err := j.outOfLimits(ctx)
	if err != nil {
		return err
	}
	// This reason takes the place of any other, as it drops no failure that would come again.
	found := map[store.Row]bool{}
	for _, e := range relaxed {
		found[e.Row] = true
	}
	j.aside = append(slices.DeleteFunc(j.aside, func(e storedFailure) bool { return found[e.Row] }), relaxed...)
	return nil
}

// outOfLimits returns the executions that ran into a timeout or an output limit
// which no longer applies.
func (j *Job) outOfLimits(ctx context.Context) (relaxed []storedFailure, _ error) {
	tokens := j.target.OldOutputLimit()
	if tokens == 0 {
		tokens = math.MaxInt64
	}
	suspects, err := j.runner.store.ReusableAtLimits(ctx, j.reuse(), j.executor.HasOptionalReadings(), tokens)
	if err != nil {
		return nil, err
	}
	for _, suspect := range suspects {
		execution, err := j.runner.store.Execution(ctx, suspect.Row)
		if err != nil && !errors.Is(err, store.ErrForgotten) {
			return nil, err
		}
		if err == nil && j.executor.Relaxed(execution) {
			relaxed = append(relaxed, storedFailure{suspect, store.AsideRelaxed})
		}
	}
	return relaxed, nil
}

// reuse stands for the executions that the job would reuse.
func (j *Job) reuse() store.Reuse {
	return store.Reuse{Behaviour: j.Run.Behaviour, Dataset: j.selection, Repeats: j.Run.Manifest.Repeats}
}
