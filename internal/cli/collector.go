package cli

import (
	"os"
	"runtime/debug"
	"sync"
)

// The heap may grow by gcPercent of itself and the ballast between collections.
// The runtime's default, to double, suits neither end: a run keeps a few MiB and
// would collect all the time, and a million-row table would take twice its size.
const (
	gcPercent    = 25
	ballastBytes = 80 << 20
)

// ballast is never touched, so it takes addresses and no memory.
var ballast []byte //nolint:unused // it works by being reachable

// tuneCollector holds the command's only garbage-collector settings. GOGC overrides them.
var tuneCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	ballast = make([]byte, ballastBytes)
	debug.SetGCPercent(gcPercent)
})
