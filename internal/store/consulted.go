package store

import (
	"context"
	"slices"
	"sync"
)

// Consulted collects the runs that one command or page draws on, so that its front
// end can say in one place which of them are out of date. It is safe for concurrent use.
type Consulted struct {
	mu   sync.Mutex
	runs []Run
}

type consultedKey struct{}

// WithConsulted returns a context in which [Consult] adds to a new collection.
func WithConsulted(ctx context.Context) (context.Context, *Consulted) {
	c := new(Consulted)
	return context.WithValue(ctx, consultedKey{}, c), c
}

// Consult notes that some runs stand for their arms in an answer. [Store.Resolve] and
// [Store.Choose] call it, and so must whatever else picks the latest runs.
func Consult(ctx context.Context, runs ...Run) {
	c, ok := ctx.Value(consultedKey{}).(*Consulted)
	if !ok {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, run := range runs {
		if !slices.ContainsFunc(c.runs, func(known Run) bool { return known.Row == run.Row }) {
			c.runs = append(c.runs, run)
		}
	}
}

// Take returns the runs in the order they were made, and empties the collection.
// A nil collection has none.
func (c *Consulted) Take() []Run {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	runs := c.runs
	c.runs = nil
	slices.SortFunc(runs, func(a, b Run) int { return int(a.Row - b.Row) })
	return runs
}
