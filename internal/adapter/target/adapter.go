package target

import (
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
)

// Env is what the targets of a project share.
type Env struct {
	// Dir is the project folder.
	Dir    string
	Models *model.Models
	Calls  *call.Client
	// Concurrency is the most executions that run at once.
	Concurrency int
	// EntryPoints, if set, checks the adapters that are left to Python.
	EntryPoints *subprocess.EntryPoints
}

// Adapter is a target with what a run must know about it.
type Adapter struct {
	evidence.Target
	// Behaviour covers all that decides what the target does, as far as assay can see.
	Behaviour evidence.ID
	// Versioned is false if the application can change while Behaviour does not.
	Versioned bool
	Sheet     evidence.TargetSheet
	// Code follows the files that the target may read while it runs.
	Code subprocess.Codes
	// Check reports a template variable that a case has no value for. It is nil
	// if the target has no such variables.
	Check func(evidence.Case) error

	// timeout bounds one answer, and is 0 if reaching it is no result.
	timeout time.Duration
}

// New builds the target that spec describes. It reads prompt and source files,
// but starts no process, opens no connection and needs no key.
func New(spec Spec, env Env) (*Adapter, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	a, err := build(spec, env)
	if err != nil {
		return nil, err
	}
	a.timeout = spec.timeLimit()
	if function, is := a.Target.(*functionTarget); is {
		function.timeout, function.reusesCalls = a.timeout, spec.ReuseCalls
	}
	return a, nil
}

func build(spec Spec, env Env) (*Adapter, error) {
	switch spec.Kind() {
	case "model":
		return newModel(spec, env)
	case "http":
		return newService(spec, env)
	case "adapter":
		return newNamed(spec, env)
	default:
		return newFunction(spec.WithOptions(spec.Options), spec.ResultPaths, env)
	}
}

// Ready reports, without a call, what would make every call fail: a variable
// that is not set, a model with no price under a cap, a missing interpreter.
func (a *Adapter) Ready() error {
	if target, ok := a.Target.(interface{ ready() error }); ok {
		return target.ready()
	}
	return nil
}

// Forecast estimates what one execution of a case would use, without a call. A
// conversation is taken to run to its last turn, with no tool calls.
func (a *Adapter) Forecast(c evidence.Case) evidence.Usage {
	if target, ok := a.Target.(*modelTarget); ok {
		return target.forecast(c)
	}
	calls := int64(turns(c))
	return evidence.Usage{Calls: calls, Unmetered: calls}
}

// Close stops the target's processes.
func (a *Adapter) Close() error {
	if target, ok := a.Target.(interface{ close() error }); ok {
		return target.close()
	}
	return nil
}

func turns(c evidence.Case) int {
	switch p := c.Participant; {
	case p == nil:
		return 1
	case p.MaxTurns > 0:
		return p.MaxTurns
	default:
		return 1 + len(p.Turns)
	}
}

// unmetered is one call whose cost assay cannot see.
var unmetered = evidence.Usage{Calls: 1, Unmetered: 1}

// setupError marks a fault in how the target is configured or answers, which
// says nothing about how well the application does.
func setupError(err error, fatal bool) error {
	return &evidence.ApparatusError{Err: err, Fatal: fatal}
}
