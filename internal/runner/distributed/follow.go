package distributed

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Follower watches a batch. The batch goes on if the follower's process dies.
type Follower struct {
	queue    *Queue
	batch    Batch
	tell     func(notice.Notice)
	told     map[string]bool
	progress atomic.Pointer[runner.Progress]
}

// Follow returns a follower, which tells of missing and unwilling workers once each.
func (q *Queue) Follow(b Batch, tell func(notice.Notice)) *Follower {
	f := &Follower{queue: q, batch: b, tell: tell, told: map[string]bool{}}
	f.progress.Store(&runner.Progress{Total: b.Rows()})
	return f
}

// Progress may be called from any goroutine.
func (f *Follower) Progress() runner.Progress { return *f.progress.Load() }

// Run waits for the batch to end, and returns what [runner.Runner.Run] would.
// Cancelling ctx stops the batch on every worker.
func (f *Follower) Run(interrupt context.Context) ([]store.Run, error) {
	q, ctx := f.queue, context.WithoutCancel(interrupt)
	for began := time.Now(); ; time.Sleep(pollInterval / 2) {
		if interrupt.Err() != nil {
			if err := q.Stop(ctx, f.batch, context.Canceled); err != nil {
				return nil, err
			}
		}
		if _, err := q.rescue(ctx); err != nil {
			return nil, err
		}
		now, err := q.tend(ctx, f.batch)
		if err != nil {
			return nil, err
		}
		if now.Finished {
			return f.result(ctx, causeOf(now.Stop))
		}
		if err := f.survey(ctx, time.Since(began) > 2*time.Second); err != nil {
			return nil, err
		}
	}
}

// workerState is a worker that is alive, or that once took part in the batch.
type workerState struct {
	Worker, Refusal string
	Alive           bool
	Done, Errors    int64
	Spent           evidence.Microunits
}

// survey adds up the workers' progress. Once they have had time to start, it
// stops a batch that every one of them refuses.
func (f *Follower) survey(ctx context.Context, settled bool) error {
	workers, err := collect(ctx, f.queue, pgx.RowToStructByPos[workerState], `
		SELECT COALESCE(w.id, m.worker), COALESCE(m.refusal, ''), COALESCE(w.expires > now(), false),
			COALESCE(m.done, 0), COALESCE(m.errors, 0), COALESCE(m.spent, 0)
		FROM live_workers w FULL JOIN (SELECT * FROM live_members WHERE batch = $1) m ON m.worker = w.id`, f.batch.ID)
	if err != nil {
		return err
	}
	sum := runner.Progress{Total: f.batch.Rows()}
	alive, refusing := 0, 0
	for _, w := range workers {
		sum.Done, sum.Errors, sum.Spent = min(sum.Done+w.Done, sum.Total), sum.Errors+w.Errors, sum.Spent+w.Spent
		if w.Alive {
			alive++
		}
		if w.Alive && w.Refusal != "" {
			refusing++
			f.once(notice.New(notice.WorkerRefuses, w.Worker, "Worker %s refuses: %s", w.Worker, w.Refusal))
		}
	}
	f.progress.Store(&sum)
	switch {
	case settled && alive == 0:
		f.once(notice.New(notice.NoWorker, "", "Waiting for a worker").Advise("start one with %s, in a checkout of this project.", notice.Worker))
	case settled && refusing == len(workers):
		return f.queue.Stop(ctx, f.batch, notice.Errorf(notice.Mismatch, "every worker (%d) refused the work. Bring their checkouts and variables in line with this one's", refusing))
	}
	return nil
}

func (f *Follower) once(n notice.Notice) {
	if !f.told[n.Message] {
		f.told[n.Message] = true
		f.tell(n)
	}
}

func (f *Follower) result(ctx context.Context, stop error) (runs []store.Run, err error) {
	for _, ordered := range f.batch.Runs {
		run, err := f.queue.store.Run(ctx, ordered.Name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	if stop != nil {
		return runs, &runner.Stopped{Cause: stop, NeedsResume: f.batch.Unversioned}
	}
	return runs, nil
}
