package assay

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model/call"
)

// RegisterTarget makes a target usable in an arm as {adapter: name}. The
// factory gets the arm's options: key.
//
// A later call with the same name replaces the factory, so each test may register what
// it needs. Targets, judges and metrics have names of their own.
//
// assay cannot see when Go code changes, so the arm is run again by every
// evaluation unless it declares version: or sources:. The same holds for judges
// and metrics.
func RegisterTarget(name string, factory func(options evidence.Value) (evidence.Target, error)) {
	target.Register(name, factory)
}

// RegisterJudge makes a judge usable as {adapter: name}. It follows the rules of [RegisterTarget].
func RegisterJudge(name string, factory func(options evidence.Value) (evidence.Judge, error)) {
	judge.Register(name, factory)
}

// RegisterMetric makes a metric usable as {adapter: name}. It follows the rules of [RegisterTarget].
func RegisterMetric(name string, factory func(options evidence.Value) (evidence.Metric, error)) {
	metric.Register(name, factory)
}

// RegisterFunc registers an application that answers each message by itself.
// Its error or panic is the application's failure, and is not a pass.
func RegisterFunc(name string, answer func(ctx context.Context, input string) (string, error)) {
	RegisterTarget(name, func(evidence.Value) (evidence.Target, error) { return funcTarget(answer), nil })
}

type funcTarget func(context.Context, string) (string, error)

// Open implements [evidence.Target].
func (f funcTarget) Open(context.Context, evidence.Setup) (evidence.Session, error) { return f, nil }

// Send implements [evidence.Session].
func (f funcTarget) Send(ctx context.Context, message evidence.Message) ([]evidence.Step, error) {
	answer, err := f(ctx, message.Content.String())
	if err != nil {
		return nil, err
	}
	return []evidence.Step{{Kind: evidence.StepAssistant, Text: answer}}, nil
}

// Close implements [evidence.Session].
func (f funcTarget) Close() error { return nil }

// ReportUsage tells assay what a registered target, judge or metric spent, given
// the context that it was called with. A session may use the context of its Open
// or of a Send until its Close returns. The cost counts against the cap. Tokens
// without a cost are unmetered, as is a message for which nothing is reported.
func ReportUsage(ctx context.Context, usage evidence.Usage) { call.ChargeModel(ctx, "", usage) }

// ReportModelUsage is [ReportUsage] for the tokens of a model. Without a cost they
// are priced by the project's record of that model, or else by its list price.
func ReportModelUsage(ctx context.Context, model string, usage evidence.Usage) {
	call.ChargeModel(ctx, model, usage)
}
