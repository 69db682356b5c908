package subprocess

import (
	"runtime"
	"time"
)

// longBacklog is how long calls must have been waiting before a shared process gets company.
// It outlasts the rush with which a run begins.
const longBacklog = time.Second

// backlog measures a queue of calls that are waiting for shared processes to take them.
type backlog struct {
	// timer is nil while nothing is being measured.
	timer *time.Timer
	since time.Time
	// admitted counts the calls that have left the queue since.
	admitted int
}

// watch begins to measure, unless it has, and calls lasted if nothing clears the backlog in time.
func (b *backlog) watch(lasted func()) {
	if b.timer == nil {
		*b = backlog{since: time.Now(), timer: time.AfterFunc(longBacklog, lasted)}
	}
}

func (b *backlog) clear() {
	if b.timer != nil {
		b.timer.Stop()
	}
	*b = backlog{}
}

func (b *backlog) hasLasted() bool { return b.timer != nil && time.Since(b.since) >= longBacklog }

// processesNeeded judges by how long each call has kept a process from taking the next.
func (b *backlog) processesNeeded(running, most int) int {
	each := time.Since(b.since) * time.Duration(running) / time.Duration(max(b.admitted, 1))
	switch {
	case each < quickCall:
		return running
	case each < patience: // busy, which only another core can help
		return min(2*running, runtime.NumCPU(), most)
	}
	return min((1+growth)*running, most)
}
