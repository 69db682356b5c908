package distributed_test

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkWorkers times workers of 32 calls each against a model server on
// loopback, from its first call to its last. Run it with -benchtime 1x.
func BenchmarkWorkers(b *testing.B) {
	for _, size := range []struct {
		delay          time.Duration
		workers, cases int
	}{
		{200 * time.Millisecond, 1, 1600},
		{200 * time.Millisecond, 4, 6400},
		{0, 1, 20000},
		{0, 4, 20000},
	} {
		b.Run(fmt.Sprintf("delay=%s/workers=%d", size.delay, size.workers), func(b *testing.B) {
			var took time.Duration
			for b.Loop() {
				model := newProvider(b, taking(size.delay))
				c := newCheckout(b, model.config(""), size.cases)
				for range size.workers {
					c.worker("--concurrency", "32")
				}
				c.run(0, "eval", "--distributed")
				model.wantCalls(b, size.cases, size.cases)
				took += model.span() + size.delay
			}
			b.ReportMetric(float64(b.N*size.cases)/took.Seconds(), "units/s")
		})
	}
}
