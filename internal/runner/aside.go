package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/store"
)

// storedFailure is a failed execution that a job would reuse.
type storedFailure struct {
	row, of store.Row
	slot    int64
	// reason is why it is to be set aside.
	reason store.AsideReason
}

// reasonToSetAside says why a stored failure is to be run again, or gives "" if it
// stands. An old one was stored in format 8 or earlier.
func (j *Job) reasonToSetAside(ctx context.Context, failure storedFailure, old bool) (store.AsideReason, error) {
	if old {
		switch wasOutage, err := j.wasOutage(ctx, failure); {
		case err != nil:
			return "", err
		case wasOutage:
			return store.AsideOutage, nil
		}
	}
	if j.runner.options.RedoFailed {
		return store.AsideRedo, nil
	}
	return "", nil
}

// wasOutage judges an old failure by its text. A later one was judged by its facts when it happened.
func (j *Job) wasOutage(ctx context.Context, failure storedFailure) (bool, error) {
	s := j.runner.store
	execution, err := s.Execution(ctx, failure.row)
	if err != nil {
		return false, err
	}
	trace := execution.Trace
	at := slices.IndexFunc(trace.Steps, func(step evidence.Step) bool { return step.Kind == evidence.StepError })
	if at < 0 || trace.Execution == evidence.Refused {
		return false, nil
	}
	found := outage.OfMessage(trace.Steps[at].Text)
	if trace.Execution == evidence.TimedOut {
		found = outage.OfHang(trace.Steps[at].Text)
	}
	if !found.Found() {
		return false, nil
	}
	var row store.Row
	if err := s.Get(ctx, `SELECT item FROM dataset_items WHERE dataset = $1 AND case_id = $2`, j.selection, failure.of).Scan(&row); err != nil {
		return false, err
	}
	item, err := s.Item(ctx, row)
	return !found.InjectedBy(item.Case.Fixtures), err
}

// findAside lists the stored executions that the job must not reuse. It changes nothing.
func (j *Job) findAside(ctx context.Context) error {
	if j.target == nil || j.Run.Behaviour == 0 {
		return nil
	}
	lastOld, err := j.runner.store.LastOldExecution(ctx)
	if err != nil || lastOld == 0 && !j.runner.options.RedoFailed {
		return err
	}
	failures, err := j.reusable(ctx, `e.status IN ($4, $5, $6)`, string(evidence.Crashed), string(evidence.TimedOut), string(evidence.Refused))
	if err != nil {
		return err
	}
	for _, failure := range failures {
		failure.reason, err = j.reasonToSetAside(ctx, failure, failure.row <= lastOld)
		if err != nil && !errors.Is(err, store.ErrForgotten) {
			return err
		}
		if failure.reason != "" {
			j.aside = append(j.aside, failure)
		}
	}
	return nil
}

// setAside sets aside what the jobs must not reuse, and counts their work again.
func (r *Runner) setAside(ctx context.Context, jobs []*Job) error {
	var failures []storedFailure
	for _, job := range jobs {
		failures = append(failures, job.aside...)
	}
	if len(failures) == 0 {
		return nil
	}
	err := r.store.Write(func(tx *store.Tx) error {
		for _, failure := range failures {
			if err := tx.SetAside(failure.row, failure.reason); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if job.pending, job.unrun, err = job.count(ctx, job.sources()...); err != nil {
			return err
		}
	}
	return nil
}

// dropAside takes the executions that were set aside out of an unfinished run that goes on.
func (j *Job) dropAside(tx *store.Tx) error {
	if j.target == nil || j.pending == 0 {
		return nil
	}
	return tx.Exec(`UPDATE run_rows SET execution = NULL WHERE run = $1 AND execution IN (SELECT execution FROM set_aside)`, j.Run.Row)
}

// asideSources returns the rows whose executions are yet to be set aside, as they will be then.
func (j *Job) asideSources() []rowSource {
	sources := make([]rowSource, len(j.aside))
	for i, failure := range j.aside {
		sources[i] = rowSource{`
			SELECT case_id, CAST($3 AS BIGINT) AS slot, item, CAST(NULL AS BIGINT) AS execution FROM dataset_items
			WHERE dataset = $1 AND case_id = $2`, []any{j.selection, failure.of, failure.slot}}
	}
	return sources
}
