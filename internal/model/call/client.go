// Package call is the one path for outbound HTTP. A [Client] redacts a request,
// reserves its cost, paces it, retries it, meters it and scrubs secrets from
// the reply.
package call

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// ErrDraining ends a wait for a retry after [Client.Drain].
var ErrDraining = errors.New("stopped while waiting to try again")

// Options configures a [Client].
type Options struct {
	// Concurrency is the number of callers expected at once. That many
	// connections to a host are kept alive.
	Concurrency int
	// Retries is the number of further tries after the first. Zero means none.
	Retries int
	// Backoff is the wait before the first retry, which then doubles up to 16
	// times its length, with jitter. The default is half a second.
	Backoff time.Duration
	// Ledger holds the spending cap. The default has none.
	Ledger Ledger
	// Pacer keeps to per-minute limits. The default covers this process alone.
	Pacer Pacer
	// Redactor, if set, sees the text of every request.
	Redactor Redactor
	// Price, if set, prices the tokens that users' code reports.
	Price Pricer
	// Limit, if set, gives the per-minute limits of the models that users' code calls.
	Limit Limiter
}

// Client makes calls. It is safe for concurrent use, and all the arms and judges
// of a command share one.
type Client struct {
	options  Options
	draining chan struct{}
	drain    sync.Once
	// forwarders holds the *Spender of each model that users' code calls.
	forwarders sync.Map

	mu        sync.Mutex
	clients   map[string]*http.Client // by CA bundle
	endpoints map[string]*endpoint
	notes     []string
}

// New returns a client. It opens no connection.
func New(options Options) *Client {
	options.Concurrency = max(options.Concurrency, 1)
	if options.Backoff <= 0 {
		options.Backoff = 500 * time.Millisecond
	}
	if options.Ledger == nil {
		options.Ledger = NewLedger(0)
	}
	if options.Pacer == nil {
		options.Pacer = newPacer()
	}
	return &Client{
		options:   options,
		draining:  make(chan struct{}),
		clients:   map[string]*http.Client{},
		endpoints: map[string]*endpoint{},
	}
}

// Capped reports whether spending is capped.
func (c *Client) Capped() bool { return c.options.Ledger.Limit() > 0 }

// Drain ends every wait for a retry, now and later, with [ErrDraining]. Calls
// go on working, so that work in progress can finish and is not paid for twice.
func (c *Client) Drain() { c.drain.Do(func() { close(c.draining) }) }

// Note records something that the user should be told once.
func (c *Client) Note(text string) {
	text = secret.ScrubMessage(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// Notes returns the distinct notes, oldest first.
func (c *Client) Notes() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notes)
}

// Close drops the idle connections.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, client := range c.clients {
		client.CloseIdleConnections()
	}
}

// sleep waits for d, or until ctx ends or interrupt is closed.
func sleep(ctx context.Context, d time.Duration, interrupt <-chan struct{}) error {
	select {
	case <-interrupt:
		return &evidence.ApparatusError{Err: ErrDraining}
	default:
	}
	if d <= 0 {
		return nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-interrupt:
		return &evidence.ApparatusError{Err: ErrDraining}
	case <-ctx.Done():
		return ctx.Err()
	}
}
