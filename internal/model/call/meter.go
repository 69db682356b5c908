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
	reused evidence.Usage
	waited time.Duration
	build  string
	cut    bool
	// estimated and counted are the input tokens of models' calls, before and after.
	estimated, counted int64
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

// Record adds usage to the context's meters. [Charge] also counts it against the cap.
func Record(ctx context.Context, usage evidence.Usage) {
	update(ctx, func(m *Meter) { m.usage = m.usage.Plus(usage) })
}

type overheadKey struct{}

// WithOverhead has count take the tries that were made in vain and may be billed
// all the same. They then stay off the meters, so that what a result cost does
// not depend on the trouble that the provider had at the time.
func WithOverhead(ctx context.Context, count func(evidence.Usage)) context.Context {
	return context.WithValue(ctx, overheadKey{}, count)
}

func recordOverhead(ctx context.Context, usage evidence.Usage) {
	if count, ok := ctx.Value(overheadKey{}).(func(evidence.Usage)); ok {
		count(usage)
	} else {
		Record(ctx, usage)
	}
}

// RecordCut tells the context's meters that an output limit cut a reply short.
func RecordCut(ctx context.Context) {
	update(ctx, func(m *Meter) { m.cut = true })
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

// RecordInput tells the context's meters how many input tokens a call was estimated
// to have, and how many its provider counted.
func RecordInput(ctx context.Context, estimated, counted int64) {
	if counted > 0 {
		update(ctx, func(m *Meter) { m.estimated, m.counted = m.estimated+estimated, m.counted+counted })
	}
}

// Input returns the sums of what [RecordInput] was told.
func (m *Meter) Input() (estimated, counted int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.estimated, m.counted
}

// Usage returns what has been consumed.
func (m *Meter) Usage() evidence.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// Reused returns the part of [Meter.Usage] that recordings stood for, and that was not paid for again.
func (m *Meter) Reused() evidence.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reused
}

// Waited returns the time spent on redaction, pacing, backoff and failed tries,
// to be taken off a latency.
func (m *Meter) Waited() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.waited
}

// Cut reports whether an output limit cut some reply short.
func (m *Meter) Cut() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cut
}

// Build returns the model build that the latest reply named.
func (m *Meter) Build() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.build
}
