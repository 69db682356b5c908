package runner

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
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
		found[e.row] = true
	}
	j.aside = append(slices.DeleteFunc(j.aside, func(e storedFailure) bool { return found[e.row] }), relaxed...)
	return nil
}

// outOfLimits returns the executions that ran into a timeout or an output limit
// which no longer applies.
func (j *Job) outOfLimits(ctx context.Context) (relaxed []storedFailure, _ error) {
	tokens := j.target.OldOutputLimit()
	if tokens == 0 {
		tokens = math.MaxInt64
	}
	suspects, err := j.reusable(ctx, `$4 OR e.status = $5 OR (e.facts & $6) <> 0 AND (e.status = $7 OR e.output_tokens >= $8)`,
		j.executor.HasOptionalReadings(), string(evidence.TimedOut), int64(evidence.FactUnstated), string(evidence.Refused), tokens)
	if err != nil {
		return nil, err
	}
	for _, suspect := range suspects {
		execution, err := j.runner.store.Execution(ctx, suspect.row)
		if err != nil && !errors.Is(err, store.ErrForgotten) {
			return nil, err
		}
		if err == nil && j.executor.Relaxed(execution) {
			relaxed = append(relaxed, suspect)
		}
	}
	return relaxed, nil
}

// reusable returns the executions e that the job would reuse and that meet a
// condition, whose arguments are numbered from 4.
func (j *Job) reusable(ctx context.Context, condition string, args ...any) ([]storedFailure, error) {
	rows := j.runner.store.Query(ctx, `
		SELECT e.id, e.case_id, e.slot FROM executions e
		WHERE e.behaviour = $1 AND e.slot >= 0 AND e.slot < $2 AND (`+condition+`)
			AND EXISTS (SELECT 1 FROM dataset_items d WHERE d.dataset = $3 AND d.case_id = e.case_id)`,
		append([]any{j.Run.Behaviour, j.Run.Manifest.Repeats, j.selection}, args...)...)
	return store.Collect(rows, func(row store.Scanner) (e storedFailure, err error) {
		e.reason = store.AsideRelaxed
		err = row.Scan(&e.row, &e.of, &e.slot)
		return e, err
	})
}
