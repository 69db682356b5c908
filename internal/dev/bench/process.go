package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// usage is what one process took. CPU includes the children that it waited for,
// and memory is the peak of the largest.
type usage struct {
	wall, cpu time.Duration
	mib       float64
}

func usageOf(state *os.ProcessState, began time.Time) usage {
	return usage{time.Since(began), state.UserTime() + state.SystemTime(), peakMiB(state)}
}

// String gives wall time, CPU time and memory.
func (u usage) String() string {
	return fmt.Sprintf("%s / %s / %.0f", seconds(u.wall), seconds(u.cpu), u.mib)
}

// command prepares a line such as "assay report" for one of the built programs.
// Words are split at spaces, and a + in one stands for a space.
func (b *bench) command(dir, line string) *exec.Cmd {
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "+", " ")
	}
	cmd := exec.Command(filepath.Join(b.bin, words[0]), words[1:]...)
	cmd.Dir = dir
	return cmd
}

// measure runs a command to its end. Exit code 1 is an answer, such as WORSE.
func measure(cmd *exec.Cmd) (usage, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	forgetOwnPeak()
	began := time.Now()
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return usage{}, fmt.Errorf("%w\n%s", err, stderr.Bytes()[max(stderr.Len()-2000, 0):])
	}
	return usageOf(cmd.ProcessState, began), nil
}

// once runs the lines in order, and returns what the last one took.
func (b *bench) once(dir string, lines ...string) (u usage, err error) {
	for _, line := range lines {
		if u, err = measure(b.command(dir, line)); err != nil {
			return u, fmt.Errorf("%s: %w", line, err)
		}
	}
	return u, nil
}

// median runs a line that can be repeated up to five times, while that is
// quick, and returns the run with the middle wall time.
func (b *bench) median(dir, line string) (usage, error) {
	var runs []usage
	for began := time.Now(); len(runs)%2 == 0 || len(runs) < 5/min(b.shrink, 5) && time.Since(began) < 700*time.Millisecond; {
		u, err := b.once(dir, line)
		if err != nil {
			return u, err
		}
		runs = append(runs, u)
	}
	return middle(runs), nil
}

func middle(runs []usage) usage {
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2]
}
