package subprocess

import (
	"cmp"
	"context"
	"sync"

	"github.com/assay-eval/assay/evidence"
)

// Leftovers says how work that one call left running got in the way of the next call in its process.
type Leftovers struct {
	// Reason is "" if none did.
	Reason string
	// Disturbed counts the calls that were ended for it.
	Disturbed int
}

// leftoverLog is a pool's [Leftovers]. After the first, each process serves only one call.
type leftoverLog struct {
	mu     sync.Mutex
	events Leftovers
}

// note records a disturbed call, and returns its error.
func (l *leftoverLog) note(reason string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events.Reason = cmp.Or(l.events.Reason, reason)
	l.events.Disturbed++
	return &evidence.ApparatusError{Err: ErrDisturbed}
}

func (l *leftoverLog) read() Leftovers {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.events
}

// needsNewProcess reports whether a call must not follow another in the same process.
func (p *Pool) needsNewProcess(ctx context.Context) bool {
	return isAlone(ctx) || p.leftovers.read().Disturbed > 0
}
