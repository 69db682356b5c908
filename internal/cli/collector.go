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
	// The heap may grow by twice what is live, within these.
	leastRoom, mostRoom = 16 << 20, 48 << 20
	// Past roomy it grows only by leastRoom, or by leastPercent if that is more.
	roomy        = 144 << 20
	leastPercent = 10
	// roots allows for the stacks and globals that the runtime adds to the live heap.
	roots = 4 << 20
)

// tuneCollector holds the command's only garbage-collector settings. GOGC or
// GOMEMLIMIT overrides them.
var tuneCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
})

// retune sets the growth allowed, and runs again after a collection.
func retune(struct{}) {
	sizes := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(sizes)
	size := func(i int) int64 { return int64(sizes[i].Value.Uint64()) }
	live, besideHeap := size(0), size(1)-size(2)-size(3)-size(4)
	room := max(leastRoom, min(2*live, mostRoom, roomy-live), live*leastPercent/100)
	debug.SetGCPercent(int(100 * room / (live + roots)))
	// A share that suited a small heap would be far too much for a table that is
	// loaded before the next retuning. The limit also returns freed tables to the system.
	debug.SetMemoryLimit(max(live+room, roomy) + besideHeap + mostRoom)
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
