package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var registry subprocess.Registry[evidence.Target]

// Register makes a target usable as {adapter: name}, in place of any of that name.
// The factory is called at the first execution, and a target that is an
// [io.Closer] is closed after the last.
func Register(name string, factory subprocess.Factory[evidence.Target]) {
	registry.Add(name, factory)
}

// newNamed finds an adapter in the Go registry, or else leaves it to Python.
func newNamed(spec Spec, env Env) (*Adapter, error) {
	found, err := registry.Find(spec.entryPoint(), env.Dir, env.EntryPoints)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return newFunction(spec.entryPoint(), spec.ResultPaths, env)
	}
	if spec.Interpreter != "" {
		return nil, yamlfile.At(fmt.Errorf("%s is registered in Go, and takes no interpreter", spec.Adapter), "interpreter")
	}
	if spec.Shared || spec.EnvFile != "" || spec.ResultPaths != (ResultPaths{}) {
		return nil, yamlfile.At(fmt.Errorf("%s is registered in Go, and takes no shared, env_file, answer_path or contexts_path", spec.Adapter), "adapter")
	}
	redactor := spec.ArgumentRedactor(env.Calls)
	return &Adapter{
		Target: &goTarget{name: spec.Adapter, factory: found.Factory, options: spec.Options.Value, timeout: spec.TimeLimit(), spender: env.Calls.Spender("adapter " + spec.Adapter), redactor: redactor},
		Behaviour: redactor.Cover(evidence.Hash("behaviour", struct {
			Kind     string              `json:"kind"`
			Name     string              `json:"name"`
			Options  evidence.Value      `json:"options,omitzero"`
			Revision subprocess.Revision `json:"revision"`
		}{"adapter", spec.Adapter, spec.Options.Value, found.Revision})),
		Versioned: !found.Revision.IsZero(),
		Code:      found.Revision.Code(),
		Sheet:     evidence.TargetSheet{Adapter: "adapter", Address: spec.Adapter, Version: found.Revision.String()},
	}, nil
}

// goTarget holds a registered target to the rules of the others: a panic or a
// timeout is its failure, its spend is unmetered unless it reports it, and its
// errors are scrubbed.
type goTarget struct {
	name     string
	factory  subprocess.Factory[evidence.Target]
	options  evidence.Value
	timeout  time.Duration
	spender  *call.Spender
	redactor subprocess.ArgumentRedactor

	making sync.Once
	made   evidence.Target
	err    error
}

// Open implements [evidence.Target].
func (t *goTarget) Open(ctx context.Context, setup evidence.Setup) (_ evidence.Session, err error) {
	t.making.Do(func() {
		defer subprocess.Recover(&t.err)
		t.made, t.err = t.factory(t.options)
	})
	if t.err != nil {
		return nil, call.Failed("adapter "+t.name, t.err, true)
	}
	err = t.redactor.Redact(ctx, func(private *subprocess.Private) {
		private.Steps(&setup.History)
		private.Documents(&setup.Contexts)
		private.Value(&setup.Fixtures)
	})
	if err != nil {
		return nil, err
	}
	var session evidence.Session
	err = t.spender.Open(ctx, func(ctx context.Context) (err error) {
		defer subprocess.Recover(&err)
		session, err = t.made.Open(ctx, setup)
		return err
	})
	if err != nil {
		return nil, outage.Judge(err)
	}
	return goSession{session, t}, nil
}

func (t *goTarget) close() error {
	if closer, ok := t.made.(io.Closer); ok && t.err == nil {
		return closer.Close()
	}
	return nil
}

type goSession struct {
	evidence.Session
	target *goTarget
}

// Send implements [evidence.Session].
func (s goSession) Send(ctx context.Context, message evidence.Message) (steps []evidence.Step, err error) {
	if err := s.target.redactor.Redact(ctx, func(private *subprocess.Private) { private.Message(&message) }); err != nil {
		return nil, err
	}
	timedOut := false
	err = s.target.spender.Spend(ctx, unmetered, func(ctx context.Context) (err error) {
		defer subprocess.Recover(&err)
		limited, cancel := context.WithTimeout(ctx, s.target.timeout)
		defer cancel()
		steps, err = s.Session.Send(limited, message)
		timedOut = limited.Err() != nil
		return err
	})
	if err == nil || errors.As(err, new(*evidence.ApparatusError)) {
		return steps, err
	}
	failure := &evidence.Failure{Status: evidence.Crashed, Message: secret.ScrubMessage(err.Error())}
	switch known, ok := errors.AsType[*evidence.Failure](err); {
	case ok:
		failure.Status = known.Status
	case ctx.Err() != nil:
		return steps, &evidence.ApparatusError{Err: ctx.Err()}
	case timedOut:
		failure.Status = evidence.TimedOut
	}
	if timedOut {
		failure.Message = fmt.Sprintf("no answer within the timeout of %s: %s", s.target.timeout, failure.Message)
		return steps, failure
	}
	return steps, outage.In(outage.Judge(err)).Mark(failure)
}
