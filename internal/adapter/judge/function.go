package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
)

// function is a judge in Python or JavaScript, or a command.
type function struct{ spec subprocess.Spec }

func (f function) validate() error { return f.spec.Validate() }

func (f function) build(_ context.Context, b *builder) (*Adapter, error) {
	pool, err := subprocess.NewPool(f.spec, subprocess.Judge, b.env.Dir, b.env.Concurrency)
	if err != nil {
		return nil, err
	}
	id, versioned := pool.Identity()
	name := f.spec.Address()
	return f.withRedaction(b, &Adapter{
		Name: name, ID: identify("function", id), Versioned: versioned,
		needs: evidence.Fields{Reads: subprocess.Shown}, cached: true, ready: pool.Ready, close: pool.Close, code: pool.Code(),
		withhold: byWhatWasRead, namesSteps: namesSteps(b.env.Dir, name),
		decide: func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
			reply, err := pool.Exchange(ctx, subprocess.Evidence(view), criterion)
			if err != nil {
				return evidence.Verdict{}, fmt.Errorf("judge %s: %w", name, err)
			}
			result := reply.Result
			call.ChargeResult(ctx, result)
			verdict, err := readResult(result, len(view.Steps))
			if err != nil {
				return evidence.Verdict{}, fmt.Errorf("judge %s returned %s: %w", name, show(result), err)
			}
			verdict.Read = reply.Read
			return verdict, nil
		},
	}), nil
}

// withRedaction has users' code judge what the project's redactor leaves, under the cap.
func (f function) withRedaction(b *builder, a *Adapter) *Adapter {
	redactor, decide := f.spec.ArgumentRedactor(b.env.Calls), a.decide
	spender := b.env.Calls.Spender("judge " + a.Name)
	a.ID = redactor.Cover(a.ID)
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		view, err := redactor.View(ctx, view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		var verdict evidence.Verdict
		err = spender.Ask(ctx, evidence.Usage{}, func(ctx context.Context) (err error) {
			verdict, err = decide(ctx, criterion, view)
			return err
		})
		return verdict, err
	}
	return a
}

// readResult reads what a function returned. Anything but a verdict is a fault
// of the function, and so an error.
func readResult(result evidence.Value, steps int) (evidence.Verdict, error) {
	const shapes = "return true or false, PASS, FAIL or UNKNOWN, or an object with verdict and optionally reason, probability, step and usage"
	fields := struct {
		Verdict     evidence.Value `json:"verdict"`
		Reason      string         `json:"reason"`
		Probability *float64       `json:"probability"`
		Step        int            `json:"step"`
		Usage       *call.Reported `json:"usage"`
		Model       string         `json:"model"`
		Error       evidence.Value `json:"error"`
	}{}
	if result.JSON()[0] != '{' {
		fields.Verdict = result
	} else if json.Unmarshal(result.JSON(), &fields, json.RejectUnknownMembers(true)) != nil {
		return evidence.Verdict{}, errors.New(shapes)
	}
	if fields.Error.String() != "" {
		return evidence.Verdict{}, errors.New("a verdict beside an error does not count")
	}
	outcome, err := evidence.ParseOutcome(fields.Verdict.String())
	if err != nil || outcome == 0 {
		return evidence.Verdict{}, errors.New(shapes)
	}
	if fields.Step < 0 || fields.Step > steps {
		return evidence.Verdict{}, fmt.Errorf("step must be from 1 to %d", steps)
	}
	return evidence.Verdict{Outcome: outcome, Reason: fields.Reason, Probability: fields.Probability, Step: fields.Step}, nil
}
