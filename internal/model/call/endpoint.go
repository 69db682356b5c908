package call

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
)

// endpoint is what a client has learnt about one model or application: how many
// calls it takes at once, and whether it answers at all.
type endpoint struct {
	mu       sync.Mutex
	inFlight int
	// window bounds inFlight. It is 0, for no bound, until the first 429. Each
	// burst of 429s then halves it, and each answer widens it.
	window float64
	// epoch counts the halvings. A 429 to a call sent before the last one is old news.
	epoch   int
	vacancy broadcast
	// halved is the window as the last halving left it.
	halved float64
	// starving counts the calls that wait to go before all others.
	starving int

	answers int
	// limitedSince is the time of the first rate limit since the last answer.
	limitedSince time.Time
	// pauses counts the pauses since the last answer, of which the latest ends at resume.
	pauses int
	resume time.Time
	// failures counts the calls that used up their retries since the last answer.
	failures int
}

// widening is what an answer adds to the window: a quarter more each round trip.
const widening = 0.25

func (c *Client) endpoint(name string) *endpoint {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.endpoints[name]
	if e == nil {
		e = &endpoint{}
		c.endpoints[name] = e
	}
	return e
}

// place is what an endpoint remembers of one call from try to try.
type place struct {
	epoch int
	// answers is the endpoint's count when the call last met a rate limit.
	answers int
	limited bool
	// starving is set once the call meets a rate limit again after others were answered.
	starving bool
}

// enter waits for room. The window grows while a call waits to try again, so the
// call tends to come back as the one too many. A starving call therefore goes
// first, and only with as few others as the last halving allowed.
func (e *endpoint) enter(ctx context.Context, p *place) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if p.starving {
		e.starving++
		defer func() {
			e.starving--
			e.vacancy.wake()
		}()
	}
	for !e.hasRoom(p) {
		if err := e.vacancy.wait(ctx, &e.mu); err != nil {
			return err
		}
	}
	e.inFlight++
	p.epoch = e.epoch
	return nil
}

func (e *endpoint) hasRoom(p *place) bool {
	if p.starving {
		return e.inFlight < int(e.halved)
	}
	return e.window == 0 || e.starving == 0 && e.inFlight < int(e.window)
}

func (e *endpoint) leave(p *place, result attempt) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case result.outage.Kind == outage.RateLimit:
		if p.epoch == e.epoch {
			e.halved = max(float64(e.inFlight)/2, 1)
			e.window = e.halved
			e.epoch++
		}
		p.starving = p.limited && p.answers != e.answers
		p.limited, p.answers = true, e.answers
		e.noteLimit()
	case result.response.Status != 0 && result.err == nil:
		if result.response.OK() {
			e.noteAnswer()
		}
		if e.window > 0 {
			e.window += widening
		}
	}
	e.inFlight--
	e.vacancy.wake()
}

// noteAnswer is called with the lock held.
func (e *endpoint) noteAnswer() {
	e.answers++
	e.failures, e.pauses, e.limitedSince = 0, 0, time.Time{}
}

// noteLimit is called with the lock held.
func (e *endpoint) noteLimit() {
	if e.limitedSince.IsZero() {
		e.limitedSince = time.Now()
	}
}

// limited says for how long there have been rate limits and no answer, and whether
// there ever was an answer.
func (e *endpoint) limited() (_ time.Duration, answered bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.limitedSince.IsZero() {
		return 0, e.answers > 0
	}
	return time.Since(e.limitedSince), e.answers > 0
}

// gaveUp returns the error for a call that used up its retries. It is fatal once
// the endpoint seems to fail every call. Failures tend to come back sooner than
// answers, so that takes more failures than there are callers.
func (e *endpoint) gaveUp(cause error, tries, callers int) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failures++
	patience := callers + 8
	if e.answers > 0 {
		patience += 24
	}
	if tries > 1 {
		cause = fmt.Errorf("%w (tried %d times)", cause, tries)
	}
	if e.failures >= patience {
		return fatalf("%d calls in a row failed, the last with: %w", patience, cause) // one wording, so that reports count them together
	}
	return &evidence.ApparatusError{Err: cause}
}

// Rejected returns the error for a reply that the caller could not use. It
// counts towards the early stop of an endpoint that fails every call.
func (c *Client) Rejected(name string, cause error) error {
	err := c.endpoint(name).gaveUp(cause, 1, c.options.Concurrency)
	return Failed(name, err, isFatal(err))
}

// broadcast is a condition variable whose wait ends with a context. Its methods
// are called with the lock held.
type broadcast struct{ woken chan struct{} }

func (b *broadcast) wait(ctx context.Context, held *sync.Mutex) error {
	if b.woken == nil {
		b.woken = make(chan struct{})
	}
	woken := b.woken
	held.Unlock()
	defer held.Lock()
	select {
	case <-woken:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *broadcast) wake() {
	if b.woken != nil {
		close(b.woken)
		b.woken = nil
	}
}
