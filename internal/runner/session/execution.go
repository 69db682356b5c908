package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Result is an execution, with what its participant used. That is the
// evaluation's spending, and no part of the application's cost or latency.
type Result struct {
	evidence.Execution
	// Participant includes the tries that were spoilt, by an outage or by another case.
	Participant evidence.Usage
	// Spoilt is what the application was paid for those tries.
	Spoilt evidence.Usage
	// harmless is true if the application is known not to have acted.
	harmless bool
	// ownSteps are those that the application itself reported.
	ownSteps []evidence.Step
}

// after returns the result with the spending of a try that was spoilt.
func (r Result) after(spoilt Result) Result {
	r.Participant = r.Participant.Plus(spoilt.Participant)
	r.Spoilt = r.Spoilt.Plus(spoilt.Spoilt).Plus(spoilt.Paid())
	return r
}

// execution is the state of one execution of a case.
type execution struct {
	executor *Executor
	c        evidence.Case
	repeat   int
	setup    evidence.Setup
	trace    evidence.Trace
	// seen follows what the turns have reported.
	seen sightings
	// relayed is what the application's model calls showed, which joins the trace at the end.
	relayed []relayedTurn
	// interrupted is true once the apparatus has broken the conversation off.
	interrupted bool
	// turn counts the user's messages so far.
	turn int
	// secrets watches the application's replies, and leaks says where it sent any out.
	secrets *secret.Watch
	leaks   evidence.Facts
	// meta is what the application says made its answers.
	meta evidence.Value

	// busy is the time spent in calls of the application.
	busy        time.Duration
	participant evidence.Usage
}

// Execute carries out a case once. The application's own failure is part of the
// trace. An error comes with what was paid all the same, and with no trace but an
// interrupted one, of what was seen before it.
func (ex *Executor) Execute(ctx context.Context, c evidence.Case, repeat int) (Result, error) {
	plan, err := ex.plan(c)
	if err != nil {
		return Result{}, &evidence.ApparatusError{Err: err}
	}
	return ex.executeThroughOutages(ctx, c, repeat, plan)
}

// executeOnce is given the readings of the disturbed execution whose place it takes, if any.
func (ex *Executor) executeOnce(ctx context.Context, c evidence.Case, repeat int, plan plan, disturbed []evidence.Observation) (Result, error) {
	e := &execution{executor: ex, c: c, repeat: repeat, trace: evidence.Trace{Case: c.ID(), Execution: evidence.Completed}}
	metered, meter := call.WithMeter(ctx)
	metered, e.secrets = secret.WithWatch(metered)
	err := e.within(ctx, func() error {
		if err := e.observe(ctx, atStart); err != nil {
			return err
		}
		if err := e.checkStart(disturbed); err != nil {
			return err
		}
		if err := e.converse(ctx, metered, plan); err != nil {
			return e.interrupt(ctx, err)
		}
		return e.observe(ctx, atEnd)
	})
	result := Result{Participant: e.participant, Execution: evidence.Execution{
		Repeat: repeat, Latency: max(e.busy-meter.Waited(), 0), Usage: meter.Usage(), Build: meter.Build(),
		Relayed: evidence.Relayed{Reused: meter.Reused()},
	}}
	if !e.meta.IsZero() {
		result.Record = map[string]evidence.Value{evidence.MetaKey: e.meta}
	}
	result.harmless = err != nil && e.knownHarmless()
	if e.interrupted {
		result.Facts |= evidence.FactOutage
	}
	if err == nil || e.interrupted {
		e.scrubObservations()
		result.Trace, result.ownSteps = e.trace, e.trace.Steps
		result.Facts |= e.seen.facts()
		result.Facts |= e.leaks
		if meter.Cut() {
			result.Facts |= evidence.FactCut
		}
		e.addRelayed(&result.Execution)
	}
	return result, err
}

// converse holds the conversation. Only the application's calls get the metered context.
func (e *execution) converse(ctx, metered context.Context, plan plan) (err error) {
	message := evidence.Message{Content: e.c.Input, Attachments: e.c.Attachments}
	e.say(message, nil)
	var session evidence.Session
	err = e.call(func() (err error) {
		session, err = e.executor.application.Open(metered, e.setup)
		return err
	})
	if err != nil || e.trace.Execution.Failed() {
		return err
	}
	defer func() { err = errors.Join(err, e.call(session.Close)) }()

	for last := false; ; {
		err := e.call(func() error {
			steps, err := session.Send(metered, message)
			from := len(e.trace.Steps)
			e.trace.Add(e.scrubSteps(steps)...)
			e.seen.note(session, steps)
			e.witness(session, from)
			if describer, ok := session.(target.Describer); ok {
				e.meta = describer.Meta()
			}
			return err
		})
		if err == nil {
			err = e.observe(ctx, atTurn)
		}
		if err != nil || last || e.trace.Execution.Failed() {
			return err
		}
		next, choice, err := e.nextTurn(ctx, plan)
		switch {
		case err != nil:
			return err
		case next.Done && next.Message == "":
			e.trace.Ending = choice
			return nil
		case e.turn >= plan.turns:
			e.trace.Execution, e.trace.Ending = evidence.TurnLimit, choice
			return nil
		}
		message, last = evidence.Message{Content: evidence.Text(next.Message)}, next.Done
		e.say(message, choice)
	}
}

// nextTurn returns the user's next move, and what it rested on if it was chosen.
func (e *execution) nextTurn(ctx context.Context, plan plan) (move, *evidence.Choice, error) {
	switch {
	case e.turn <= len(plan.fixed):
		return move{Message: plan.fixed[e.turn-1]}, nil, nil
	case plan.player == nil:
		return move{Done: true}, nil, nil
	}
	seen, choice := e.visible(plan)
	ctx, meter := call.WithMeter(ctx)
	next, err := plan.player.choose(ctx, seen)
	e.participant = e.participant.Plus(meter.Usage())
	choice.Reason = next.Reason
	return next, choice, apparatus("the participant", err)
}

func (e *execution) say(message evidence.Message, choice *evidence.Choice) {
	e.turn++
	e.seen.nextTurn(e.turn)
	e.trace.Steps = append(e.trace.Steps, evidence.Step{Kind: evidence.StepUser, Text: message.Content.String(), Choice: choice})
	for i := range message.Attachments {
		e.trace.Steps = append(e.trace.Steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &message.Attachments[i]})
	}
}

// call times a call of the application. It enters the application's own failure
// in the trace, and returns only one of the apparatus.
func (e *execution) call(application func() error) error {
	began := time.Now()
	err := guarded(application)
	e.busy += time.Since(began)
	if _, ours := errors.AsType[*evidence.ApparatusError](err); err == nil || ours || errors.Is(err, call.ErrDraining) {
		return err
	}
	if e.isOutage(err) {
		return &evidence.ApparatusError{Err: err}
	}
	if !e.trace.Execution.Failed() {
		e.trace.Execution = evidence.Crashed
		if failure, ok := errors.AsType[*evidence.Failure](err); ok {
			e.trace.Execution = failure.Status
		}
	}
	e.trace.Steps = append(e.trace.Steps, evidence.Step{Kind: evidence.StepError, Text: e.anonymous(secret.Scrub(err.Error()))})
	return nil
}

func guarded(work func() error) (err error) {
	defer subprocess.RecoverWithStack(&err)
	return work()
}

// apparatus makes any failure of a part of the environment the apparatus's.
func apparatus(part string, err error) error {
	if err == nil {
		return nil
	}
	fault, ok := errors.AsType[*evidence.ApparatusError](err)
	return &evidence.ApparatusError{Err: fmt.Errorf("%s failed: %w", part, err), Fatal: ok && fault.Fatal}
}
