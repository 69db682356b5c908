package runner

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

// grade completes a result and queues it for the store. It need not wait for the
// commit: whatever was paid for is already durable in the verdict cache.
func (j *Job) grade(ctx context.Context, g grader, of store.Row, view evidence.View, status evidence.ExecutionStatus, result store.Result) (err error) {
	defer subprocess.RecoverWithStack(&err)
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
	if g.metric != nil && view.Facts.Has(evidence.FactOutage) {
		return evidence.Verdict{Outcome: evidence.NotApplicable}, nil
	}
	if g.metric != nil {
		return g.measure(ctx, view)
	}
	if g.name == evidence.Expectations && len(view.Expect) == 0 {
		return evidence.Verdict{Outcome: evidence.NotApplicable}, nil
	}
	return judge.Rule(ctx, g.when, g.judge, g.criterion, view, status)
}

func (g grader) measure(ctx context.Context, view evidence.View) (evidence.Verdict, error) {
	value, ok, err := g.metric.Measure(ctx, view)
	if changed := g.metric.Code.Check(); changed != nil {
		return evidence.Verdict{}, changed
	}
	if !ok {
		return evidence.Verdict{Outcome: evidence.NotApplicable, Reason: g.metric.WhyUnseen(view)}, err
	}
	return evidence.Verdict{Outcome: evidence.Pass, Probability: &value}, err
}
