package call

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/assay-eval/assay/evidence"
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

	answered bool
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

// enter waits for room, and returns the epoch to hand to leave.
func (e *endpoint) enter(ctx context.Context) (epoch int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.window > 0 && e.inFlight >= int(e.window) {
		if err := e.vacancy.wait(ctx, &e.mu); err != nil {
			return 0, err
		}
	}
	e.inFlight++
	return e.epoch, nil
}

func (e *endpoint) leave(epoch int, result attempt) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch status := result.response.Status; {
	case status == http.StatusTooManyRequests:
		if epoch == e.epoch {
			e.window = max(float64(e.inFlight)/2, 1)
			e.epoch++
		}
	case status != 0 && result.err == nil:
		if result.response.OK() {
			e.answered, e.failures = true, 0
		}
		if e.window > 0 {
			e.window += widening
		}
	}
	e.inFlight--
	e.vacancy.wake()
}

// gaveUp returns the error for a call that used up its retries. It is fatal once
// the endpoint seems to fail every call. Failures tend to come back sooner than
// answers, so that takes more failures than there are callers.
func (e *endpoint) gaveUp(cause error, tries, callers int) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failures++
	patience := callers + 8
	if e.answered {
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
