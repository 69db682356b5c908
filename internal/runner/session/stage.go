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
	// screen stands in front of the pools.
	screen subprocess.ArgumentRedactor
	// runsCode is true if the stage calls functions or commands, which assay cannot see into.
	runsCode bool
}

// New puts an application in an environment, which may be nil. The cast lists
// the models that the cases' participants name, with "" for any that names none. New
// starts no process and opens no connection.
func New(application *target.Adapter, environment *Spec, cast []string, env target.Env) (*Executor, error) {
	s := &Executor{
		Behaviour: application.Behaviour, Versioned: application.Versioned,
		application: application, env: env, declared: environment != nil, converses: len(cast) > 0,
		players: map[string]player{},
	}
	if s.declared {
		s.spec = *environment
	}
	s.screen = subprocess.Spec{Unredacted: s.spec.Unredacted}.Screen(env.Calls)
	declared := subprocess.Spec{Version: s.spec.Version, Sources: s.spec.Sources}
	revision, err := declared.Revision(env.Dir)
	if err != nil {
		return nil, err
	}
	s.code = slices.Concat(application.Code, revision.Code())
	parts := map[string]any{}
	if err := errors.Join(s.cast(cast, parts), s.furnish(parts)); err != nil {
		return nil, err
	}
	if s.declared || len(parts) > 0 {
		parts["application"], parts["revision"] = application.Behaviour, revision
		s.Behaviour = evidence.Hash("behaviour", parts)
		if s.runsCode {
			s.Behaviour = s.screen.Cover(s.Behaviour)
		}
		s.Versioned = s.Versioned && (!s.runsCode || !revision.IsZero())
	}
	s.code.LeaveOut(declared.LeftOut()...)
	if !s.Versioned {
		s.code.ReadsState()
	}
	return s, nil
}

// cast builds the participants, and adds to the parts of the stage's identity.
func (s *Executor) cast(cast []string, parts map[string]any) error {
	if len(cast) == 0 {
		return nil
	}
	specs := map[string]ParticipantSpec{}
	for _, model := range cast {
		if specs[model] = s.spec.Participant; model != "" && model != s.spec.Participant.Model {
			specs[model] = ParticipantSpec{Model: model}
		}
	}
	for key, spec := range specs {
		if !spec.isSet() {
			continue
		}
		built, err := s.newPlayer(spec)
		if err != nil {
			return fmt.Errorf("participant: %w", err)
		}
		s.players[key], parts["participant "+key] = built, built.id()
	}
	if turns := s.spec.Participant.MaxTurns; turns > 0 {
		parts["max_turns"] = turns
	}
	return nil
}

// furnish builds the environment, and adds to the parts of the stage's identity.
func (s *Executor) furnish(parts map[string]any) (err error) {
	if !s.declared {
		return nil
	}
	parts["clock"], parts["capture"] = s.spec.Clock, slices.Sorted(slices.Values(s.spec.Capture))
	if s.clock, err = parseClock(s.spec.Clock); err != nil {
		return err
	}
	for _, step := range []struct {
		name   string
		action *Action
		into   *boundary
	}{{"setup", s.spec.Setup, &s.setup}, {"teardown", s.spec.Teardown, &s.teardown}} {
		if step.action == nil {
			continue
		}
		if *step.into, err = s.newBoundary(*step.action); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		parts[step.name] = step.into.id
	}
	for _, subject := range slices.Sorted(maps.Keys(s.spec.Observe)) {
		o, err := s.newObserver(subject, s.spec.Observe[subject])
		if err != nil {
			return fmt.Errorf("observation %s: %w", subject, err)
		}
		s.observers = append(s.observers, o)
		parts["observe "+subject] = []any{o.id, o.spec.Path, o.at, o.spec.Visible, o.spec.Optional}
	}
	return nil
}

func (s *Executor) newPool(function subprocess.Spec, role subprocess.Role) (*subprocess.Pool, error) {
	pool, err := subprocess.NewPool(s.spec.code(function), role, s.env.Dir, s.env.Concurrency)
	if err == nil {
		s.pools, s.runsCode = append(s.pools, pool), true
		s.code = append(s.code, pool.Code()...)
	}
	return pool, err
}

// Code returns what follows the files of the application and of its environment.
func (s *Executor) Code() subprocess.Codes { return s.code }

func (s *Executor) boundaries() []boundary {
	all := []boundary{s.setup, s.teardown}
	for _, o := range s.observers {
		all = append(all, o.boundary)
	}
	return all
}

// Ready reports, without a call, what would make every execution fail.
func (s *Executor) Ready() error {
	faults := []error{s.ReadyToReplay()}
	for _, p := range s.players {
		faults = append(faults, p.ready())
	}
	return cmp.Or(faults...)
}

// ReadyToReplay is [Stage.Ready] without the participants, which a replay does not call.
func (s *Executor) ReadyToReplay() error {
	faults := []error{s.application.Ready()}
	for _, b := range s.boundaries() {
		if b.ready != nil {
			faults = append(faults, b.ready())
		}
	}
	return cmp.Or(faults...)
}

// Checks reports whether [Stage.Check] can refuse a case at all.
func (s *Executor) Checks() bool { return s.application.Check != nil || s.declared || s.converses }

// Check reports why a case could not be enacted, without a call.
func (s *Executor) Check(c evidence.Case) error {
	plan, err := s.plan(c)
	if err != nil {
		return err
	}
	if check := s.application.Check; check != nil {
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
	for _, b := range s.boundaries() {
		if b.check == nil {
			continue
		}
		if err := b.check(c); err != nil {
			return fmt.Errorf("%s: %w", b.provenance, err)
		}
	}
	_, err = s.now(c)
	return err
}

// Forecast estimates what the application and the participant would use in one
// execution of a case, if the conversation ran to its last turn.
func (s *Executor) Forecast(c evidence.Case) (application, participant evidence.Usage) {
	plan, err := s.plan(c)
	if err == nil && c.Participant != nil {
		c.Participant = &evidence.Participant{Turns: plan.fixed, MaxTurns: plan.turns}
	}
	if plan.player != nil {
		// It is also asked after the last reply, to learn whether it had finished.
		for turn := 1 + len(plan.fixed); turn <= plan.turns; turn++ {
			participant = participant.Plus(plan.player.forecast(scene{Persona: plan.persona, Goal: plan.goal, Turn: turn}))
		}
	}
	return s.application.Forecast(c), participant
}

// Close stops the environment's processes, but not the application's.
func (s *Executor) Close() (err error) {
	for _, pool := range s.pools {
		err = errors.Join(err, pool.Close())
	}
	return err
}
