package call

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Spender holds code that pays for calls of its own, such as a user's function
// or service, to the cap. What a call will cost is not known beforehand, so each
// reserves as much as the dearest so far. It is safe for concurrent use.
type Spender struct {
	client *Client
	name   string

	mu sync.Mutex
	// These are the highest costs seen: of a call, of opening a session, and of
	// what was reported after either had returned.
	dearest, opening, late evidence.Microunits
	running, finished      int
	ended                  broadcast
}

// Spender returns the spender of one piece of code, which notes call by name. A
// nil client gives one that has no cap.
func (c *Client) Spender(name string) *Spender {
	if c == nil {
		c = New(Options{})
	}
	return &Spender{client: c, name: name}
}

// Expect tells the spender what a call has cost in earlier work.
func (s *Spender) Expect(cost evidence.Microunits) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dearest = max(s.dearest, cost)
}

// Spend makes one call of the code, which gives its usage to [Charge] with the
// context that it is handed. A call that gives none is taken to have used silent,
// unless it never got through.
func (s *Spender) Spend(ctx context.Context, silent evidence.Usage, work func(context.Context) error) (err error) {
	t, err := s.openTab(ctx, false)
	if err != nil {
		return err
	}
	defer func() {
		usage, reported := t.close()
		if reported {
			usage.Calls = max(usage.Calls, 1)
		}
		if seen := t.forwarded.Plus(t.reused); seen.Calls > 0 {
			usage = withForwarded(usage, seen)
			Record(ctx, usage)
			update(ctx, func(m *Meter) { m.reused = m.reused.Plus(t.reused) })
			usage.Cost -= t.reused.Cost
			if usage.Cost == 0 && t.forwarded.Unmetered > 0 {
				s.client.settle(ctx, t.settle, s.finish(usage, false))
				return
			}
			s.learn(usage)
			s.client.settle(ctx, t.settle, usage.Cost-t.forwarded.Cost) // the rest is counted already
			return
		}
		if !reported && !errors.As(err, new(*evidence.ApparatusError)) {
			usage = silent
		}
		Record(ctx, usage)
		s.client.settle(ctx, t.settle, s.finish(usage, err == nil && !reported))
	}()
	return work(context.WithValue(ctx, tabKey{}, t))
}

// Open is [Spender.Spend] for the start of a session, which is no call itself.
// It is refused if the session's first call would not fit under the cap too.
func (s *Spender) Open(ctx context.Context, work func(context.Context) error) error {
	t, err := s.openTab(ctx, true)
	if err != nil {
		return err
	}
	defer func() {
		usage, _ := t.close()
		Record(ctx, usage)
		s.client.settle(ctx, t.settle, usage.Cost)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.opening = max(s.opening, usage.Cost)
		s.leave()
	}()
	return work(context.WithValue(ctx, tabKey{}, t))
}

// Do is [Client.Do] for a service whose replies say what they cost.
func (s *Spender) Do(ctx context.Context, request Request) (_ Response, err error) {
	began := time.Now()
	if request.Reserve, err = s.enter(ctx, false); err != nil {
		return Response{}, err
	}
	RecordWait(ctx, time.Since(began))
	ctx, meter := WithMeter(ctx)
	defer func() { s.finish(meter.Usage(), false) }() // the client has counted it against the cap
	return s.client.Do(ctx, request)
}

// enter waits for a turn, and returns the amount to reserve. Under a cap the
// first call goes alone and each finished one admits another, so that no crowd
// of calls starts before anything is known of their cost.
func (s *Spender) enter(ctx context.Context, opens bool) (evidence.Microunits, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.client.Capped() && s.running > s.finished {
		if err := s.ended.wait(ctx, &s.mu); err != nil {
			return 0, &evidence.ApparatusError{Err: err}
		}
	}
	s.running++
	if opens {
		return s.opening + s.dearest + s.late, nil
	}
	return s.dearest + s.late, nil
}

// leave is called with the lock held.
func (s *Spender) leave() {
	s.running--
	s.ended.wake()
}

// finish ends a call, and returns what it counts against the cap. Silent means
// that it succeeded and reported nothing.
func (s *Spender) finish(usage evidence.Usage, silent bool) evidence.Microunits {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leave()
	if usage.Calls > 0 || silent {
		s.finished++
	}
	s.dearest = max(s.dearest, usage.Cost)
	switch {
	case !s.client.Capped():
	case usage.Unmetered > 0 && s.dearest > 0:
		s.client.Note("Some calls of " + s.name + " reported no cost. Each counts against the cap as much as its dearest call.")
		return s.dearest
	case usage.Unmetered > 0, silent && s.dearest == 0:
		s.client.Note("The cap in max_cost_usd did not cover calls of " + s.name + " that reported no cost. " +
			"If it pays for any, have it report its usage: cost_usd, or a model and tokens.")
	}
	return usage.Cost
}

// tab collects what one call of users' code reports.
type tab struct {
	spender *Spender
	settle  Settle
	release sync.Once

	mu               sync.Mutex
	usage            evidence.Usage
	reported, closed bool
	// forwarded is what its calls through [Forward] used. They end before it closes.
	forwarded evidence.Usage
	// reused is what its calls that were answered from recordings had used.
	reused evidence.Usage
}

type tabKey struct{}

func (s *Spender) openTab(ctx context.Context, opens bool) (*tab, error) {
	began := time.Now()
	defer func() { RecordWait(ctx, time.Since(began)) }()
	amount, err := s.enter(ctx, opens)
	if err != nil {
		return nil, err
	}
	settle, err := s.client.options.Ledger.Reserve(ctx, amount)
	if err != nil {
		s.finish(evidence.Usage{}, false)
		return nil, &evidence.ApparatusError{Err: err, Fatal: errors.Is(err, ErrBudget)}
	}
	return &tab{spender: s, settle: settle}, nil
}

// close returns what has been reported. From then on the tab counts what is late.
func (t *tab) close() (usage evidence.Usage, reported bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	usage, t.usage, t.closed = t.usage, evidence.Usage{}, true
	return usage, t.reported
}

// Charge counts what users' code used against the cap and the meters, given the
// context that a [Spender] handed it. That may be after the call has returned,
// as when a session reports on being closed.
func Charge(ctx context.Context, usage evidence.Usage) {
	t, ok := ctx.Value(tabKey{}).(*tab)
	if !ok {
		Record(ctx, usage)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usage, t.reported = t.usage.Plus(usage), true
	if !t.closed {
		return
	}
	Record(ctx, usage)
	s := t.spender
	s.client.options.Ledger.Add(usage.Cost)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.late = max(s.late, t.usage.Cost)
}
