package subprocess

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// Census is how a pool's calls used processes.
type Census struct {
	// Address is the function as the user wrote it.
	Address string
	// Sharing is zero unless the function is shared.
	Sharing SharingEvents
	// Leftovers is of the processes that have one call at a time.
	Leftovers Leftovers
	// Unshared is zero unless the function could be shared and is not.
	Unshared Footprint
}

// Footprint is what a pool's idle processes hold.
type Footprint struct {
	Processes int
	// Bytes counts a page that several have in common once. It is 0 except on Linux.
	Bytes int64
}

// Census takes stock once the calls are done.
func (p *Pool) Census() Census {
	census := Census{Address: p.spec.Address(), Leftovers: p.leftovers.read()}
	switch {
	case p.sharing != nil:
		p.sharing.mu.Lock()
		defer p.sharing.mu.Unlock()
		census.Sharing = p.sharing.events
	case p.spec.Command == nil && p.slots.waitedLong():
		p.slots.eachIdle(func(proc *process) {
			census.Unshared.Processes++
			census.Unshared.Bytes += proportionalMemory(proc.id)
		})
	}
	return census
}

var proportionalSize = regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)

func proportionalMemory(id int) int64 {
	summary, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", id)) // only Linux has it
	match := proportionalSize.FindSubmatch(summary)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // they are digits
	return kibibytes << 10
}
