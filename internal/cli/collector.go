package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Between collections the heap may grow by headroom, or by leastPercent if that
// is more. The runtime's default, to double, suits neither end: a run keeps a few
// MiB and would collect all the time, and a million-row table would take twice its size.
const (
	headroom     = 16 << 20
	leastPercent = 10
	// roots allows for the stacks and globals that the runtime adds to the live heap.
	roots = 4 << 20
)

// tuneCollector holds the command's only garbage-collector settings. GOGC overrides them.
var tuneCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
})

// retune sets the growth allowed, and runs again after the next collection.
func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*headroom/(live[0].Value.Uint64()+roots))))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
