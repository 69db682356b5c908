package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/store"
)

// storedFailure is an execution that a job would reuse, and that failed or would fail now.
type storedFailure struct {
	store.PlacedExecution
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
	execution, err := s.Execution(ctx, failure.Row)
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
	row, err := s.ItemOfCase(ctx, j.selection, failure.Case)
	if err != nil {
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
	failures, err := j.runner.store.ReusableFailures(ctx, j.reuse())
	if err != nil {
		return err
	}
	for _, execution := range failures {
		failure := storedFailure{PlacedExecution: execution}
		failure.reason, err = j.reasonToSetAside(ctx, failure, failure.Row <= lastOld)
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
	if !slices.ContainsFunc(jobs, func(job *Job) bool { return len(job.aside)+len(job.onceSlow) > 0 }) {
		return nil
	}
	err := r.store.Write(func(tx *store.Tx) error {
		for _, job := range jobs {
			if err := job.putAside(tx); err != nil {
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

// putAside frees the places of what the job must not reuse. Where a timeout was raised
// again, what had been paid for before it was lowered comes back.
func (j *Job) putAside(tx *store.Tx) error {
	for _, e := range j.aside {
		if err := tx.SetAside(e.Row, e.reason); err != nil {
			return err
		}
	}
	for _, e := range j.onceSlow {
		if err := tx.RestoreSlow(j.Run.Behaviour, e.Place, j.target.Timeout()); err != nil {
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
	return tx.UnlinkSetAside(j.Run.Row)
}

// asideSources returns the rows whose executions are yet to be set aside, as they will be then.
func (j *Job) asideSources() []store.RowSource {
	sources := make([]store.RowSource, len(j.aside))
	for i, failure := range j.aside {
		sources[i] = store.UnrunRows(j.selection, failure.Place)
	}
	return sources
}
