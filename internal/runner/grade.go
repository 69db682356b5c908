package runner

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

// place is where a result is stored.
type place struct {
	store.Cell
	// grading is the row of the column of results, and of that of the case.
	grading, of store.Row
}

// grade makes one result, and queues it for the store. It need not wait for the
// commit: whatever a judge was paid for is already durable in the verdict cache.
func (j *Job) grade(ctx context.Context, g grader, at place, view evidence.View, status evidence.ExecutionStatus) (err error) {
	defer subprocess.RecoverWithStack(&err)
	ctx = j.withOverhead(ctx, g.stage())
	if g.metric != nil {
		return j.gradeMetric(ctx, g, at, view)
	}
	return j.gradeCriterion(ctx, g, at, view, status)
}

func (j *Job) gradeCriterion(ctx context.Context, g grader, at place, view evidence.View, status evidence.ExecutionStatus) error {
	cache := &verdictCache{job: j, of: at.of, stage: g.stage()} // it also meters the judge
	verdict, err := g.verdict(judge.WithCache(ctx, cache), view, status)
	if err != nil {
		return err
	}
	result := store.Result{
		Grading: at.grading, Execution: at.Execution, Item: at.Item,
		Outcome: verdict.Outcome, Probability: verdict.Probability,
		Verdict: cache.rowOf(verdict), Effort: cache.effort, Redone: cache.redone,
	}
	asked := g.judge != nil && !g.judge.Exact && verdict.Outcome != evidence.NotApplicable && !status.Failed()
	made := asked && (cache.paid > 0 || cache.taken == 0)
	j.runner.store.WriteBehind(func(tx *store.Tx) (err error) {
		result := result // a write may be run again
		if result.Verdict == 0 && verdict.Reason != "" {
			if result.Verdict, err = tx.PutVerdict(evidence.ID{}, at.of, verdict, store.Effort{}); err != nil {
				return err
			}
		}
		if made {
			tx.Spend(j.Run.Row, g.stage(), store.Spending{Results: 1})
		}
		_, err = tx.PutResult(result)
		return err
	})
	return nil
}

func (j *Job) gradeMetric(ctx context.Context, g grader, at place, view evidence.View) error {
	ctx, meter := call.WithMeter(ctx)
	measurement, err := g.measure(ctx, view)
	if usage := meter.Usage(); usage.Calls > 0 {
		j.runner.store.WriteBehind(func(tx *store.Tx) error {
			tx.Spend(j.Run.Row, g.stage(), store.Spending{Usage: usage, Results: 1})
			return nil
		})
		err = j.runner.watchWaste(g.grading, usage, err)
	}
	if err != nil {
		return err
	}
	j.runner.store.WriteBehind(func(tx *store.Tx) error { return tx.PutMeasurement(at.grading, at.Cell, at.of, measurement) })
	return nil
}

// verdict asks a criterion's judge.
func (g grader) verdict(ctx context.Context, view evidence.View, status evidence.ExecutionStatus) (evidence.Verdict, error) {
	if g.name == evidence.Expectations && len(view.Expect) == 0 {
		return evidence.Verdict{Outcome: evidence.NotApplicable}, nil
	}
	return judge.Rule(ctx, g.when, g.judge, g.criterion, view, status)
}

// measure asks a metric. A trace that an outage cut short has no value.
func (g grader) measure(ctx context.Context, view evidence.View) (store.Measurement, error) {
	if view.Facts.Has(evidence.FactOutage) {
		return store.Measurement{}, nil
	}
	value, ok, err := g.metric.Measure(ctx, view)
	if changed := g.metric.Code.Check(); changed != nil {
		return store.Measurement{}, changed
	}
	if !ok {
		return store.Measurement{Reason: g.metric.WhyUnseen(view)}, err
	}
	return store.Measurement{Value: &value}, err
}
