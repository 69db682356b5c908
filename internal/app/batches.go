package app

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/notice"
)

// Batch is an evaluation that was handed to workers.
type Batch struct {
	// State is set by the operations that change it.
	State BatchState `json:"state"`
	Runs  []BatchRun `json:"runs"`
	// Rows counts the rows of the runs that the batch set out to do.
	Rows int64 `json:"-"`
	// Origin is the [EnqueueRequest.Origin] of the request that made it.
	Origin []string `json:"-"`
	// NeedsResume is true if its work, once stopped, goes on only under [EvaluateRequest.Resume].
	NeedsResume bool `json:"-"`

	queued distributed.Batch
}

// BatchRun names one run of a batch.
type BatchRun struct {
	ID  string `json:"id"`
	Arm string `json:"arm"`
}

// BatchState says what became of a batch.
type BatchState string

// The states.
const (
	BatchQueued    BatchState = "queued"
	BatchCancelled BatchState = "cancelled"
	// BatchEnded means that the work was over before it could be cancelled.
	BatchEnded BatchState = "ended"
)

// EnqueueRequest asks for an evaluation by workers.
type EnqueueRequest struct {
	EvaluateRequest
	// Origin is the front end's own record of what was asked for. It is kept with the
	// batch, so that whoever follows it later can be told how to ask again.
	Origin []string
}

// Enqueue starts an evaluation's runs, leaves their calls to workers, and returns.
func (a *App) Enqueue(ctx context.Context, request EnqueueRequest) (Batch, error) {
	if request.Concurrency != 0 {
		return Batch{}, notice.Errorf(notice.InvalidRequest, "each worker sets its own concurrency").
			Advise("give %s to %s", notice.Concurrency, notice.Worker)
	}
	if err := a.refuseProviderBatches(ctx, request.EvaluateRequest); err != nil {
		return Batch{}, err
	}
	var batch Batch
	err := a.withEvaluation(ctx, request.EvaluateRequest, func(r *runner.Runner, _ *results.Store) error {
		return a.withQueue(ctx, func(q *distributed.Queue) error {
			queued, err := q.Enqueue(ctx, r, request.Origin)
			batch = batchOf(queued)
			return err
		})
	})
	batch.State = BatchQueued
	return batch, err
}

// LatestBatch returns the newest batch that has a run of each of the arms. One that
// is under way comes before any that has ended.
func (a *App) LatestBatch(ctx context.Context, arms []string) (Batch, error) {
	var batch Batch
	err := a.withQueue(ctx, func(q *distributed.Queue) error {
		queued, err := q.Find(ctx, arms)
		batch = batchOf(queued)
		return err
	})
	return batch, err
}

// FollowBatch waits for a batch to end, and returns what [App.Evaluate] would. The
// watcher may be nil. Cancelling the work stops the batch on every worker.
func (a *App) FollowBatch(ctx context.Context, batch Batch, watch Watcher) (Report, error) {
	var report Report
	err := a.withQueue(ctx, func(q *distributed.Queue) (err error) {
		report, err = a.runAndReport(ctx, Calls{Watch: watch}, q.Follow(batch.queued, a.notify), batch.queued.Stage)
		return err
	})
	return report, err
}

// CancelBatch stops a batch on every worker, and waits for the calls in flight to be stored.
func (a *App) CancelBatch(ctx context.Context, batch Batch) (Batch, error) {
	err := a.withQueue(ctx, func(q *distributed.Queue) error {
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		_, err := q.Follow(batch.queued, a.notify).Run(cancelled)
		_, stopped := errors.AsType[*Stopped](err)
		switch {
		case stopped && errors.Is(err, context.Canceled):
			batch.State = BatchCancelled
		case stopped, err == nil:
			batch.State = BatchEnded
		default:
			return err
		}
		return nil
	})
	return batch, err
}

func (a *App) withQueue(ctx context.Context, use func(*distributed.Queue) error) error {
	p, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	q, err := distributed.Open(ctx, p, st.Store)
	if err != nil {
		return err
	}
	defer q.Close()
	return use(q)
}

func batchOf(queued distributed.Batch) Batch {
	batch := Batch{Rows: queued.Rows(), Origin: queued.Command, NeedsResume: queued.Unversioned, queued: queued}
	for _, run := range queued.Runs {
		batch.Runs = append(batch.Runs, BatchRun{ID: run.Name, Arm: run.Arm})
	}
	return batch
}
