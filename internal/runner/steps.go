package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/store"
)

// RunSteps does the jobs of [Runner.Start] together, a step at a time, and
// finishes them. A step is some cases, by their keys. Take is called for each
// step in order, once its results are stored, until it has had enough.
//
// A run that then has work left becomes a complete run of the cases taken, marked
// as a sample. Other executions that were under way finish, and stay in the cache.
func (r *Runner) RunSteps(ctx context.Context, jobs []*Job, steps [][]int64, take func(step int) (enough bool, err error)) ([]store.Run, error) {
	cases, err := r.caseRows(ctx, jobs, steps)
	if err == nil {
		err = r.collectBatches(ctx, jobs)
	}
	if err != nil {
		return r.Finish(ctx, jobs, err)
	}
	taken, stop := r.workInSteps(ctx, jobs, cases, take)
	for _, job := range jobs {
		if stop == nil {
			stop = job.keepOnly(ctx, slices.Concat(cases[taken:]...))
		}
	}
	return r.Finish(ctx, jobs, stop)
}

func (r *Runner) caseRows(ctx context.Context, jobs []*Job, steps [][]int64) ([][]store.Row, error) {
	byKey := map[int64]store.Row{}
	for _, job := range jobs {
		for c, err := range r.store.RunCases(ctx, job.Run.Row) {
			if err != nil {
				return nil, err
			}
			byKey[c.Key] = c.Row
		}
	}
	cases := make([][]store.Row, len(steps))
	for i, step := range steps {
		for _, key := range step {
			cases[i] = append(cases[i], byKey[key])
		}
	}
	return cases, nil
}

// workInSteps returns the number of steps taken, and the fault that ended the work, if any.
func (r *Runner) workInSteps(parent context.Context, jobs []*Job, steps [][]store.Row, take func(int) (bool, error)) (taken int, _ error) {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	defer context.AfterFunc(ctx, r.calls.Drain)()
	feeding, stopFeeding := context.WithCancel(ctx)
	defer stopFeeding()

	// A slow step holds back the feed, or the work past the answer would have no bound.
	begun := make(chan *sync.WaitGroup, r.options.Concurrency)
	go func() {
		defer close(begun)
		slots := make(chan struct{}, r.options.Concurrency)
		for i := 0; i < len(steps) && feeding.Err() == nil; i++ {
			busy := new(sync.WaitGroup)
			for _, job := range jobs {
				if err := job.beginStep(ctx, steps[i], slots, busy, stop); err != nil {
					stop(err)
				}
			}
			begun <- busy
		}
	}()
	for busy := range begun {
		if busy.Wait(); feeding.Err() != nil {
			continue
		}
		enough, err := false, r.store.Flush()
		if err == nil {
			enough, err = take(taken)
		}
		if err != nil {
			stop(err)
		}
		taken++
		if enough || taken > leastCrashes+probes && slices.ContainsFunc(jobs, func(j *Job) bool { return j.breakdown.suspected() }) {
			stopFeeding()
		}
	}
	for _, job := range jobs {
		if err := job.discardBreakdown(); err != nil {
			stop(err)
		}
	}
	return taken, context.Cause(ctx)
}

// beginStep starts the job's units of some cases, each when a slot is free.
func (j *Job) beginStep(ctx context.Context, cases []store.Row, slots chan struct{}, busy *sync.WaitGroup, stop func(error)) error {
	for _, id := range cases {
		for unit, err := range j.unitsIn(ctx, store.RowsOfCase(j.Run.Row, id)) {
			if err != nil {
				return err
			}
			slots <- struct{}{}
			busy.Go(func() {
				defer func() { <-slots }()
				if err := j.Do(ctx, unit); err != nil {
					stop(err)
				}
			})
		}
	}
	return nil
}

// keepOnly takes the cases that were not needed out of the run. A run with
// nothing left to do stays whole.
func (j *Job) keepOnly(ctx context.Context, unneeded []store.Row) error {
	s := j.runner.store
	if err := s.Flush(); err != nil || len(unneeded) == 0 {
		return err
	}
	if left, _, err := j.count(ctx, j.stored()); err != nil || left == 0 {
		return err
	}
	manifest := &j.Run.Manifest
	return s.Write(func(tx *store.Tx) error {
		for _, id := range unneeded {
			if err := tx.DropCase(j.Run.Row, id); err != nil {
				return err
			}
		}
		cases, err := tx.CountCases(j.Run.Row)
		if err != nil {
			return err
		}
		manifest.Sample, manifest.Spared, manifest.StoppedEarly = cases, len(unneeded), true
		return tx.UpdateRun(j.Run)
	})
}
