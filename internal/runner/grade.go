package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/call"
	"github.com/assay-eval/assay/internal/child"
	"github.com/assay-eval/assay/internal/judge"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/tmpl"
)

// grade completes a result and queues it for the store. It need not wait for the
// commit: whatever was paid for is already durable in the verdict cache.
func (j *Job) grade(ctx context.Context, g grader, of store.Row, view evidence.View, status evidence.ExecutionStatus, result store.Result) (err error) {
	defer child.RecoverWithStack(&err)
	cache := &verdictCache{job: j, of: of, grading: g.grading}
	var meter *call.Meter
	if g.metric != nil { // a judge is metered by the cache
		ctx, meter = call.WithMeter(ctx)
	}
	verdict, err := g.answer(judge.WithCache(ctx, cache), view, status)
	if meter != nil && meter.Usage().Calls > 0 {
		j.spendBehind(meter.Usage())
		err = j.runner.watchWaste(g.grading, meter.Usage(), err)
	}
	if err != nil {
		return err
	}
	result.Outcome, result.Score, result.Effort = verdict.Outcome, verdict.Probability, cache.effort
	result.Verdict, result.Redone = cache.rowOf(verdict), cache.redone
	j.runner.store.WriteBehind(func(tx *store.Tx) (err error) {
		result := result
		if result.Verdict == 0 && verdict.Reason != "" {
			if result.Verdict, err = tx.PutVerdict(evidence.ID{}, of, verdict, store.Effort{}); err != nil {
				return err
			}
		}
		_, err = tx.PutResult(result)
		return err
	})
	return nil
}

// answer returns a criterion's verdict, or a metric's value in the place of a probability.
func (g grader) answer(ctx context.Context, view evidence.View, status evidence.ExecutionStatus) (evidence.Verdict, error) {
	if g.metric != nil {
		return g.measure(ctx, view)
	}
	applies, err := g.applies(view)
	switch {
	case err != nil:
		return evidence.Verdict{}, err
	case !applies:
		return evidence.Verdict{Outcome: evidence.NotApplicable}, nil
	case status.Failed():
		return failedVerdict(view.Steps, status), nil
	case g.judge == nil:
		return evidence.Verdict{Outcome: evidence.Unknown}, nil
	default:
		return g.judge.Judge(ctx, g.criterion, view)
	}
}

func (g grader) applies(view evidence.View) (bool, error) {
	if g.name == evidence.Expectations {
		return len(view.Expect) > 0, nil
	}
	if g.when == nil {
		return true, nil
	}
	applies, err := g.when.Bool(tmpl.ViewVars(view, tmpl.Parts(g.whenNeeds)))
	if err != nil {
		return false, fmt.Errorf("when: %w", err)
	}
	return applies, nil
}

func (g grader) measure(ctx context.Context, view evidence.View) (evidence.Verdict, error) {
	value, ok, err := g.metric.Measure(ctx, view)
	if changed := g.metric.Code.Check(); changed != nil {
		return evidence.Verdict{}, changed
	}
	if !ok {
		return evidence.Verdict{Outcome: evidence.NotApplicable}, err
	}
	return evidence.Verdict{Outcome: evidence.Pass, Probability: &value}, err
}

// failedVerdict fails an application that failed, without asking a judge.
// Otherwise silence would pass every check on what must not be said.
func failedVerdict(steps []evidence.Step, status evidence.ExecutionStatus) evidence.Verdict {
	verdict := evidence.Verdict{Outcome: evidence.Fail, Reason: "the application " + strings.ReplaceAll(string(status), "_", " ")}
	for i, step := range steps {
		if step.Kind == evidence.StepError {
			verdict.Step = i + 1
		}
	}
	return verdict
}
