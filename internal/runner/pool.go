package runner

import (
	"context"
	"slices"
	"sync"
)

// pool does units on a bounded number of goroutines. Each judges what it has
// just run, so judging keeps pace with running and calls never exceed the bound.
type pool struct {
	ctx   context.Context
	tasks chan task
	busy  sync.WaitGroup
}

type task struct {
	job  *Job
	unit Unit
}

// work does every job's units and returns why it stopped early, or nil.
func (r *Runner) work(parent context.Context, jobs []*Job) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	defer context.AfterFunc(ctx, r.calls.Drain)()

	p := &pool{ctx: ctx, tasks: make(chan task)}
	defer close(p.tasks)
	for range min(int64(r.options.Concurrency), r.total.Load()) {
		go func() {
			for t := range p.tasks {
				if err := t.job.Do(ctx, t.unit); err != nil {
					stop(err)
				}
				p.busy.Done()
			}
		}()
	}
	for i, job := range jobs {
		shares := slices.ContainsFunc(jobs[:i], func(earlier *Job) bool { return earlier.Run.Behaviour == job.Run.Behaviour })
		if job.target != nil && job.target.ReusesCalls() {
			p.busy.Wait() // for the recordings of the arms before it
		}
		if err := p.feed(job, shares && job.target != nil); err != nil {
			stop(err)
		}
	}
	p.busy.Wait()
	for _, job := range jobs {
		if err := job.discardBreakdown(); err != nil {
			stop(err)
		}
	}
	return context.Cause(ctx)
}

// feed hands out a job's units. A job that shares its behaviour with an earlier
// one first takes over the executions that the other has made.
func (p *pool) feed(job *Job, shares bool) error {
	if job.pending == 0 || p.ctx.Err() != nil {
		return nil //nolint:nilerr // the pool reports why it stopped
	}
	if shares {
		p.busy.Wait()
		if err := job.runner.store.Write(job.fill); err != nil {
			return err
		}
		if err := job.recallBreakdown(p.ctx); err != nil {
			return err
		}
	}
	passedOver := false
	err := p.send(job, func(position int) bool {
		if job.breakdown.suspected() && position%max(job.pending/probes, 1) != 0 {
			passedOver = true
			return false
		}
		return true
	})
	if err != nil || !passedOver {
		return err
	}
	p.busy.Wait()
	if job.breakdown.suspected() {
		return nil
	}
	// A probe got an answer, so those were hard cases after all.
	if err := job.runner.store.Flush(); err != nil {
		return err
	}
	return p.send(job, func(int) bool { return true })
}

func (p *pool) send(job *Job, wanted func(position int) bool) error {
	position := 0
	for unit, err := range job.Units(p.ctx) {
		if err != nil {
			return err
		}
		position++
		if !wanted(position) {
			continue
		}
		p.busy.Add(1)
		select {
		case p.tasks <- task{job, unit}:
		case <-p.ctx.Done():
			p.busy.Done()
			return nil
		}
	}
	return nil
}
