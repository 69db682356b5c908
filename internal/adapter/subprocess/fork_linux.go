package subprocess

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const canFork = true

var errNoFork = errors.New("the process was not forked")

// template is a Python process that has imported the function, and forks on request.
// python/_assay_fork.py is the other end.
type template struct {
	proc    *process
	control *net.UnixConn
	// asking lets one fork be under way at a time.
	asking sync.Mutex
	// forked takes the answer to each request. It is closed when the template has gone.
	forked chan forkedProcess
	// running counts the forks that have not ended.
	running atomic.Int64
}

// forkedProcess is zero if the template refused.
type forkedProcess struct {
	id int
	// ended takes its status, or is closed if the template went first.
	ended chan syscall.WaitStatus
}

// newTemplate returns the socket for a process to inherit, which the caller must close.
func newTemplate() (*template, *os.File, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "control"), os.NewFile(uintptr(ends[1]), "control")
	defer ours.Close()
	control, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return &template{control: control.(*net.UnixConn), forked: make(chan forkedProcess)}, theirs, nil
}

// discard frees a template that adopted no process.
func (t *template) discard() { _ = t.control.Close() }

// adopt takes over a process which has said that it forks.
func (t *template) adopt(proc *process) {
	t.proc = proc
	go proc.receive(func(response) bool { return false }) // it still reports what it loads
	go t.listen()
}

func (t *template) listen() {
	forks := map[int]chan syscall.WaitStatus{}
	message := make([]byte, 64)
	for {
		size, err := t.control.Read(message)
		if err != nil {
			break
		}
		var event string
		var id int
		var status syscall.WaitStatus
		_, _ = fmt.Sscan(string(message[:size]), &event, &id, &status) // anything else is a refusal
		switch event {
		case "forked":
			forks[id] = make(chan syscall.WaitStatus, 1)
			t.running.Add(1)
			t.forked <- forkedProcess{id, forks[id]}
		case "ended":
			t.running.Add(-1)
			forks[id] <- status
			delete(forks, id)
		default:
			t.forked <- forkedProcess{}
		}
	}
	for _, ended := range forks {
		close(ended)
	}
	t.discard()
	t.proc.stop(0)
	close(t.forked)
}

// fork returns a new process that is ready for a call.
func (t *template) fork(ctx context.Context) (*process, error) {
	var ours, theirs [3]*os.File // requests, responses and prints
	defer closeAll(theirs[:])
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	var child forkedProcess
	if errors.Join(errs[:]...) == nil {
		child = t.ask(ctx, theirs)
	}
	if child.id == 0 {
		closeAll(ours[:])
		return nil, errNoFork
	}
	p := newProcess(ours[0], ours[1])
	p.id, p.group, p.code, p.showsStack = child.id, &group{child.id}, t.proc.code, true
	theGuard().tell("add", child.id)
	go p.superviseFork(ours[2], child.ended)
	return p, nil
}

func (t *template) ask(ctx context.Context, pipes [3]*os.File) forkedProcess {
	t.asking.Lock()
	defer t.asking.Unlock()
	// Fd also makes the pipes blocking, as Python expects.
	rights := syscall.UnixRights(int(pipes[0].Fd()), int(pipes[1].Fd()), int(pipes[2].Fd()))
	if ctx.Err() != nil {
		return forkedProcess{}
	}
	if _, _, err := t.control.WriteMsgUnix([]byte{0}, rights, nil); err != nil {
		return forkedProcess{}
	}
	// The template first imports what its forks have needed, which could hang.
	defer time.AfterFunc(DefaultTimeout, t.proc.group.kill).Stop()
	return <-t.forked
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // a nil file only gives an error
	}
}

// superviseFork is [process.supervise] for a process that is the template's child, and not ours.
func (p *process) superviseFork(prints *os.File, ended <-chan syscall.WaitStatus) {
	defer prints.Close()
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(&p.printed, prints) })
	status, known := <-ended
	p.group.close()
	_ = prints.SetReadDeadline(time.Now().Add(outputGrace))
	copying.Wait()
	switch {
	case !known:
		p.finish("")
	case !status.Signaled():
		p.finish(fmt.Sprint("exit status ", status.ExitStatus()))
	case status.CoreDump():
		p.finish(fmt.Sprintf("signal: %s (core dumped)", status.Signal()))
	default:
		p.finish(fmt.Sprint("signal: ", status.Signal()))
	}
}

// close has the template exit after its last fork, and waits for that if there is none left.
func (t *template) close() {
	t.asking.Lock()
	defer t.asking.Unlock()
	_ = t.control.CloseWrite() // it may have gone already
	if t.running.Load() == 0 {
		t.proc.endAfter(exitGrace)
	}
}
