package distributed

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Batch is the work of one command. Its ID also names its River queue.
type Batch struct {
	ID string `json:"-"`
	runner.Order
	// Command is the command line that made the batch, and that would resume it.
	Command []string `json:"command"`
}

// Rows counts the rows of the runs that the batch set out to do.
func (b Batch) Rows() (rows int64) {
	for _, run := range b.Runs {
		rows += int64(run.Pending)
	}
	return rows
}

// task is a River job: a span of one of a batch's runs.
type task struct {
	Run  int         `json:"run"`
	Span runner.Span `json:"span"`
}

// Kind implements [river.JobArgs].
func (task) Kind() string { return "span" }

// A span's units are done one after another. Long spans save the queue's work,
// and they shorten towards the end so that no slot idles while another has a backlog.
const (
	longestSpan = 32
	// leastSlots leaves work for workers that join later.
	leastSlots = 256
)

// Enqueue starts a runner's runs and leaves their units to the workers. The runs
// stay locked until the batch ends.
func (q *Queue) Enqueue(ctx context.Context, r *runner.Runner, command []string) (Batch, error) {
	order, jobs, err := r.Delegate(ctx)
	if err != nil {
		return Batch{}, err
	}
	b := Batch{ID: "b" + strings.ToLower(rand.Text()[:9]), Order: order, Command: command}
	tasks, err := q.divide(ctx, b, jobs)
	if err != nil {
		return b, err
	}
	plan, err := json.Marshal(b)
	if err != nil {
		return b, err
	}
	client, err := river.NewClient(riverpgxv5.New(q.pool), &river.Config{Schema: q.server.Schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return b, err
	}
	return b, q.transact(ctx, func(tx pgx.Tx) error {
		added, err := tx.Exec(ctx, `INSERT INTO live_batches (id, plan) VALUES ($1, $2) ON CONFLICT DO NOTHING`, b.ID, plan)
		if err != nil || added.RowsAffected() == 0 {
			return err
		}
		if len(tasks) > 0 {
			if _, err := client.InsertManyFastTx(ctx, tx, tasks); err != nil {
				return err
			}
		}
		return q.server.Hold(ctx, tx, b.ID, b.Locks)
	})
}

func (q *Queue) divide(ctx context.Context, b Batch, jobs []*runner.Job) (tasks []river.InsertManyParams, err error) {
	slots, err := collect(ctx, q, pgx.RowTo[int], `SELECT COALESCE(SUM(slots), 0)::bigint FROM live_workers`)
	if err != nil {
		return nil, err
	}
	left, options := int(b.Rows()), &river.InsertOpts{Queue: b.ID}
	for i, job := range jobs {
		spans, err := job.Spans(ctx, func() int {
			size := min(1+max(left, 0)/(2*max(slots[0], leastSlots)), longestSpan)
			left -= size
			return size
		})
		if err != nil {
			return nil, err
		}
		for _, span := range spans {
			tasks = append(tasks, river.InsertManyParams{Args: task{i, span}, InsertOpts: options})
		}
	}
	return tasks, nil
}

// Find returns the newest batch that has a run of each of the arms. One that is
// under way comes before any that has ended.
func (q *Queue) Find(ctx context.Context, arms []string) (Batch, error) {
	batches, err := collect(ctx, q, scanBatch, `SELECT id, plan FROM live_batches ORDER BY finished, created DESC`)
	if err != nil {
		return Batch{}, err
	}
	for _, b := range batches {
		lacks := func(arm string) bool {
			return !slices.ContainsFunc(b.Runs, func(run runner.OrderedRun) bool { return run.Arm == arm })
		}
		if !slices.ContainsFunc(arms, lacks) {
			return b, nil
		}
	}
	return Batch{}, notice.Errorf(notice.NotFound, "no such work has been given to workers").
		Advise("start some with %s", notice.Eval.On().Set(notice.Distributed))
}

func scanBatch(row pgx.CollectableRow) (b Batch, err error) {
	var plan []byte
	if err := row.Scan(&b.ID, &plan); err != nil {
		return b, err
	}
	err = json.Unmarshal(plan, &b)
	return b, err
}

// Stop ends a batch early, on every worker. Calls in flight finish and are
// stored. The first cause given stands.
func (q *Queue) Stop(ctx context.Context, b Batch, cause error) error {
	return q.exec(ctx, `UPDATE live_batches SET stop = $2 WHERE id = $1 AND stop = '' AND NOT finished`, b.ID, storable(cause))
}

// used reports whether a store has ever had distributed work.
func used(ctx context.Context, st *store.Store) (used bool, err error) {
	if st.Server() != nil {
		err = st.Get(ctx, `SELECT to_regclass('live_batches') IS NOT NULL`).Scan(&used)
	}
	return used, err
}

// Queued names the runs that are with workers, or waiting for one.
func Queued(ctx context.Context, st *store.Store) (runs []string, _ error) {
	if used, err := used(ctx, st); !used {
		return nil, err
	}
	batches, err := store.Collect(st.Query(ctx, `SELECT plan::text FROM live_batches WHERE NOT finished`), func(row store.Scanner) (b Batch, err error) {
		var plan string
		if err = row.Scan(&plan); err == nil {
			err = json.Unmarshal([]byte(plan), &b)
		}
		return b, err
	})
	for _, b := range batches {
		for _, run := range b.Runs {
			runs = append(runs, run.Name)
		}
	}
	return runs, err
}

// ForgetMessages deletes why batches were stopped, since an error may quote a case.
func ForgetMessages(ctx context.Context, st *store.Store) error {
	if used, err := used(ctx, st); !used {
		return err
	}
	err := st.Write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE live_batches SET stop = 'the reason was deleted on request' WHERE stop NOT IN ('', $1)`, storable(context.Canceled))
	})
	if err != nil {
		return err
	}
	return st.Purge(ctx, []string{"live_batches"})
}

// storable returns an error's message with no secret, as PostgreSQL can hold it.
func storable(err error) string {
	if err == nil {
		return ""
	}
	return strings.ToValidUTF8(strings.ReplaceAll(secret.ScrubMessage(notice.Describe(err)), "\x00", ""), "\uFFFD")
}

// causeOf is the inverse of storable.
func causeOf(message string) error {
	switch message {
	case "":
		return nil
	case context.Canceled.Error():
		return context.Canceled
	default:
		return errors.New(message)
	}
}
