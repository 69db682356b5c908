package relay

import (
	"bytes"
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/internal/model/call"
)

// Execution takes the model calls of one call of a function. A nil Execution stands
// for a function that is not relayed. It is safe for concurrent use.
type Execution struct {
	// ctx is that of the function's call, and is done once the execution has ended.
	ctx    context.Context
	cancel context.CancelFunc
	// name is the function's address.
	name        string
	port, token string
	clock       clock
	serving     sync.WaitGroup
	tape        *Tape

	mu     sync.Mutex
	ended  bool
	called bool
	// fault is set once a call has not got through. Later calls are refused.
	fault error
	// broken holds the streams that failed midway, and have not been asked for again with success.
	broken []brokenStream
	// abandoned is set if the application gave up on a call, and the relay's waits may be why.
	abandoned error
	// timedOut is set once the function's own time has run out, which no wait counts towards.
	timedOut atomic.Bool
}

type brokenStream struct {
	request []byte
	err     error
}

type executionKey struct{}

// Begin starts to take the calls of the named function, and returns a context for [From].
// Give it the context that a [call.Spender] handed out. If the relay cannot listen it
// says so, and the Execution is nil.
func Begin(ctx context.Context, name string) (context.Context, *Execution) {
	port, err := listen()
	if err != nil {
		noteUnrelayed(ctx, name, "assay cannot listen on 127.0.0.1: "+err.Error())
		return ctx, nil
	}
	e := &Execution{name: name, port: port, token: rand.Text(), tape: rewoundTape(ctx)}
	e.ctx, e.cancel = context.WithCancel(ctx)
	executions.Store(e.token, e)
	return context.WithValue(ctx, executionKey{}, e), e
}

// From returns the execution that [Begin] put in a context, or nil.
func From(ctx context.Context) *Execution {
	e, _ := ctx.Value(executionKey{}).(*Execution)
	return e
}

// Label tells a shim where to send the execution's calls, as PORT/TOKEN.
func (e *Execution) Label() string {
	if e == nil {
		return ""
	}
	return e.port + "/" + e.token
}

// End cuts off the calls still in flight, and gives the waits to the context's meters. An
// error means that a call met the cap or an outage. It takes the place of whatever the
// function then did, which says nothing of how it behaves.
func (e *Execution) End() error {
	if e == nil {
		return nil
	}
	began := time.Now()
	e.mu.Lock()
	e.ended = true
	e.mu.Unlock()
	executions.Delete(e.token)
	e.cancel()
	e.serving.Wait()
	call.RecordWait(e.ctx, e.clock.waited()+time.Since(began))
	switch {
	case e.fault != nil:
		return e.fault
	case len(e.broken) > 0:
		return e.broken[0].err
	case e.timedOut.Load():
		return nil
	}
	return e.abandoned
}

// HasCalls reports whether some model call has come under the execution's label.
func (e *Execution) HasCalls() bool {
	if e == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.called
}

// NoteCutOff tells the user that the function's process could not reach the relay.
func (e *Execution) NoteCutOff() {
	if e != nil {
		noteUnrelayed(e.ctx, e.name, "its process cannot reach 127.0.0.1 of this machine, as in a container")
	}
}

// admit counts a request as being served, unless the execution is over.
func (e *Execution) admit() bool {
	if e == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.ended {
		e.serving.Add(1)
		e.called = true
	}
	return !e.ended
}

// fail keeps the first fault, or a later one that stops the run.
func (e *Execution) fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.fault == nil || isFatal(err) && !isFatal(e.fault) {
		e.fault = err
	}
}

func (e *Execution) failure() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.fault
}

// noteStream records how a request's reply ended. The error is nil for a whole one.
func (e *Execution) noteStream(request []byte, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.broken = slices.DeleteFunc(e.broken, func(b brokenStream) bool { return bytes.Equal(b.request, request) })
	if err != nil {
		e.broken = append(e.broken, brokenStream{request, err})
	}
}

func noteUnrelayed(ctx context.Context, name, reason string) {
	call.Note(ctx, "Some model calls of "+name+" were not relayed, because "+call.Excerpt(reason)+". "+
		"They ran as they do without assay, so they are unmetered, no cap holds them and their tool calls are not seen.")
}
