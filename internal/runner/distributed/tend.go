package distributed

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
)

// grace is how long a process must have been in touch with the server before it
// holds a worker's silence against it. After an outage, all have been silent.
const grace = 3 * time.Second

// rescue forgets the workers whose time has run out, and offers their tasks to
// the others. It is called at each poll, from one goroutine.
func (q *Queue) rescue(ctx context.Context) (tasks int64, err error) {
	err = q.server.Persist(ctx, func() error {
		now := time.Now()
		if now.Sub(q.lastPoll) > grace {
			q.inTouchSince = now
		}
		q.lastPoll = now
		result, err := q.pool.Exec(ctx, `
			WITH dead AS (DELETE FROM live_workers WHERE $1 AND expires < now())
			UPDATE river_job SET state = 'available' WHERE id IN (
				SELECT id FROM river_job
				WHERE state = 'running' AND attempted_by[cardinality(attempted_by)] NOT IN (SELECT id FROM live_workers)
				FOR UPDATE SKIP LOCKED)`, now.Sub(q.inTouchSince) > grace)
		if err != nil {
			q.lastPoll = time.Time{}
		}
		tasks = result.RowsAffected()
		return err
	})
	return tasks, err
}

// state is how a batch stands.
type state struct {
	Stop     string
	Finished bool
	// Waiting and Running say whether any task is.
	Waiting, Running bool
}

func (q *Queue) state(ctx context.Context, b Batch) (state, error) {
	states, err := collect(ctx, q, pgx.RowToStructByPos[state], `
		SELECT stop, finished,
			EXISTS (SELECT FROM river_job WHERE state = 'available' AND queue = $1),
			EXISTS (SELECT FROM river_job WHERE state = 'running' AND queue = $1)
		FROM live_batches WHERE id = $1`, b.ID)
	if err != nil {
		return state{}, err
	}
	if len(states) == 0 {
		return state{Finished: true}, nil
	}
	return states[0], nil
}

// tend withdraws the tasks of a stopped batch, and concludes one that has none left.
func (q *Queue) tend(ctx context.Context, b Batch) (state, error) {
	now, err := q.state(ctx, b)
	switch {
	case err != nil, now.Finished:
		return now, err
	case now.Waiting && now.Stop != "":
		return now, q.exec(ctx, `
			DELETE FROM river_job WHERE id IN (
				SELECT id FROM river_job WHERE state = 'available' AND queue = $1 FOR UPDATE SKIP LOCKED)`, b.ID)
	case now.Waiting, now.Running:
		return now, nil
	}
	release, err := q.store.Lock(ctx, "conclude-"+b.ID)
	if errors.Is(err, store.ErrLocked) {
		return now, nil
	}
	if err != nil {
		return now, err
	}
	defer release()
	now, err = q.state(ctx, b)
	if err != nil || now.Finished {
		return now, err
	}
	return q.conclude(ctx, b, causeOf(now.Stop))
}

func (q *Queue) conclude(ctx context.Context, b Batch, stop error) (state, error) {
	accounts, err := collect(ctx, q, func(row pgx.CollectableRow) (account runner.Account, err error) {
		err = row.Scan(store.ScanJSON(&account))
		return account, err
	}, `SELECT account FROM live_members WHERE batch = $1 AND account IS NOT NULL ORDER BY worker`, b.ID)
	if err != nil {
		return state{}, err
	}
	if stop, err = runner.Conclude(ctx, q.project, q.store, b.Order, accounts, stop); err != nil {
		return state{}, err
	}
	ended := state{Stop: storable(stop), Finished: true}
	return ended, q.transact(ctx, func(tx pgx.Tx) error {
		var statements pgx.Batch
		statements.Queue(`UPDATE live_batches SET finished = true, stop = $2 WHERE id = $1`, b.ID, ended.Stop)
		statements.Queue(`DELETE FROM river_job WHERE state = 'completed' AND queue = $1`, b.ID)
		statements.Queue(`DELETE FROM river_queue WHERE name = $1`, b.ID)
		statements.Queue(`DELETE FROM live_members WHERE batch = $1`, b.ID)
		statements.Queue(`DELETE FROM live_batches WHERE finished AND id <> $1 AND created < now() - interval '30 days'`, b.ID)
		if err := tx.SendBatch(ctx, &statements).Close(); err != nil {
			return err
		}
		return q.server.Unhold(ctx, tx, b.ID)
	})
}
