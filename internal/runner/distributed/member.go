package distributed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
)

// member is a worker's part in one batch.
type member struct {
	river.WorkerDefaults[task]

	worker *Worker
	batch  Batch
	log    *slog.Logger
	ledger *ledger
	runner *runner.Runner
	jobs   []*runner.Job
	// leave ends the fetching of tasks, and lets no further step of a unit begin.
	leave    context.CancelFunc
	stopping sync.Once

	mu          sync.Mutex
	accountSent []byte
}

// join reads the checkout afresh, and starts on a batch or records why not.
func (w *Worker) join(ctx context.Context, b Batch) error {
	q := w.queue
	m := &member{
		worker: w, batch: b, log: w.log.With("batch", b.ID),
		ledger: &ledger{queue: q, batch: b.ID, worker: w.ID, limit: b.Cap},
	}
	p, refusal := project.Load(q.project.Dir)
	if refusal == nil {
		m.runner, m.jobs, refusal = runner.Join(ctx, p, q.store, b.Order, runner.Team{Ledger: m.ledger, Pacer: pacer{q}}, cap(w.slots))
	}
	err := q.exec(ctx, `
		INSERT INTO live_members (batch, worker, refusal) VALUES ($1, $2, $3)
		ON CONFLICT (batch, worker) DO UPDATE SET refusal = excluded.refusal`, b.ID, w.ID, storable(refusal))
	if refusal != nil {
		w.refused[b.ID] = time.Now()
		m.log.Warn("refused a batch", "reason", storable(refusal))
		return err
	}
	if err == nil {
		err = m.start(ctx)
	}
	if err != nil {
		return errors.Join(err, m.runner.Close())
	}
	return nil
}

func (m *member) start(ctx context.Context) error {
	w, workers := m.worker, river.NewWorkers()
	river.AddWorker(workers, m)
	client, err := river.NewClient(riverpgxv5.New(w.queue.pool), &river.Config{
		ID: w.ID, Schema: w.queue.server.Schema, Workers: workers, Logger: slog.New(warnings{m.log.Handler()}),
		Queues:   map[string]river.QueueConfig{m.batch.ID: {MaxWorkers: cap(w.slots)}},
		PollOnly: true, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: pollInterval,
		// River would rescue a task by its age. Heartbeats tell slow from dead.
		JobTimeout: -1, LeaderElectionDisabled: true,
	})
	if err != nil {
		return err
	}
	working, leave := context.WithCancel(context.WithoutCancel(ctx))
	m.leave = leave
	if err := client.Start(working); err != nil {
		leave()
		return err
	}
	w.mu.Lock()
	w.members[m.batch.ID] = m
	w.mu.Unlock()
	m.log.Info("joined a batch", "rows", m.batch.Rows())
	w.leaving.Go(func() {
		<-working.Done()
		m.runner.Drain()
		<-client.Stopped()
		m.close(context.WithoutCancel(ctx))
	})
	return nil
}

func (m *member) close(ctx context.Context) {
	if err := errors.Join(m.publish(ctx), m.runner.Close()); err != nil {
		m.log.Error("cannot leave the batch cleanly", "error", storable(err))
	}
	w, did := m.worker, m.runner.Progress()
	m.log.Info("left a batch", "done", did.Done, "errors", did.Errors, "spent_usd", did.Spent.USD())
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.members, m.batch.ID)
	w.past = plus(w.past, did)
}

// mostDeliveries bounds the workers that one deadly unit can take down.
const mostDeliveries = 5

// Work implements [river.Worker]. Retries belong to each call, so a task either
// completes, goes back to the queue unfinished, or stops the batch.
func (m *member) Work(ctx context.Context, job *river.Job[task]) error {
	m.worker.track(job.ID, time.Time{})
	defer func() { m.worker.track(job.ID, time.Now()) }()
	q, lasting := m.worker.queue, context.WithoutCancel(ctx)

	fault := fmt.Errorf("%d workers in turn died on the same cases: see their logs", mostDeliveries)
	planned := true
	if job.Attempt <= mostDeliveries {
		planned, fault = m.do(ctx, job.Args)
	}
	fault = errors.Join(fault, q.store.Flush(), m.sendAccount(lasting))
	if fault != nil {
		m.stopping.Do(func() { m.log.Error("stopping the batch", "error", storable(fault)) })
		if err := q.Stop(lasting, m.batch, fault); err != nil {
			m.log.Error("cannot stop the batch", "error", storable(err))
			return river.JobSnooze(time.Second)
		}
		m.leave()
	}
	if ctx.Err() != nil || !planned {
		return river.JobSnooze(0)
	}
	return nil
}

// do does a task's units. Planned is false if they could not all be read.
func (m *member) do(ctx context.Context, t task) (planned bool, fault error) {
	defer subprocess.Recover(&fault)
	select {
	case m.worker.slots <- struct{}{}:
		defer func() { <-m.worker.slots }()
	case <-ctx.Done():
		return false, nil
	}
	job := m.jobs[t.Run]
	for unit, err := range job.UnitsOf(ctx, t.Span) {
		if ctx.Err() != nil || m.worker.queue.server.Lost(err) {
			return false, nil
		}
		if err == nil {
			err = job.DoShared(ctx, unit)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (m *member) publish(ctx context.Context) error {
	did := m.runner.Progress()
	return errors.Join(m.ledger.publish(ctx), m.worker.queue.exec(ctx,
		`UPDATE live_members SET done = $3, errors = $4 WHERE batch = $1 AND worker = $2`, m.batch.ID, m.worker.ID, did.Done, did.Errors))
}

// sendAccount comes before a task completes, as the batch may then be concluded.
func (m *member) sendAccount(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	account := evidence.Canonical(m.runner.Account(m.worker.ID, m.jobs))
	if bytes.Equal(account, m.accountSent) {
		return nil
	}
	m.accountSent = account
	return m.worker.queue.exec(ctx, `UPDATE live_members SET account = $3 WHERE batch = $1 AND worker = $2`, m.batch.ID, m.worker.ID, account)
}

// warnings passes on River's warnings and errors, and not its routine messages.
type warnings struct{ slog.Handler }

// Enabled implements [slog.Handler].
func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
