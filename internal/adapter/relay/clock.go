package relay

import (
	"context"
	"sync"
	"time"
)

// shortestNap keeps a timer from spinning while the clock stands still.
const shortestNap = 20 * time.Millisecond

// clock keeps the time for which the relay has held up an execution's calls: for the
// cap, for pacing, and for tries that failed. Waits that overlap count once.
type clock struct {
	mu    sync.Mutex
	waits []*wait // in order of their start
}

// wait lasts from a call's arrival to the start of its last try.
type wait struct {
	clock *clock
	call  int64
	from  time.Time
	// until is zero while the call is waiting.
	until time.Time
	// given is how much of it the application has had back.
	given time.Duration
}

func (c *clock) begin(call int64) *wait {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &wait{clock: c, call: call, from: time.Now()}
	c.waits = append(c.waits, w)
	return w
}

// end stops the wait, if it is going on.
func (w *wait) end() {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	if w.until.IsZero() {
		w.until = time.Now()
	}
}

// resume makes the try that has just failed a part of the wait.
func (w *wait) resume() {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	w.until = time.Time{}
}

// last needs the clock's lock.
func (w *wait) last(now time.Time) time.Time {
	if w.until.IsZero() {
		return now
	}
	return w.until
}

func (w *wait) length() time.Duration {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	return w.last(time.Now()).Sub(w.from)
}

func (w *wait) madeUp() time.Duration {
	w.clock.mu.Lock()
	defer w.clock.mu.Unlock()
	return w.given
}

func (c *clock) waited() (total time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	var covered time.Time
	for _, w := range c.waits {
		if w.from.After(covered) {
			covered = w.from
		}
		if last := w.last(now); last.After(covered) {
			total += last.Sub(covered)
			covered = last
		}
	}
	return total
}

// makeUp returns once as much time has passed as a call has been kept waiting.
func (c *clock) makeUp(ctx context.Context, ended <-chan struct{}, call int64) {
	var found *wait
	c.mu.Lock()
	for _, w := range c.waits {
		if w.call == call {
			found = w
		}
	}
	c.mu.Unlock()
	if found == nil {
		return
	}
	for began := time.Now(); ; {
		owed := found.length() - time.Since(began)
		if owed < shortestNap {
			c.mu.Lock()
			found.given = time.Since(began)
			c.mu.Unlock()
			return
		}
		select {
		case <-time.After(owed):
		case <-ctx.Done():
			return
		case <-ended:
			return
		}
	}
}

// AfterFunc is [time.AfterFunc] on a clock that stands still while the relay keeps one
// of the execution's calls waiting. The function returned is the timer's Stop.
func (e *Execution) AfterFunc(limit time.Duration, f func()) (stop func() bool) {
	if e == nil {
		return time.AfterFunc(limit, f).Stop
	}
	began, waitedBefore := time.Now(), e.clock.waited()
	var mu sync.Mutex
	var timer *time.Timer
	var over bool
	isDue := func() bool {
		mu.Lock()
		defer mu.Unlock()
		if over {
			return false
		}
		left := limit - time.Since(began) + e.clock.waited() - waitedBefore
		if left > 0 {
			timer.Reset(max(left, shortestNap))
			return false
		}
		over = true
		return true
	}
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(limit, func() {
		if isDue() {
			e.timedOut.Store(true)
			f()
		}
	})
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		inTime := !over
		over = true
		timer.Stop()
		return inTime
	}
}
