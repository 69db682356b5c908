package subprocess

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
)

// callerSource stands in place of a file, as in <caller>:answer#5f2a, for a function that the
// [Caller] holds. What follows the # is the caller's digest of the code, so the ID covers it.
const callerSource = "<caller>"

func (s Spec) isInCaller() bool { return strings.HasPrefix(s.Python, callerSource+":") }

// nameInCaller returns the function's name without its source and digest.
func (s Spec) nameInCaller() string {
	_, name := splitReference(s.Python)
	name, _, _ = strings.Cut(name, "#")
	return name
}

// Caller is the Python program that started this process. It serves functions that no other
// process could load, such as closures, with the usual shim, requests and replies. All of
// them share this process's standard input and output.
type Caller struct {
	// overlapping lists the functions whose calls may run side by side.
	overlapping []string
	// turn is held during a call of any other function. The caller has one thread for
	// those, and a wait for it must not count as latency or towards a timeout.
	turn chan struct{}
	// ended is closed, after cause is set, once no more calls will be answered.
	ended  chan struct{}
	cause  error
	ending sync.Once

	lastID  atomic.Int64
	waiting sync.Map // a call's ID to its chan response
	loaded  sync.Map // a *Pool to its func() int64

	writing sync.Mutex
	output  io.Writer
}

// theCaller is set at most once, since a process has one standard input.
var theCaller atomic.Pointer[Caller]

// callerMessage is a line for the caller. One member is set, besides Function.
type callerMessage struct {
	Shim     *sentShim      `json:"shim,omitzero"`
	Function int64          `json:"function,omitzero"`
	Settings *shimSettings  `json:"settings,omitzero"`
	Call     jsontext.Value `json:"call,omitzero"`
	Cancel   int64          `json:"cancel,omitzero"`
}

type sentShim struct {
	Start   string         `json:"start"`
	Modules jsontext.Value `json:"modules"`
}

// AttachCaller has the caller's functions called through output, and reads its replies from input.
// It calls stop when the caller asks for that, or has gone. Overlapping lists, as specs name
// them, the functions that are to be treated as shared.
func AttachCaller(input io.Reader, output io.Writer, overlapping []string, stop func()) *Caller {
	c := &Caller{overlapping: overlapping, turn: make(chan struct{}, 1), ended: make(chan struct{}), output: output}
	theCaller.Store(c)
	shim := pythonShim()
	c.Send(callerMessage{Shim: &sentShim{shim.start, shim.modules}})
	go c.listen(input, stop)
	return c
}

// Send writes a message as one line. A failure shows as the end of the input.
func (c *Caller) Send(message any) {
	line, _ := marshalLine(message) // messages hold only what has a JSON form
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.output.Write(line)
}

func (c *Caller) listen(input io.Reader, stop func()) {
	replies := &process{lines: bufio.NewScanner(input), shared: true}
	replies.lines.Buffer(nil, maxReply)
	replies.receive(func(r response) bool {
		if !r.isAnswer() {
			return false
		}
		if answer, found := c.waiting.LoadAndDelete(*r.ID); found {
			answer.(chan response) <- r
		}
		return false
	})
	if errors.Is(replies.lines.Err(), bufio.ErrTooLong) {
		c.end(broken("a function of the calling program failed: %s", errTooLarge.Traceback))
		_, _ = io.Copy(io.Discard, input) // the caller is still writing it
	}
	stop()
	c.end(&evidence.ApparatusError{Err: call.ErrDraining})
}

func (c *Caller) end(cause error) {
	c.ending.Do(func() {
		c.cause = cause
		close(c.ended)
	})
}

// overlaps reports whether a function's calls may run side by side.
func (c *Caller) overlaps(s Spec) bool { return s.Shared || slices.Contains(c.overlapping, s.Python) }

// callerOf returns the program that holds a spec's function, or nil if that is in a file.
func callerOf(s Spec) (*Caller, error) {
	if !s.isInCaller() {
		return nil, nil
	}
	caller := theCaller.Load()
	switch {
	case caller == nil:
		return nil, fmt.Errorf("%s is a function of a Python program, which alone can call it: write file.py:function", s.Address())
	case s.Interpreter != "" || s.EnvFile != "":
		return nil, fmt.Errorf("%s runs in the calling program, so interpreter and env_file cannot apply: remove them, or name it as file.py:function", s.Address())
	}
	return caller, nil
}

// load tells the caller of a pool's function, once, and returns the number that it goes by.
func (c *Caller) load(p *Pool) int64 {
	number, _ := c.loaded.LoadOrStore(p, sync.OnceValue(func() int64 {
		settings, number := p.spec.settings(p.role), c.lastID.Add(1)
		settings.Shared = c.overlaps(p.spec)
		c.Send(callerMessage{Function: number, Settings: &settings})
		return number
	}))
	return number.(func() int64)()
}

// exchange makes one call of a pool's function.
func (c *Caller) exchange(ctx context.Context, p *Pool, args []any) (Reply, error) {
	if !c.overlaps(p.spec) {
		asked := time.Now()
		select {
		case c.turn <- struct{}{}:
			defer func() { <-c.turn }()
		case <-c.ended:
			return Reply{}, c.cause
		case <-ctx.Done():
			return Reply{}, &evidence.ApparatusError{Err: ctx.Err()}
		}
		call.RecordWait(ctx, time.Since(asked))
	}
	if err := p.knownFault(); err != nil {
		return Reply{}, err
	}
	return p.relayed(ctx, func(ctx context.Context) (Reply, error) {
		r, err := c.ask(ctx, p, args)
		if err != nil {
			return Reply{}, err
		}
		return r.reply(ctx, p.spec.Address())
	})
}

// ask sends a request and waits for its answer.
func (c *Caller) ask(ctx context.Context, p *Pool, args []any) (response, error) {
	id, answer := c.lastID.Add(1), make(chan response, 1)
	line, err := p.requestLine(ctx, id, args)
	if err != nil {
		return response{}, err
	}
	c.waiting.Store(id, answer)
	defer c.waiting.Delete(id)
	select {
	case <-c.ended:
		return response{}, c.cause
	default:
	}
	overdue, limit, sent := make(chan struct{}), p.spec.TimeLimit(), time.Now()
	defer relay.From(ctx).AfterFunc(limit, func() { close(overdue) })()
	c.Send(callerMessage{Function: c.load(p), Call: line})

	select {
	case r := <-answer:
		call.RecordWait(ctx, max(time.Since(sent)-time.Duration(r.Took*float64(time.Second)), 0))
		return r, nil
	case <-c.ended:
		return response{}, c.cause
	case <-ctx.Done():
		err = &evidence.ApparatusError{Err: ctx.Err()}
	case <-overdue:
		err = &Died{TimedOut: true, Cause: fmt.Sprintf("no answer within the timeout of %s", limit)}
	}
	c.Send(callerMessage{Cancel: id})
	if !c.overlaps(p.spec) { // the next call needs this one's thread
		cancelled := time.Now()
		select {
		case <-answer:
		case <-c.ended:
		}
		call.RecordWait(ctx, time.Since(cancelled))
	}
	return response{}, err
}
