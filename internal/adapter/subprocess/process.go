package subprocess

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/internal/adapter/relay"
)

const (
	// exitGrace is how long a process has to exit by itself once its input ends.
	exitGrace = 2 * time.Second
	// outputGrace is how long a process has to print its last words.
	outputGrace = 250 * time.Millisecond
)

// process is one running child. One goroutine uses it at a time.
type process struct {
	// cmd is nil for a fork.
	cmd      *exec.Cmd
	id       int
	group    *group
	input    *os.File
	output   *os.File
	lines    *bufio.Scanner
	printed  tail
	exited   chan struct{}
	timedOut atomic.Bool
	// ending says how it ended, once exited is closed. It is "" for a fork whose template went first.
	ending string
	// showsStack is true if the process answers askForStack.
	showsStack bool
	// shared is true if it has many calls at once.
	shared bool
	// served counts its replies.
	served int
	// code is told what the process loads. It may be nil.
	code *Code
}

func newProcess(input, output *os.File) *process {
	p := &process{input: input, output: output, lines: bufio.NewScanner(output), exited: make(chan struct{})}
	p.lines.Buffer(nil, maxReply)
	return p
}

// start runs cmd with a pipe to it and a pipe from it: on stdin and stdout, or
// on descriptors 3 and 4.
func start(cmd *exec.Cmd, sidePipes bool) (*process, error) {
	childInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childInput.Close()
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer childOutput.Close()

	p := newProcess(input, output)
	p.cmd = cmd
	cmd.WaitDelay, cmd.Stderr = outputGrace, &p.printed
	if sidePipes {
		cmd.ExtraFiles, cmd.Stdout = []*os.File{childInput, childOutput}, &p.printed
	} else {
		cmd.Stdin, cmd.Stdout = childInput, childOutput
	}
	started := make(chan error)
	go p.supervise(started)
	if err := <-started; err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	p.id = cmd.Process.Pid
	return p, nil
}

func (p *process) supervise(started chan<- error) {
	// Linux kills the child when the thread that started it ends, so that thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var err error
	p.group, err = startGroup(p.cmd)
	started <- err
	if err != nil {
		return
	}
	_ = p.cmd.Wait() // the outcome is in ProcessState
	p.group.close()
	p.finish(p.cmd.ProcessState.String())
}

// finish records that the process has exited.
func (p *process) finish(ending string) {
	p.ending = ending
	close(p.exited)
	// A descendant that left the group may still hold the pipe open.
	_ = p.output.SetReadDeadline(time.Now().Add(exitGrace))
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// endAfter gives the process some time to exit, kills it if it has not, and waits.
func (p *process) endAfter(grace time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.group.kill()
		<-p.exited
	}
}

// stop ends the process's input, sees that it exits, and frees its pipes.
func (p *process) stop(grace time.Duration) {
	_ = p.input.Close() // it may be closed already
	p.endAfter(grace)
	_ = p.output.Close()
}

// watch ends the process when time runs out or ctx is done, which unblocks any
// read. The function returned calls that off, and reports whether it was in time.
func (p *process) watch(ctx context.Context, limit time.Duration) (release func() bool) {
	stopTimer := relay.From(ctx).AfterFunc(limit, func() {
		p.timedOut.Store(true)
		if p.showsStack {
			p.group.askForStack()
			p.endAfter(outputGrace)
		}
		p.endAfter(0)
	})
	detach := context.AfterFunc(ctx, func() { p.endAfter(0) })
	return func() bool {
		inTime := stopTimer()
		return detach() && inTime
	}
}

// send writes to the process, and ends its input if this is the last. A failed
// write shows as a missing reply.
func (p *process) send(data []byte, last bool) {
	write := func() {
		_, _ = p.input.Write(data)
		if last {
			_ = p.input.Close()
		}
	}
	const fitsAnyPipe = 4 << 10
	if len(data) <= fitsAnyPipe {
		write()
		return
	}
	go write() // the process may be waiting for us to read
}

// death describes a process that has been stopped in the middle of a call.
func (p *process) death(limit time.Duration) *Died {
	died := &Died{TimedOut: p.timedOut.Load(), Stderr: p.printed.String()}
	died.Cause = fmt.Sprintf("the process ended without an answer (%s)", p.ending)
	if died.TimedOut {
		died.Cause = fmt.Sprintf("no answer within the timeout of %s", limit)
	}
	return died
}
