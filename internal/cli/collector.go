package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// The runtime's default lets the heap double between collections, which suits
// neither end: a run keeps a few MiB and would collect all the time, and a
// million-row table would take twice its size.
const (
	// The heap may grow by twice what is live, within these,
	leastRoom, mostRoom = 16 << 20, 48 << 20
	// but past this size only by the least, or by leastPercent if that is more.
	roomy        = 144 << 20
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
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	room := max(leastRoom, min(2*live, mostRoom, roomy-live))
	debug.SetGCPercent(max(leastPercent, int(100*room/(live+roots))))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
