// Package distributed hands a runner's units to workers in other processes, through
// River on PostgreSQL.
//
// The stored results are the truth and the queue only delivers, at least once.
// No process is in charge of a batch: whichever sees that it has ended concludes
// its runs, and any takes back the units of a worker that has fallen silent.
package distributed

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// pollInterval is how soon a process learns of a new, stopped or ended batch.
const pollInterval = 250 * time.Millisecond

// Queue is a project's queue.
type Queue struct {
	project *project.Project
	store   *store.Store
	server  *store.Server
	pool    *pgxpool.Pool
	// inTouchSince is when the polls last began to succeed without a gap.
	inTouchSince, lastPoll time.Time
}

// Open opens the queue in a project's store, making its tables if need be.
func Open(ctx context.Context, p *project.Project, s *store.Store) (*Queue, error) {
	server := s.Server()
	if server == nil {
		return nil, notice.Errorf(notice.InvalidFile, "workers need a shared database: set database: in assay.yaml, or ASSAY_DATABASE_URL, to a PostgreSQL URL")
	}
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.ConnConfig, config.MaxConns, config.MaxConnIdleTime = server.Config.Copy(), 3, time.Minute
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	q := &Queue{project: p, store: s, server: server, pool: pool}
	if err := q.migrate(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return q, nil
}

// Close releases the queue's connections.
func (q *Queue) Close() { q.pool.Close() }

const tables = `
	-- The work of one command. Stop says why it must end early.
	CREATE TABLE IF NOT EXISTS live_batches (
		id       TEXT PRIMARY KEY,
		plan     JSON NOT NULL,
		created  TIMESTAMPTZ NOT NULL DEFAULT now(),
		stop     TEXT NOT NULL DEFAULT '',
		finished BOOLEAN NOT NULL DEFAULT false
	);
	CREATE TABLE IF NOT EXISTS live_workers (id TEXT PRIMARY KEY, slots BIGINT NOT NULL, expires TIMESTAMPTZ NOT NULL);
	-- A worker's part in a batch. It writes totals, so a write can be repeated.
	CREATE TABLE IF NOT EXISTS live_members (
		batch   TEXT NOT NULL,
		worker  TEXT NOT NULL,
		refusal TEXT NOT NULL,
		done    BIGINT NOT NULL DEFAULT 0,
		errors  BIGINT NOT NULL DEFAULT 0,
		spent   BIGINT NOT NULL DEFAULT 0,
		granted BIGINT NOT NULL DEFAULT 0,
		account BYTEA,
		PRIMARY KEY (batch, worker)
	);
	CREATE UNLOGGED TABLE IF NOT EXISTS live_paces (endpoint TEXT PRIMARY KEY, free_at TIMESTAMPTZ NOT NULL)`

func (q *Queue) migrate(ctx context.Context) error {
	release, err := q.store.Lock(ctx, "queue")
	for errors.Is(err, store.ErrLocked) {
		release, err = q.store.Lock(ctx, "queue")
	}
	if err != nil {
		return err
	}
	defer release()
	migrator, err := rivermigrate.New(riverpgxv5.New(q.pool), &rivermigrate.Config{Schema: q.server.Schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return q.exec(ctx, tables)
}

// exec outwaits a lost connection, so the statement must be safe to repeat.
func (q *Queue) exec(ctx context.Context, statement string, args ...any) error {
	return q.server.Persist(ctx, func() error {
		_, err := q.pool.Exec(ctx, statement, args...)
		return err
	})
}

// transact is like exec, for a transaction.
func (q *Queue) transact(ctx context.Context, fn func(pgx.Tx) error) error {
	return q.server.Persist(ctx, func() error { return pgx.BeginFunc(ctx, q.pool, fn) })
}

// collect is like exec, for a query.
func collect[T any](ctx context.Context, q *Queue, scan pgx.RowToFunc[T], query string, args ...any) (all []T, err error) {
	err = q.server.Persist(ctx, func() error {
		rows, _ := q.pool.Query(ctx, query, args...)
		all, err = pgx.CollectRows(rows, scan)
		return err
	})
	return all, err
}
