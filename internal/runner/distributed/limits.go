package distributed

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// ledger is one worker's part of a batch's cap. The worker spends only what the
// server has granted it, and the grants never add up to more than the cap. What
// a dead worker was granted counts as spent, as its last calls may have been billed.
type ledger struct {
	queue         *Queue
	batch, worker string
	limit         evidence.Microunits

	mu                       sync.Mutex
	spent, reserved, granted evidence.Microunits
	deniedAt                 time.Time
}

// askAgain is the pause while the cap's last part is set aside for other calls.
const askAgain = 50 * time.Millisecond

// Reserve implements [call.Ledger].
func (l *ledger) Reserve(ctx context.Context, amount evidence.Microunits) (call.Settle, error) {
	for {
		fits, err := l.reserve(ctx, amount)
		if err != nil {
			return nil, err
		}
		if fits {
			break
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(askAgain):
		}
	}
	return func(_ context.Context, cost evidence.Microunits) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.reserved -= amount
		l.spent += cost
		return nil
	}, nil
}

func (l *ledger) reserve(ctx context.Context, amount evidence.Microunits) (fits bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	need := l.spent + l.reserved + amount
	fits = l.limit == 0 || need <= l.granted
	if !fits && time.Since(l.deniedAt) >= askAgain {
		fits, err = l.ask(ctx, amount)
		if !fits && err == nil {
			l.deniedAt = time.Now()
		}
	}
	if fits {
		l.reserved += amount
	}
	return fits, err
}

// ask asks for a grant that covers one more call. Far from the cap it takes
// enough for many, which saves asking.
func (l *ledger) ask(ctx context.Context, amount evidence.Microunits) (fits bool, err error) {
	var othersSpent, othersGranted, grant evidence.Microunits
	inUse := l.spent + l.reserved
	l.granted = min(l.granted, inUse)
	err = l.queue.transact(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM live_batches WHERE id = $1 FOR UPDATE`, l.batch); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `
			SELECT COALESCE(SUM(CASE WHEN worker IN (SELECT id FROM live_workers) THEN spent ELSE granted END), 0)::bigint,
				COALESCE(SUM(granted), 0)::bigint
			FROM live_members WHERE batch = $1 AND worker <> $2`, l.batch, l.worker).Scan(&othersSpent, &othersGranted)
		if err != nil {
			return err
		}
		spare := l.limit - othersGranted - inUse - amount
		grant, fits = inUse, spare >= 0
		if fits {
			grant += amount + min(32*amount, spare/256)
		}
		_, err = tx.Exec(ctx, recordSpending, l.batch, l.worker, l.spent, grant)
		return err
	})
	if err != nil {
		return false, err
	}
	if spent := othersSpent + l.spent; spent+amount > l.limit {
		return false, call.OverBudget(l.limit, spent, amount)
	}
	if fits {
		l.granted = grant
	}
	return fits, nil
}

const recordSpending = `UPDATE live_members SET spent = $3, granted = $4 WHERE batch = $1 AND worker = $2`

// publish records what has been spent, and gives back the rest of the grant.
func (l *ledger) publish(ctx context.Context) error {
	l.mu.Lock()
	spent, inUse := l.spent, l.spent+l.reserved
	l.granted = min(l.granted, inUse)
	if l.limit == 0 {
		l.mu.Unlock() // no grant can come between
	} else {
		defer l.mu.Unlock()
	}
	return l.queue.exec(ctx, recordSpending, l.batch, l.worker, spent, inUse)
}

// Add implements [call.Ledger]. The next reservation asks for a grant that covers it.
func (l *ledger) Add(cost evidence.Microunits) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent += cost
}

// Spent returns this worker's spending alone.
func (l *ledger) Spent() evidence.Microunits {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent
}

// Limit returns the whole batch's cap.
func (l *ledger) Limit() evidence.Microunits { return l.limit }

// pacer spaces the calls of all a project's workers, by the server's clock.
type pacer struct{ queue *Queue }

// Take implements [call.Pacer].
func (p pacer) Take(ctx context.Context, name string, limit call.Limit, tokens int64) (time.Duration, error) {
	waits, err := collect(ctx, p.queue, pgx.RowTo[time.Duration], `
		INSERT INTO live_paces AS p (endpoint, free_at) VALUES ($1, clock_timestamp() + $2::interval)
		ON CONFLICT (endpoint) DO UPDATE SET free_at = GREATEST(p.free_at, clock_timestamp()) + $2::interval
		RETURNING free_at - $2::interval - clock_timestamp()`, name, limit.Interval(tokens))
	if err != nil {
		return 0, err
	}
	return max(waits[0], 0), nil
}
