package distributed

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/internal/runner"
)

// DefaultTakeover is how long a worker may be silent before others take its units.
const DefaultTakeover = 20 * time.Second

const (
	heartbeatInterval = 500 * time.Millisecond
	// reconsider is how soon a refused batch is looked at again, as the checkout may change.
	reconsider = 10 * time.Second
)

// Worker does the units of every batch that its checkout matches.
type Worker struct {
	// ID is the host's name and a random part.
	ID string

	queue    *Queue
	log      *slog.Logger
	takeover time.Duration
	// slots bounds the units under way, over all batches.
	slots    chan struct{}
	refused  map[string]time.Time
	leaving  sync.WaitGroup
	lastBeat atomic.Int64

	mu      sync.Mutex
	members map[string]*member
	// known has the tasks under way (the zero time) and when recent ones ended.
	known map[int64]time.Time
	// past adds up the batches that the worker has left.
	past runner.Progress
}

// NewWorker returns a worker that does up to concurrency units at a time.
func (q *Queue) NewWorker(concurrency int, takeover time.Duration, log *slog.Logger) *Worker {
	host, _ := os.Hostname() // the random part is enough without it
	id := host[:min(len(host), 64)] + "-" + strings.ToLower(rand.Text()[:6])
	return &Worker{
		ID: id, queue: q, log: log.With("worker", id), takeover: takeover,
		slots: make(chan struct{}, concurrency), known: map[int64]time.Time{},
		refused: map[string]time.Time{}, members: map[string]*member{},
	}
}

// Run works until stop is cancelled. Then the calls in flight finish, and the
// units not begun go back to the queue.
func (w *Worker) Run(stop context.Context) error {
	ctx := context.WithoutCancel(stop)
	if err := w.beat(stop); err != nil {
		return err
	}
	w.log.Info("worker started", "store", w.queue.server.String(), "concurrency", cap(w.slots))
	beating, stopBeating := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() { w.every(beating, heartbeatInterval, w.beat) })
	w.every(stop, pollInterval, w.poll)

	w.log.Info("finishing the calls in flight", "units", len(w.slots))
	left := w.present()
	for _, m := range left {
		m.leave()
	}
	w.leaving.Wait()
	stopBeating()
	heart.Wait()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := w.queue.exec(ctx, `DELETE FROM live_workers WHERE id = $1`, w.ID)
	for _, m := range left {
		_, failure := w.queue.tend(ctx, m.batch)
		err = errors.Join(err, failure)
	}
	w.log.Info("worker stopped")
	return err
}

func (w *Worker) every(ctx context.Context, interval time.Duration, do func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := do(ctx); err != nil && ctx.Err() == nil {
			w.log.Error("cannot use the queue", "error", storable(err))
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

// beat shows that the worker is alive, however long its calls take.
func (w *Worker) beat(ctx context.Context) error {
	err := w.queue.exec(ctx, `
		INSERT INTO live_workers (id, slots, expires) VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (id) DO UPDATE SET expires = excluded.expires`, w.ID, cap(w.slots), w.takeover)
	if err != nil {
		return err
	}
	w.lastBeat.Store(time.Now().UnixNano())
	for _, m := range w.present() {
		err = errors.Join(err, m.publish(ctx))
	}
	return errors.Join(err, w.returnLost(ctx))
}

func (w *Worker) track(task int64, ended time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.known[task] = ended
}

// returnLost gives back the tasks that the server believes this worker has, but
// whose delivery or completion was lost with a connection. They may belong to a
// batch that the worker has since left.
func (w *Worker) returnLost(ctx context.Context) error {
	w.mu.Lock()
	maps.DeleteFunc(w.known, func(_ int64, ended time.Time) bool { return !ended.IsZero() && time.Since(ended) > grace })
	known := slices.AppendSeq([]int64{}, maps.Keys(w.known))
	w.mu.Unlock()
	// The list would be stale after a wait, so this is tried only once.
	_, err := w.queue.pool.Exec(ctx, `
		UPDATE river_job SET state = 'available' WHERE id IN (
			SELECT id FROM river_job
			WHERE state = 'running' AND attempted_by[cardinality(attempted_by)] = $1
				AND id <> ALL ($2) AND attempted_at < now() - $3::interval
			FOR UPDATE SKIP LOCKED)`, w.ID, known, w.takeover)
	return err
}

// poll joins new batches, and leaves those that have stopped or ended.
func (w *Worker) poll(ctx context.Context) error {
	open, err := collect(ctx, w.queue, scanBatch, `SELECT id, plan FROM live_batches WHERE NOT finished ORDER BY created`)
	if err != nil {
		return err
	}
	present := w.present()
	for id, m := range present {
		if !slices.ContainsFunc(open, func(b Batch) bool { return b.ID == id }) {
			m.leave()
		}
	}
	maps.DeleteFunc(w.refused, func(_ string, at time.Time) bool { return time.Since(at) > reconsider })
	for _, b := range open {
		now, failure := w.queue.tend(ctx, b)
		switch m := present[b.ID]; {
		case failure != nil:
			err = errors.Join(err, failure)
		case m != nil && (now.Finished || now.Stop != ""):
			m.leave()
		case m == nil && now.Stop == "" && now.Waiting && w.refused[b.ID].IsZero():
			err = errors.Join(err, w.join(ctx, b))
		}
	}
	rescued, failure := w.queue.rescue(ctx)
	if rescued > 0 {
		w.log.Warn("took back the tasks of a silent worker", "tasks", rescued)
	}
	return errors.Join(err, failure)
}

func (w *Worker) present() map[string]*member {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.members)
}

// Healthy reports whether the worker is in touch with the database.
func (w *Worker) Healthy() bool {
	return time.Since(time.Unix(0, w.lastBeat.Load())) < 10*heartbeatInterval
}

// Busy returns the number of units under way.
func (w *Worker) Busy() int { return len(w.slots) }

// Progress adds up all that the worker has done. It has no Total.
func (w *Worker) Progress() runner.Progress {
	w.mu.Lock()
	sum, members := w.past, maps.Clone(w.members)
	w.mu.Unlock()
	for _, m := range members {
		sum = plus(sum, m.runner.Progress())
	}
	return sum
}

func plus(a, b runner.Progress) runner.Progress {
	return runner.Progress{Done: a.Done + b.Done, Errors: a.Errors + b.Errors, Spent: a.Spent + b.Spent}
}
