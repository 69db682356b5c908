// Package session carries out one execution of a case: it prepares an isolated
// environment, plays the user's side of the conversation, reads the
// application's state at the declared points, and captures a trace.
//
// The application's failures are behaviour, and end up in the trace. Those of a
// participant, a setup or a teardown are the apparatus's, and give no trace. A
// failed reading only makes the capture incomplete.
package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// Executor is an application in its environment. It is safe for concurrent use.
type Executor struct {
	// Behaviour covers the application and all else that shapes an execution. It
	// is the application's own if there is nothing else.
	Behaviour evidence.ID
	// Versioned is false if some of that can change while Behaviour does not.
	Versioned bool

	application *target.Adapter
	env         target.Env
	spec        Spec
	// declared is true if the arm names an environment, even an empty one.
	declared bool
	// converses is true if some case has a participant.
	converses bool

	clock           *tmpl.Template
	setup, teardown boundary
	observers       []observer
	// players are keyed by the model that a case names. The environment's own has no name.
	players map[string]player
	pools   []*subprocess.Pool
	// code follows the files of the application and of the environment.
	code subprocess.Codes
	// redactor redacts the arguments of the functions in the pools.
	redactor subprocess.ArgumentRedactor
	// runsCode is true if the executor calls functions or commands, which assay cannot see into.
	runsCode bool
}

// New puts an application in an environment, which may be nil. models lists
// those that the cases' participants name, with "" for any that names none. New
// starts no process and opens no connection.
func New(application *target.Adapter, environment *Spec, models []string, env target.Env) (*Executor, error) {
	ex := &Executor{
		Behaviour: application.Behaviour, Versioned: application.Versioned,
		application: application, env: env, declared: environment != nil, converses: len(models) > 0,
		players: map[string]player{},
	}
	if ex.declared {
		ex.spec = *environment
	}
	ex.redactor = subprocess.Spec{Unredacted: ex.spec.Unredacted}.ArgumentRedactor(env.Calls)
	declared := subprocess.Spec{Version: ex.spec.Version, Sources: ex.spec.Sources}
	revision, err := declared.Revision(env.Dir)
	if err != nil {
		return nil, err
	}
	ex.code = slices.Concat(application.Code, revision.Code())
	parts := map[string]any{}
	if err := errors.Join(ex.buildParticipants(models, parts), ex.buildEnvironment(parts)); err != nil {
		return nil, err
	}
	if ex.declared || len(parts) > 0 {
		parts["application"], parts["revision"] = application.Behaviour, revision
		ex.Behaviour = evidence.Hash("behaviour", parts)
		if ex.runsCode {
			ex.Behaviour = ex.redactor.Cover(ex.Behaviour)
		}
		ex.Versioned = ex.Versioned && (!ex.runsCode || !revision.IsZero())
	}
	ex.code.LeaveOut(declared.LeftOut()...)
	if !ex.Versioned {
		ex.code.ReadsState()
	}
	return ex, nil
}

// buildParticipants also adds to the parts of the executor's identity.
func (ex *Executor) buildParticipants(models []string, parts map[string]any) error {
	if len(models) == 0 {
		return nil
	}
	specs := map[string]ParticipantSpec{}
	for _, model := range models {
		specs[model] = ex.spec.Participant
		if model != "" && model != ex.spec.Participant.Model {
			specs[model] = ParticipantSpec{Model: model}
		}
	}
	for key, spec := range specs {
		if !spec.isSet() {
			continue
		}
		built, err := ex.newPlayer(spec)
		if err != nil {
			return fmt.Errorf("participant: %w", err)
		}
		ex.players[key], parts["participant "+key] = built, built.id()
	}
	if turns := ex.spec.Participant.MaxTurns; turns > 0 {
		parts["max_turns"] = turns
	}
	return nil
}

// buildEnvironment also adds to the parts of the executor's identity.
func (ex *Executor) buildEnvironment(parts map[string]any) (err error) {
	if !ex.declared {
		return nil
	}
	parts["clock"], parts["capture"] = ex.spec.Clock, slices.Sorted(slices.Values(ex.spec.Capture))
	if ex.clock, err = parseClock(ex.spec.Clock); err != nil {
		return err
	}
	for _, step := range []struct {
		name   string
		action *Action
		into   *boundary
	}{{"setup", ex.spec.Setup, &ex.setup}, {"teardown", ex.spec.Teardown, &ex.teardown}} {
		if step.action == nil {
			continue
		}
		if *step.into, err = ex.newBoundary(*step.action); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		parts[step.name] = step.into.id
	}
	for _, subject := range slices.Sorted(maps.Keys(ex.spec.Observe)) {
		o, err := ex.newObserver(subject, ex.spec.Observe[subject])
		if err != nil {
			return fmt.Errorf("observation %s: %w", subject, err)
		}
		ex.observers = append(ex.observers, o)
		parts["observe "+subject] = []any{o.id, o.spec.Path, o.at, o.spec.Visible, o.spec.Optional}
	}
	return nil
}

func (ex *Executor) newPool(function subprocess.Spec, role subprocess.Role) (*subprocess.Pool, error) {
	pool, err := subprocess.NewPool(ex.spec.code(function), role, ex.env.Dir, ex.env.Concurrency)
	if err == nil {
		ex.pools, ex.runsCode = append(ex.pools, pool), true
		ex.code = append(ex.code, pool.Code()...)
	}
	return pool, err
}

// Code returns what follows the files of the application and of its environment.
func (ex *Executor) Code() subprocess.Codes { return ex.code }

func (ex *Executor) boundaries() []boundary {
	all := []boundary{ex.setup, ex.teardown}
	for _, o := range ex.observers {
		all = append(all, o.boundary)
	}
	return all
}

// Ready reports, without a call, what would make every execution fail.
func (ex *Executor) Ready() error {
	faults := []error{ex.ReadyToReplay()}
	for _, p := range ex.players {
		faults = append(faults, p.ready())
	}
	return cmp.Or(faults...)
}

// ReadyToReplay is [Executor.Ready] without the participants, which a replay does not call.
func (ex *Executor) ReadyToReplay() error {
	faults := []error{ex.application.Ready()}
	for _, b := range ex.boundaries() {
		if b.ready != nil {
			faults = append(faults, b.ready())
		}
	}
	return cmp.Or(faults...)
}

// Checks reports whether [Executor.Check] can refuse a case at all.
func (ex *Executor) Checks() bool { return ex.application.Check != nil || ex.declared || ex.converses }

// Check reports why a case could not be executed, without a call.
func (ex *Executor) Check(c evidence.Case) error {
	plan, err := ex.plan(c)
	if err != nil {
		return err
	}
	if check := ex.application.Check; check != nil {
		if err := check(c); err != nil {
			return err
		}
		if later := c; plan.turns > 1 {
			later.Input, later.Attachments = evidence.Text("text"), nil
			if err := check(later); err != nil {
				return fmt.Errorf("after the first turn the input is text, so keep what every turn needs in fixtures: %w", err)
			}
		}
	}
	for _, b := range ex.boundaries() {
		if b.check == nil {
			continue
		}
		if err := b.check(c); err != nil {
			return fmt.Errorf("%s: %w", b.provenance, err)
		}
	}
	_, err = ex.now(c)
	return err
}

// Forecast estimates what the application and the participant would use in one
// execution of a case, if the conversation ran to its last turn.
func (ex *Executor) Forecast(c evidence.Case) (application, participant evidence.Usage) {
	plan, err := ex.plan(c)
	if err == nil && c.Participant != nil {
		c.Participant = &evidence.Participant{Turns: plan.fixed, MaxTurns: plan.turns}
	}
	if plan.player != nil {
		// It is also asked after the last reply, to learn whether it had finished.
		for turn := 1 + len(plan.fixed); turn <= plan.turns; turn++ {
			participant = participant.Plus(plan.player.forecast(participantView{Persona: plan.persona, Goal: plan.goal, Turn: turn}))
		}
	}
	return ex.application.Forecast(c), participant
}

// Close stops the environment's processes, but not the application's.
func (ex *Executor) Close() (err error) {
	for _, pool := range ex.pools {
		err = errors.Join(err, pool.Close())
	}
	return err
}
