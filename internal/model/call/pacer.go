package call

import (
	"context"
	"sync"
	"time"
)

// Limit bounds the rate of calls to one endpoint. Zero is no bound.
type Limit struct {
	RequestsPerMinute int64
	TokensPerMinute   int64
}

// Interval returns the share of a minute that a request of some tokens uses up.
func (l Limit) Interval(tokens int64) time.Duration {
	var interval time.Duration
	if l.RequestsPerMinute > 0 {
		interval = time.Minute / time.Duration(l.RequestsPerMinute)
	}
	if l.TokensPerMinute > 0 {
		interval = max(interval, time.Duration(float64(time.Minute)*float64(tokens)/float64(l.TokensPerMinute)))
	}
	return interval
}

// Pacer spaces requests evenly, because providers enforce a minute's limit over
// shorter periods too. It must be safe for concurrent use.
type Pacer interface {
	// Take books the next turn at the named endpoint, which lasts
	// limit.Interval(tokens), and returns the time until it starts.
	Take(ctx context.Context, name string, limit Limit, tokens int64) (time.Duration, error)
}

// newPacer returns a pacer in memory.
func newPacer() Pacer { return &memoryPacer{free: map[string]time.Time{}} }

type memoryPacer struct {
	mu   sync.Mutex
	free map[string]time.Time // when the last booked turn ends
}

// Take implements [Pacer].
func (p *memoryPacer) Take(_ context.Context, name string, limit Limit, tokens int64) (time.Duration, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	wait := max(p.free[name].Sub(now), 0)
	p.free[name] = now.Add(wait + limit.Interval(tokens))
	return wait, nil
}
