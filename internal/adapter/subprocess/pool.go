package subprocess

import (
	"context"
	"errors"
	"fmt"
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
// time in each. It starts none until the first call, and adds more only while
// callers are kept waiting by slow calls. It is safe for concurrent use.
type Pool struct {
	spec     Spec
	role     Role
	dir      string
	id       evidence.ID
	revision Revision
	code     *Code

	slots   *slots
	closing sync.Once
	lastID  atomic.Int64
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
	size, opened := max(size, 1), 1
	if spec.Plain {
		opened = size
	}
	p := &Pool{spec: spec, role: role, dir: dir, slots: newSlots(size, opened)}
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

// Exchange is Call, with the whole reply.
func (p *Pool) Exchange(ctx context.Context, args ...any) (reply Reply, err error) {
	asked := time.Now()
	proc, err := p.slots.acquire(ctx)
	if err != nil {
		return Reply{}, &evidence.ApparatusError{Err: err}
	}
	defer func() { p.slots.release(proc) }()
	call.RecordWait(ctx, time.Since(asked))
	if fault := p.fault.Load(); fault != nil {
		return Reply{}, fault
	}
	if err := p.Code().Fault(); err != nil {
		return Reply{}, err
	}
	if p.spec.Plain {
		reply, err = p.runPlain(ctx, args)
	} else {
		reply, err = p.relayed(ctx, func(ctx context.Context) (reply Reply, err error) {
			reply, proc, err = p.converse(ctx, proc, args)
			return reply, err
		})
	}
	if fault, ok := errors.AsType[*evidence.ApparatusError](err); ok && fault.Fatal && !errors.As(err, new(relayFault)) {
		p.fault.Store(fault)
	}
	return reply, err
}

// converse makes one call on proc, or on a new process if that is nil or gone.
// It returns the process if it can take another call.
func (p *Pool) converse(ctx context.Context, proc *process, args []any) (Reply, *process, error) {
	id := p.lastID.Add(1)
	line, err := json.Marshal(request{id, p.role, args, relay.From(ctx).Label()}, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true), json.Deterministic(true))
	if err != nil {
		return Reply{}, proc, &evidence.ApparatusError{Err: fmt.Errorf("calling %s: %w", p.spec.Address(), err)}
	}
	line = append(line, '\n')
	if proc != nil && proc.hasExited() {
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
		var err error
		if proc, err = p.load(ctx); err != nil {
			return response{}, nil, err
		}
	}
	return p.ask(ctx, proc, id, line, false)
}

// load starts a shim and waits until it has imported the function.
func (p *Pool) load(ctx context.Context) (*process, error) {
	defer p.slots.warming()()
	defer func(began time.Time) { call.RecordWait(ctx, time.Since(began)) }(time.Now())
	proc, err := p.start()
	if err != nil {
		return nil, err
	}
	proc.code = p.code
	proc.send(p.spec.shim().opening(p.spec.settings(p.role)), false)
	r, healthy, err := proc.await(ctx, greeting, max(p.spec.TimeLimit(), DefaultTimeout))
	switch {
	case p.code.fault() != nil:
		err = p.code.fault()
	case ctx.Err() != nil:
		err = &evidence.ApparatusError{Err: ctx.Err()}
	case err != nil || !healthy:
		err = broken("cannot load %s: %s", p.spec.Address(), proc.death(DefaultTimeout).Error())
	default:
		_, err = r.reply(ctx, p.spec.Address())
	}
	if err != nil {
		proc.stop(0)
		return nil, err
	}
	proc.showsStack = p.spec.isPython()
	return proc, nil
}

func (p *Pool) start(environment ...string) (*process, error) {
	cmd, err := p.spec.command(p.dir)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, environment...)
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
		p.closing.Do(p.slots.close)
	}
	return nil
}
