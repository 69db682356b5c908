package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Start makes or continues the runs and holds their locks until the runner is
// closed. Whatever can be refused is refused before the first run is stored.
func (r *Runner) Start(ctx context.Context) ([]*Job, error) {
	jobs, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.lock(ctx, jobs); err != nil {
		return nil, err
	}
	if err := r.plan(ctx, jobs); err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if err := job.ready(); err != nil {
			return nil, err
		}
	}
	if err := r.setAside(ctx, jobs); err != nil {
		return nil, err
	}
	r.checkout = readCheckout(ctx, r.project.Dir)
	for _, job := range jobs {
		if err := job.recordOrigin(); err != nil {
			return nil, err
		}
		if err := job.begin(ctx); err != nil {
			return nil, err
		}
		if err := job.projectCosts(ctx); err != nil {
			return nil, err
		}
		r.total.Add(int64(job.pending))
	}
	return jobs, nil
}

func (r *Runner) lock(ctx context.Context, jobs []*Job) error {
	held := map[string]bool{}
	for _, job := range jobs {
		name := store.RunLock(job.Run.Manifest.Behaviour)
		if held[name] {
			continue
		}
		release, err := r.store.Lock(ctx, name)
		if errors.Is(err, store.ErrLocked) {
			return r.lockedError(job.Run.Manifest.Arm)
		}
		if err != nil {
			return err
		}
		held[name] = true
		r.closers = append(r.closers, func() error { release(); return nil })
	}
	return nil
}

func (r *Runner) lockedError(arm string) error {
	err := notice.Errorf(notice.Locked, "arm %s is locked: another assay is evaluating it now. Wait for that to end, and its results will be reused", arm)
	if r.store.Server() != nil {
		return err.Advise("If the work is with workers, %s follows it and %s stops it", notice.Eval.On().Set(notice.Attach), notice.Eval.On().Set(notice.Cancel))
	}
	return err
}

// plan settles what each job reuses, and counts what is left to do.
func (r *Runner) plan(ctx context.Context, jobs []*Job) error {
	previous, err := r.previousRuns(ctx, jobs)
	if err != nil {
		return err
	}
	separateTimeouts(jobs)
	for i, job := range jobs {
		if err := job.inherit(ctx, previous[i]); err != nil {
			return err
		}
		job.takeNote(previous[i])
		if err := job.check(); err != nil {
			return err
		}
		if job.pending, job.unrun, err = job.count(ctx, job.sources()...); err != nil {
			return err
		}
	}
	return r.notifyReordered(ctx, jobs)
}

// ready looks for keys and prices only where a call may be needed.
func (j *Job) ready() error {
	if j.runner.delegated {
		return nil
	}
	if j.unrun+len(j.aside) > 0 && j.target != nil {
		if err := j.executor.Ready(); err != nil {
			return fmt.Errorf("arm %s: %w", j.Run.Manifest.Arm, err)
		}
	}
	for _, g := range j.graders {
		if j.pending+len(j.aside) > 0 && g.judge != nil {
			if err := g.judge.Ready(); err != nil {
				return fmt.Errorf("criterion %s: %w", g.name, err)
			}
		}
	}
	return nil
}

// begin stores the run with all its rows, linked to the executions that exist.
func (j *Job) begin(ctx context.Context) error {
	if err := j.readLoaded(ctx); err != nil {
		return err
	}
	if err := j.markLive(ctx); err != nil {
		return err
	}
	s, planned := j.runner.store, j.Run
	planned.State = store.RunOpen
	err := s.Write(func(tx *store.Tx) error {
		j.Run = planned
		if j.Run.Behaviour == 0 {
			behaviour, err := tx.PutBehaviour(j.executionsKey(), j.Run.Scope)
			if err != nil {
				return err
			}
			j.Run.Behaviour = behaviour.Row
		}
		if j.Run.Row != 0 {
			if err := j.dropAside(tx); err != nil {
				return err
			}
		} else if err := j.putRun(tx); err != nil {
			return err
		}
		if err := j.putRejudging(tx); err != nil {
			return err
		}
		if err := j.fill(tx); err != nil {
			return err
		}
		if err := j.resetErrors(tx); err != nil {
			return err
		}
		stored, err := tx.CountExecutions(j.Run.Row)
		if err != nil {
			return err
		}
		if planned.Row == 0 && !j.Run.Manifest.Recorded {
			j.Run.Reused = stored
		}
		return tx.UpdateRun(j.Run)
	})
	if err != nil {
		return err
	}
	if err := j.recallBreakdown(ctx); err != nil {
		return err
	}
	return j.logTestRead(ctx, [...]string{RunAndJudge: "eval", RunOnly: "run", JudgeOnly: "judge"}[j.runner.options.Stage])
}

// resetErrors drops the errors of the work that the job tries again. Judging runs no
// case, so it keeps the reasons why some have no execution.
func (j *Job) resetErrors(tx *store.Tx) error {
	if j.earlier != nil {
		return tx.KeepErrorsOfUnrunRows(j.Run.Row, j.earlier.Row)
	}
	return tx.ClearRunErrors(j.Run.Row)
}

// markLive names a new run, and marks the run as being worked on until the runner is
// closed. That comes before it is stored as open, so that it never looks cut short.
func (j *Job) markLive(ctx context.Context) error {
	if j.Run.Row == 0 {
		j.Run.Name = newName()
	}
	release, err := j.runner.store.MarkLive(ctx, j.Run.Name)
	if err != nil {
		return err
	}
	j.runner.closers = append(j.runner.closers, func() error { release(); return nil })
	return nil
}

func (j *Job) putRun(tx *store.Tx) error {
	j.Run.Created = time.Now()
	if j.replaced != nil {
		j.Run.Created = j.replaced.Created
	}
	return tx.PutRun(&j.Run)
}

func (j *Job) logTestRead(ctx context.Context, purpose string) error {
	s := j.runner.store
	tested, err := s.CountTestCases(ctx, j.Run.Row)
	if err != nil {
		return err
	}
	return s.LogTestRead(ctx, purpose, j.Run, tested)
}
