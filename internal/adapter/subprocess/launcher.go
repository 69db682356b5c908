package subprocess

import (
	"context"
	"os"
	"sync/atomic"

	"github.com/assay-eval/assay/evidence"
)

// launcher makes the processes of a function, by forking a template where that is safe.
type launcher struct {
	// load starts a shim afresh. Given a socket, the shim may offer to be a template.
	load func(ctx context.Context, control *os.File) (proc *process, forks bool, err error)
	// deciding is held while the first process loads, which shows whether it can be forked.
	deciding chan struct{}
	decided  bool
	template atomic.Pointer[template]
	closed   atomic.Bool
}

func (p *Pool) newLauncher(shared bool, size int) *launcher {
	return &launcher{
		load: func(ctx context.Context, control *os.File) (*process, bool, error) {
			return p.load(ctx, shared, control)
		},
		deciding: make(chan struct{}, 1),
		decided:  !canFork || !p.spec.isPython() || size == 1,
	}
}

// launch returns a process that is ready for a call.
func (l *launcher) launch(ctx context.Context) (*process, error) {
	if proc, err := l.decide(ctx); proc != nil || err != nil {
		return proc, err
	}
	if t := l.template.Load(); t != nil {
		if proc, err := t.fork(ctx); err == nil {
			return proc, nil
		}
	}
	proc, _, err := l.load(ctx, nil)
	return proc, err
}

// decide loads the first process, and returns it if it is not to be a template.
func (l *launcher) decide(ctx context.Context) (*process, error) {
	select {
	case l.deciding <- struct{}{}:
		defer func() { <-l.deciding }()
	case <-ctx.Done():
		return nil, &evidence.ApparatusError{Err: ctx.Err()}
	}
	if l.decided {
		return nil, nil
	}
	l.decided = true
	t, control, err := newTemplate()
	if err != nil {
		return nil, &evidence.ApparatusError{Err: err}
	}
	proc, forks, err := l.load(ctx, control)
	_ = control.Close()
	if !forks {
		t.discard()
		return proc, err
	}
	t.adopt(proc)
	l.template.Store(t)
	if l.closed.Load() {
		t.close()
	}
	return nil, nil
}

func (l *launcher) close() {
	l.closed.Store(true)
	if t := l.template.Load(); t != nil {
		t.close()
	}
}

// load starts a shim and waits until it has imported the function. Given the socket of a
// [template], it reports whether the process has become one.
func (p *Pool) load(ctx context.Context, shared bool, control *os.File) (proc *process, forks bool, err error) {
	if proc, err = p.start(control); err != nil {
		return nil, false, err
	}
	proc.code = p.code
	settings := p.spec.settings(p.role)
	settings.Shared, settings.MayFork, settings.ProcessID = shared, control != nil, proc.id
	proc.send(p.spec.shim().opening(settings), false)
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
		return nil, false, err
	}
	proc.showsStack = p.spec.isPython()
	return proc, r.Forks, nil
}
