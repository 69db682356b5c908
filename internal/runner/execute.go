package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/call"
	"github.com/assay-eval/assay/internal/secret"
)

// execute enacts a case once. The application's own failure is part of the
// trace; an error means that its behaviour was not seen, and comes with the
// usage that was paid all the same.
func (j *Job) execute(ctx context.Context, c evidence.Case, repeat int) (evidence.Execution, error) {
	for i := range c.Attachments {
		if err := j.runner.store.FillAttachment(ctx, &c.Attachments[i]); err != nil {
			return evidence.Execution{}, err
		}
	}
	trace := evidence.Trace{Case: c.ID(), Execution: evidence.Completed, Capture: evidence.CaptureComplete}
	setup := evidence.Setup{
		History: c.History, Contexts: c.Contexts, Fixtures: c.Fixtures,
		Namespace: "x" + strings.ToLower(rand.Text()[:15]),
		Seed:      evidence.Hash("seed", []any{trace.Case, repeat, j.Run.Manifest.Seed}).Key() >> 32,
	}
	ctx, meter := call.WithMeter(ctx)
	began := time.Now()
	err := converse(ctx, j.target, setup, c, &trace)
	execution := evidence.Execution{
		Repeat: repeat, Latency: max(time.Since(began)-meter.Waited(), 0), Usage: meter.Usage(), Build: meter.Build(),
	}
	if _, ours := errors.AsType[*evidence.ApparatusError](err); ours || errors.Is(err, call.ErrDraining) {
		return execution, err
	}
	if err != nil {
		trace.Execution = evidence.Crashed
		if failure, ok := errors.AsType[*evidence.Failure](err); ok {
			trace.Execution = failure.Status
		}
		trace.Steps = append(trace.Steps, evidence.Step{Kind: evidence.StepError, Text: secret.Scrub(err.Error())})
	}
	execution.Trace = trace
	return execution, nil
}

// converse sends the case's message and adds both sides' steps to the trace.
func converse(ctx context.Context, application evidence.Target, setup evidence.Setup, c evidence.Case, trace *evidence.Trace) (err error) {
	defer recoverInto(&err)
	trace.Steps = append(trace.Steps, evidence.Step{Kind: evidence.StepUser, Text: c.Input.String()})
	for i := range c.Attachments {
		trace.Steps = append(trace.Steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &c.Attachments[i]})
	}
	session, err := application.Open(ctx, setup)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	steps, err := session.Send(ctx, evidence.Message{Content: c.Input, Attachments: c.Attachments})
	trace.Steps = append(trace.Steps, steps...)
	return err
}

// recoverInto turns a panic in a user's Go adapter into an error, as an
// exception in their Python would be.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
