package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/notice"
)

// The usual and the least value of [WorkRequest.Takeover].
const (
	DefaultTakeover = distributed.DefaultTakeover
	leastTakeover   = 2 * time.Second
)

// WorkRequest says how a worker is to work.
type WorkRequest struct {
	// Concurrency is the number of calls at a time. Zero leaves the project's setting.
	Concurrency int
	// Takeover is how long the worker may be silent before others take over its cases.
	Takeover time.Duration
	Log      *slog.Logger
	// Ready, if set, is called before the first call, and its error ends the work.
	// From then on any goroutine may call status.
	Ready func(status func() WorkerStatus) error
}

// WorkerStatus is what a worker is doing, and what it has done since it started.
type WorkerStatus struct {
	Progress
	// Healthy is true if it has lately reached the database.
	Healthy bool
	// Busy counts the units under way.
	Busy int
}

// Work makes the calls of the batches in the project's database until ctx is
// cancelled. Then the calls in flight finish, and the rest is left to other workers.
func (a *App) Work(ctx context.Context, request WorkRequest) error {
	if request.Takeover < leastTakeover {
		return notice.Errorf(notice.InvalidRequest, "the time before a takeover is too short").
			Advise("%s must be %s or more", notice.Takeover, leastTakeover)
	}
	p, err := a.Project()
	if err != nil {
		return err
	}
	concurrency := cmp.Or(request.Concurrency, p.Run.Concurrency)
	if err := project.CheckConcurrency(concurrency); err != nil {
		return notice.Errorf(notice.InvalidRequest, "concurrency %w", err)
	}
	// A worker has a store of its own, which waits out any outage and reads in no saved labels.
	at := p.Location()
	at.Worker, at.Warn = true, func(message string) { request.Log.Warn(message) }
	st, err := OpenStore(ctx, at)
	if err != nil {
		return err
	}
	defer st.Close()
	q, err := distributed.Open(ctx, p, st)
	if err != nil {
		return err
	}
	defer q.Close()

	worker := q.NewWorker(concurrency, request.Takeover, request.Log)
	if request.Ready != nil {
		err := request.Ready(func() WorkerStatus {
			return WorkerStatus{Progress: progressOf(worker.Progress()), Healthy: worker.Healthy(), Busy: worker.Busy()}
		})
		if err != nil {
			return err
		}
	}
	return worker.Run(ctx)
}
