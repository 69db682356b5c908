package call

import (
	"context"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Meter adds up what the calls made under a context consume. It is safe for
// concurrent use.
type Meter struct {
	outer *Meter

	mu     sync.Mutex
	usage  evidence.Usage
	waited time.Duration
	build  string
}

type meterKey struct{}

// WithMeter starts a meter. Meters nest: an inner one also adds to the outer.
func WithMeter(ctx context.Context) (context.Context, *Meter) {
	outer, _ := ctx.Value(meterKey{}).(*Meter)
	meter := &Meter{outer: outer}
	return context.WithValue(ctx, meterKey{}, meter), meter
}

func update(ctx context.Context, change func(*Meter)) {
	for meter, _ := ctx.Value(meterKey{}).(*Meter); meter != nil; meter = meter.outer {
		meter.mu.Lock()
		change(meter)
		meter.mu.Unlock()
	}
}

// Record adds usage to the context's meters. [Client.Spend] also counts it
// against the cap.
func Record(ctx context.Context, usage evidence.Usage) {
	update(ctx, func(m *Meter) { m.usage = m.usage.Plus(usage) })
}

// RecordWait adds time that is not the application's to the context's meters.
func RecordWait(ctx context.Context, d time.Duration) {
	update(ctx, func(m *Meter) { m.waited += d })
}

// RecordBuild tells the context's meters which model build a reply named.
func RecordBuild(ctx context.Context, build string) {
	if build != "" {
		update(ctx, func(m *Meter) { m.build = build })
	}
}

// Usage returns what has been consumed.
func (m *Meter) Usage() evidence.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// Waited returns the time spent on redaction, pacing, backoff and failed tries,
// to be taken off a latency.
func (m *Meter) Waited() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.waited
}

// Build returns the model build that the latest reply named.
func (m *Meter) Build() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.build
}
