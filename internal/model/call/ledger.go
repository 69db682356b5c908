package call

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/assay-eval/assay/evidence"
)

// ErrBudget means that the next call would not fit under the spending cap.
var ErrBudget = errors.New("the spending cap is reached")

// Ledger holds spending under a cap. It must be safe for concurrent use.
type Ledger interface {
	// Reserve sets an amount aside. If it does not fit, Reserve waits while it
	// could still fit once other reservations settle, and then fails with
	// [ErrBudget]. A zero amount fails only if the cap is already passed.
	Reserve(ctx context.Context, amount evidence.Microunits) (Settle, error)
	// Add counts a cost that was paid without a reservation.
	Add(cost evidence.Microunits)
	// Spent returns the settled costs.
	Spent() evidence.Microunits
	// Limit returns the cap, or 0 if there is none.
	Limit() evidence.Microunits
}

// Settle replaces a reservation with the real cost. It is called once.
type Settle func(ctx context.Context, cost evidence.Microunits) error

// NewLedger returns a ledger in memory. A limit of 0 is no cap.
func NewLedger(limit evidence.Microunits) Ledger { return &memoryLedger{limit: limit} }

// OverBudget returns the [ErrBudget] for an amount that does not fit.
func OverBudget(limit, spent, amount evidence.Microunits) error {
	usd := func(m evidence.Microunits) string { return strconv.FormatFloat(m.USD(), 'f', -1, 64) }
	return fmt.Errorf("%w: $%s of $%s is spent and the next call could cost $%s; raise max_cost_usd to go on",
		ErrBudget, usd(spent), usd(limit), usd(amount))
}

type memoryLedger struct {
	limit evidence.Microunits

	mu              sync.Mutex
	spent, reserved evidence.Microunits
	settled         broadcast
}

// Reserve implements [Ledger].
func (l *memoryLedger) Reserve(ctx context.Context, amount evidence.Microunits) (Settle, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.limit > 0 && l.spent+l.reserved+amount > l.limit {
		if l.spent+amount > l.limit {
			return nil, OverBudget(l.limit, l.spent, amount)
		}
		if err := l.settled.wait(ctx, &l.mu); err != nil {
			return nil, err
		}
	}
	l.reserved += amount
	return func(_ context.Context, cost evidence.Microunits) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.reserved -= amount
		l.spent += cost
		l.settled.wake()
		return nil
	}, nil
}

// Add implements [Ledger].
func (l *memoryLedger) Add(cost evidence.Microunits) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent += cost
}

// Spent implements [Ledger].
func (l *memoryLedger) Spent() evidence.Microunits {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent
}

// Limit implements [Ledger].
func (l *memoryLedger) Limit() evidence.Microunits { return l.limit }

// settle only notes a failure: the result is paid for and must be kept, and the
// reservation still counts against the cap.
func (c *Client) settle(ctx context.Context, settle Settle, cost evidence.Microunits) {
	if err := settle(context.WithoutCancel(ctx), cost); err != nil {
		c.Note("Some spending could not be recorded against the cap: " + err.Error())
	}
}
