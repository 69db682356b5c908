package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// familyUsage is what a process took together with all its descendants. Memory is the peak
// of their summed PSS, in which a page that several processes share counts once.
type familyUsage struct {
	usage
	processes int
}

// measureFamily runs a command to its end, and samples its descendants in /proc.
func measureFamily(cmd *exec.Cmd) (u familyUsage, err error) {
	const interval = 500 * time.Millisecond
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return u, err
	}
	ended := make(chan error)
	go func() {
		err := cmd.Wait()
		u.wall = time.Since(began)
		ended <- err
	}()
	cpu := map[int]time.Duration{}
	for {
		select {
		case <-time.After(interval):
			family := familyOf(cmd.Process.Pid)
			var mib float64
			for _, member := range family {
				cpu[member.id] = member.cpu
				mib += proportionalMiB(member.id)
			}
			u.mib, u.processes = max(u.mib, mib), max(u.processes, len(family))
		case err := <-ended:
			if err != nil {
				return u, fmt.Errorf("%w\n%s", err, stderr.Bytes()[max(stderr.Len()-2000, 0):])
			}
			for _, sampled := range cpu {
				u.cpu += sampled
			}
			// The kernel's total is exact, but lacks any descendant that nobody waited for.
			u.cpu = max(u.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			return u, nil
		}
	}
}

type runningProcess struct {
	id  int
	cpu time.Duration
}

// familyOf lists a process and its descendants.
func familyOf(root int) (family []runningProcess) {
	const tick = 10 * time.Millisecond
	children := map[int][]runningProcess{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is sound
	for _, file := range files {
		content, _ := os.ReadFile(file) // it may have ended
		// The fields after the program's name begin with the third of proc_pid_stat(5).
		fields := strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
		if len(fields) < 13 {
			continue
		}
		parent, user, system := number(fields[1]), number(fields[11]), number(fields[12])
		found := runningProcess{number(filepath.Base(filepath.Dir(file))), time.Duration(user+system) * tick}
		children[parent] = append(children[parent], found)
		if found.id == root {
			family = append(family, found)
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].id]...)
	}
	return family
}

func proportionalMiB(id int) float64 {
	return float64(number(firstMatch(fmt.Sprintf("/proc/%d/smaps_rollup", id), `(?m)^Pss:\s+(\d+)`))) / 1024
}

// number is 0 for a field that could not be read, as of a process that has ended.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}
