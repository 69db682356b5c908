package runner

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// storedFailure is a failed execution that a job would reuse.
type storedFailure struct {
	row, of store.Row
	slot    int64
	// old is true if it was stored in format 8 or earlier.
	old bool
	// reason is why it is to be set aside.
	reason store.AsideReason
}

// reasonToSetAside says why a stored failure is to be run again, or gives "" if it stands.
func (j *Job) reasonToSetAside(_ context.Context, _ storedFailure) (store.AsideReason, error) {
	return "", nil
}

// findAside lists the stored executions that the job must not reuse. It changes nothing.
func (j *Job) findAside(ctx context.Context) error {
	if j.target == nil || j.Run.Behaviour == 0 {
		return nil
	}
	failures, err := j.storedFailures(ctx)
	if err != nil {
		return err
	}
	for _, failure := range failures {
		failure.reason, err = j.reasonToSetAside(ctx, failure)
		if err != nil && !errors.Is(err, store.ErrForgotten) {
			return err
		}
		if failure.reason != "" {
			j.aside = append(j.aside, failure)
		}
	}
	return nil
}

func (j *Job) storedFailures(ctx context.Context) ([]storedFailure, error) {
	s := j.runner.store
	lastOld, err := s.LastOldExecution(ctx)
	if err != nil {
		return nil, err
	}
	rows := s.Query(ctx, `
		SELECT e.id, e.case_id, e.slot FROM executions e
		WHERE e.behaviour = $1 AND e.slot >= 0 AND e.slot < $2 AND e.status IN ($3, $4, $5)
			AND EXISTS (SELECT 1 FROM dataset_items d WHERE d.dataset = $6 AND d.case_id = e.case_id)`,
		j.Run.Behaviour, j.Run.Manifest.Repeats, string(evidence.Crashed), string(evidence.TimedOut), string(evidence.Refused), j.selection)
	return store.Collect(rows, func(row store.Scanner) (failure storedFailure, err error) {
		err = row.Scan(&failure.row, &failure.of, &failure.slot)
		failure.old = failure.row <= lastOld
		return failure, err
	})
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
