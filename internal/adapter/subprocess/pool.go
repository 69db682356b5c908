package subprocess

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
)

// Pool calls one function in up to a fixed number of processes, one call at a
// time in each unless the spec is shared. It starts none until the first call, and adds more only while
// callers are kept waiting by slow calls. It is safe for concurrent use.
type Pool struct {
	spec     Spec
	role     Role
	dir      string
	id       evidence.ID
	revision Revision
	code     *Code

	// caller is set if it holds the function. The pool then has no processes.
	caller   *Caller
	slots    *slots
	launcher *launcher
	// sharing is nil unless calls share processes, which sharedLauncher then makes.
	sharing        *sharing
	sharedLauncher *launcher
	leftovers      leftoverLog
	closing        sync.Once
	lastID         atomic.Int64
	// speaks is set once a command has shown that it knows the protocol.
	speaks atomic.Bool
	// fault is set once it is known that every call would fail.
	fault atomic.Pointer[evidence.ApparatusError]
}

// NewPool prepares a pool of at most size processes, which run in the project
// folder dir. It reads the files that make up the function's identity.
func NewPool(spec Spec, role Role, dir string, size int) (*Pool, error) {
	if !spec.IsSet() {
		return nil, errors.New("give one of python, javascript and command")
	}
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if spec.variables, err = spec.readEnvFile(dir); err != nil {
		return nil, err
	}
	caller, err := callerOf(spec)
	if err != nil {
		return nil, err
	}
	if caller != nil && role == Target {
		spec.Shared = caller.overlaps(spec) // results with and without it are kept apart
	}
	size, opened := max(size, 1), 1
	if spec.Plain {
		opened = size
	}
	p := &Pool{spec: spec, role: role, dir: dir, caller: caller, slots: newSlots(size, opened)}
	p.launcher = p.newLauncher(false, size)
	if spec.Shared && size > 1 && caller == nil {
		p.sharing, p.sharedLauncher = newSharing(size, p.launchShared), p.newLauncher(true, size)
	}
	if p.revision, err = spec.Revision(dir); err != nil {
		return nil, err
	}
	if p.id, p.code, err = spec.identify(dir, p.revision); err != nil {
		return nil, err
	}
	if p.revision.IsZero() && (role == Judge || role == Metric) {
		p.Code().ReadsState()
	}
	return p, nil
}

// Identity returns the function's ID, and whether its spec promises that the
// ID changes whenever the code does.
func (p *Pool) Identity() (id evidence.ID, versioned bool) { return p.id, !p.revision.IsZero() }

// Revision returns the declared version and sources, as they were when the pool was made.
func (p *Pool) Revision() Revision { return p.revision }

// Code returns what follows the function's files while it is in use.
func (p *Pool) Code() Codes { return Codes{p.code} }

// Ready reports whether the interpreter or program exists. It starts nothing.
func (p *Pool) Ready() error {
	if p.caller != nil {
		return nil
	}
	_, err := p.spec.program(p.dir)
	return err
}

// Call calls the function with the JSON form of args, or with as many of them
// as it takes. The function's own failure is a [*Raised] or a [*Died]. Any
// other is an [*evidence.ApparatusError], which is fatal if the function
// cannot be started or imported.
func (p *Pool) Call(ctx context.Context, args ...any) (evidence.Value, error) {
	reply, err := p.Exchange(ctx, args...)
	return reply.Result, err
}

// Exchange is Call, with the whole reply. Only a target's call can end in [ErrDisturbed]:
// a function in another role only reads, and is called again at once.
func (p *Pool) Exchange(ctx context.Context, args ...any) (reply Reply, err error) {
	switch {
	case p.caller != nil:
		reply, err = p.caller.exchange(ctx, p, args)
	case p.sharing == nil || isAlone(ctx):
		reply, err = p.exchangeAlone(ctx, args)
	default:
		reply, err = p.exchangeShared(ctx, args)
		if errors.Is(err, errNotShared) {
			reply, err = p.exchangeAlone(ctx, args)
		}
	}
	if errors.Is(err, ErrDisturbed) && p.role != Target {
		reply, err = p.exchangeAlone(Alone(ctx), args)
	}
	if fault, ok := errors.AsType[*evidence.ApparatusError](err); ok && fault.Fatal && !errors.As(err, new(relayFault)) {
		p.fault.Store(fault)
	}
	return reply, err
}

// knownFault returns an error if a call would be in vain.
func (p *Pool) knownFault() error {
	if fault := p.fault.Load(); fault != nil {
		return fault
	}
	return p.Code().Fault()
}

func (p *Pool) exchangeShared(ctx context.Context, args []any) (Reply, error) {
	if err := p.knownFault(); err != nil {
		return Reply{}, err
	}
	return p.relayed(ctx, func(ctx context.Context) (Reply, error) {
		id, line, err := p.request(ctx, args)
		if err != nil {
			return Reply{}, err
		}
		r, err := p.sharing.ask(ctx, id, line, p.spec.TimeLimit())
		if err != nil {
			return Reply{}, err
		}
		return r.reply(ctx, p.spec.Address())
	})
}

// launchShared spares the first process a template, since most functions need no second.
func (p *Pool) launchShared(ctx context.Context, first bool) (proc *process, err error) {
	if first {
		proc, _, err = p.load(ctx, true, nil)
		return proc, err
	}
	return p.sharedLauncher.launch(ctx)
}

func (p *Pool) exchangeAlone(ctx context.Context, args []any) (Reply, error) {
	asked := time.Now()
	proc, err := p.slots.acquire(ctx)
	if err != nil {
		return Reply{}, &evidence.ApparatusError{Err: err}
	}
	defer func() { p.slots.release(proc) }()
	call.RecordWait(ctx, time.Since(asked))
	if err := p.knownFault(); err != nil {
		return Reply{}, err
	}
	if p.spec.Plain {
		return p.runPlain(ctx, args)
	}
	return p.relayed(ctx, func(ctx context.Context) (reply Reply, err error) {
		reply, proc, err = p.converse(ctx, proc, args)
		return reply, err
	})
}

// request returns the line that asks for a call, and its ID.
func (p *Pool) request(ctx context.Context, args []any) (id int64, line []byte, err error) {
	id = p.lastID.Add(1)
	line, err = p.requestLine(ctx, id, args)
	return id, line, err
}

func (p *Pool) requestLine(ctx context.Context, id int64, args []any) ([]byte, error) {
	line, err := marshalLine(request{id, p.role, args, relay.From(ctx).Label()})
	if err != nil {
		return nil, &evidence.ApparatusError{Err: fmt.Errorf("calling %s: %w", p.spec.Address(), err)}
	}
	return line, nil
}

func marshalLine(message any) ([]byte, error) {
	line, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true), json.Deterministic(true))
	return append(line, '\n'), err
}

// converse makes one call on proc, or on a new process if that is nil, gone or not to be used again.
// It returns the process if it can take another call.
func (p *Pool) converse(ctx context.Context, proc *process, args []any) (Reply, *process, error) {
	id, line, err := p.request(ctx, args)
	if err != nil {
		return Reply{}, proc, err
	}
	if proc != nil && (proc.hasExited() || p.needsNewProcess(ctx)) {
		proc.stop(0)
		proc = nil
	}
	var r response
	if p.spec.Command != nil {
		r, proc, err = p.askCommand(ctx, proc, id, line)
	} else {
		r, proc, err = p.askShim(ctx, proc, id, line)
	}
	if err != nil {
		return Reply{}, proc, err
	}
	reply, err := r.reply(ctx, p.spec.Address())
	return reply, proc, err
}

func (p *Pool) askShim(ctx context.Context, proc *process, id int64, line []byte) (response, *process, error) {
	if proc == nil {
		began, warm := time.Now(), p.slots.warming()
		var err error
		proc, err = p.launcher.launch(ctx)
		warm()
		call.RecordWait(ctx, time.Since(began))
		if err != nil {
			return response{}, nil, err
		}
	}
	return p.ask(ctx, proc, id, line, false)
}

// start starts a process, which inherits control if that is not nil.
func (p *Pool) start(control *os.File, environment ...string) (*process, error) {
	cmd, err := p.spec.command(p.dir)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, environment...)
	if control != nil {
		cmd.ExtraFiles = []*os.File{control}
	}
	proc, err := start(cmd, p.spec.sidePipes())
	if err != nil {
		return nil, broken("cannot start %s: %w", p.spec.Address(), err)
	}
	return proc, nil
}

// ask sends one request, which may be the process's last, and returns the
// process if it can take another.
func (p *Pool) ask(ctx context.Context, proc *process, id int64, line []byte, last bool) (response, *process, error) {
	began := time.Now()
	proc.printed.reset()
	proc.send(line, last)
	r, healthy, err := proc.await(ctx, id, p.spec.TimeLimit())
	if r.Unshareable != "" {
		proc.stop(0)
		return r, nil, p.leftovers.note(r.Unshareable)
	}
	if !healthy {
		return r, nil, err
	}
	p.slots.observe(time.Since(began))
	proc.served++
	if last {
		proc.stop(outputGrace)
		return r, nil, nil
	}
	return r, proc, nil
}

// Close stops the processes. Calls in flight finish first, without Close
// waiting for them. A nil pool may be closed.
func (p *Pool) Close() error {
	if p != nil {
		p.closing.Do(func() {
			if p.sharing != nil {
				p.sharing.close()
				p.sharedLauncher.close()
			}
			p.slots.close()
			p.launcher.close()
		})
	}
	return nil
}
