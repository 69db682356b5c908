package subprocess

import (
	"fmt"
	"os"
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
	// starved holds each process's wait for a core, as it stood then.
	starved map[int]time.Duration
}

// watch begins to measure, unless it has, and calls lasted if nothing clears the backlog in time.
func (b *backlog) watch(processes []*sharedProcess, lasted func()) {
	if b.timer != nil {
		return
	}
	*b = backlog{since: time.Now(), timer: time.AfterFunc(longBacklog, lasted), starved: map[int]time.Duration{}}
	for _, p := range processes {
		b.starved[p.proc.id] = waitForCore(p.proc.id)
	}
}

// waitForCore returns how long a process's main thread has been ready to run with no core free. It is 0 except on Linux.
func waitForCore(id int) time.Duration {
	var ran, waited time.Duration
	statistics, _ := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", id))
	_, _ = fmt.Sscan(string(statistics), &ran, &waited) // both stay 0 where there is no such file
	return waited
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
	spent := time.Since(b.since) * time.Duration(running)
	var starved time.Duration
	for id, before := range b.starved {
		starved += max(waitForCore(id)-before, 0)
	}
	each := spent / time.Duration(max(b.admitted, 1))
	switch {
	case each < quickCall:
		return running
	case b.admitted > 0 && 3*starved > spent: // the machine is full, and more processes would only slow it
		return running
	case each < patience: // busy, which only another core can help
		return min(2*running, runtime.NumCPU(), most)
	}
	return min((1+growth)*running, most)
}
