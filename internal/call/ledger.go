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

// Spent implements [Ledger].
func (l *memoryLedger) Spent() evidence.Microunits {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent
}

// Limit implements [Ledger].
func (l *memoryLedger) Limit() evidence.Microunits { return l.limit }

// Spend runs work that pays for calls of its own, such as a user's function, and
// counts the usage that it reports against the cap and the context's meters.
// The cost is not known beforehand, so work is refused only once the cap is passed.
func (c *Client) Spend(ctx context.Context, work func() (evidence.Usage, error)) error {
	settle, err := c.options.Ledger.Reserve(ctx, 0)
	if err != nil {
		return &evidence.ApparatusError{Err: err, Fatal: errors.Is(err, ErrBudget)}
	}
	usage, err := work()
	Record(ctx, usage)
	c.settle(ctx, settle, usage.Cost)
	return err
}

// SpendRecorded is [Client.Spend] for a user's Go code, which gives its usage to
// [Record] with the context that it is handed. Work that records none is taken
// to have used silent.
func (c *Client) SpendRecorded(ctx context.Context, silent evidence.Usage, work func(context.Context) error) error {
	return c.Spend(ctx, func() (evidence.Usage, error) {
		// The meter is not nested, since Spend passes its total on.
		meter := new(Meter)
		err := work(context.WithValue(ctx, meterKey{}, meter))
		usage := meter.Usage()
		if usage == (evidence.Usage{}) {
			return silent, err
		}
		usage.Calls = max(usage.Calls, 1)
		return usage, err
	})
}

// settle only notes a failure: the result is paid for and must be kept, and the
// reservation still counts against the cap.
func (c *Client) settle(ctx context.Context, settle Settle, cost evidence.Microunits) {
	if err := settle(context.WithoutCancel(ctx), cost); err != nil {
		c.Note("Some spending could not be recorded against the cap: " + err.Error())
	}
}
