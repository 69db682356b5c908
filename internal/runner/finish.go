package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/store"
)

// Finish records how each run ended and returns the runs. Stop is why the work
// ended early, or nil.
func (r *Runner) Finish(ctx context.Context, jobs []*Job, stop error) ([]store.Run, error) {
	ctx = context.WithoutCancel(ctx)
	if err := r.store.Flush(); err != nil {
		return nil, err
	}
	runs := make([]store.Run, len(jobs))
	for i, job := range jobs {
		var err error
		if runs[i], err = job.finish(ctx, stop != nil); err != nil {
			return nil, errors.Join(stop, err)
		}
	}
	if stop == nil || !slices.ContainsFunc(runs, func(run store.Run) bool { return run.State != store.RunComplete }) {
		return runs, nil
	}
	return runs, &Stopped{Cause: stop, NeedsResume: slices.ContainsFunc(jobs, (*Job).hasUnversioned)}
}

func (j *Job) finish(ctx context.Context, stopped bool) (store.Run, error) {
	s := j.runner.store
	j.Run.State = store.RunComplete
	if j.pending > 0 {
		left, _, err := j.count(ctx, j.stored())
		if err != nil {
			return store.Run{}, err
		}
		stillCutShort := j.earlier != nil && j.earlier.State == store.RunOpen && j.unrun > 0
		if left > 0 && (stopped || stillCutShort) {
			j.Run.State = store.RunOpen
		} else if left > 0 {
			j.Run.State = store.RunIncomplete
		}
		for _, note := range j.runner.calls.Notes() {
			j.note(note)
		}
		j.noteSharing()
		if err := j.noteBuilds(ctx); err != nil {
			return store.Run{}, err
		}
	}
	if err := errors.Join(j.readLoaded(ctx), j.countRedone(ctx), j.countReusedCalls(ctx)); err != nil {
		return store.Run{}, err
	}
	j.recordApplicationFiles() // those that it loaded are known only now
	j.markUncommitted()
	if err := s.Write(func(tx *store.Tx) error { return tx.UpdateRun(j.Run) }); err != nil {
		return store.Run{}, err
	}
	return s.Run(ctx, j.Run.Name)
}

// noteBuilds says so if the model behind a name changed between executions.
func (j *Job) noteBuilds(ctx context.Context) error {
	const mostNamed = 5
	builds, err := j.runner.store.Builds(ctx, j.Run.Row)
	builds = builds[:min(len(builds), mostNamed)]
	if len(builds) > 1 {
		j.note(fmt.Sprintf("The replies name different builds of the model: %q. To measure one build, give the model a new version, or evaluate afresh.", builds))
	}
	return err
}
