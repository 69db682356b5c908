package runner

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

var (
	applicationStage = store.Stage{Kind: store.StageApplication}
	participantStage = store.Stage{Kind: store.StageParticipant}
)

// stage returns the part of a run's work that a grader does.
func (g grader) stage() store.Stage {
	if g.metric != nil {
		return store.Stage{Kind: store.StageMetric, Name: g.name, Grading: g.grading}
	}
	return store.Stage{Kind: store.StageCriterion, Name: g.name, Grading: g.grading}
}

// metered returns some usage with what a meter saw of its input.
func metered(usage evidence.Usage, meter *call.Meter) store.Spending {
	estimated, counted := meter.Input()
	return store.Spending{Usage: usage, EstimatedInput: estimated, CountedInput: counted}
}

// spendBehind counts calls that were paid for although they gave no result.
func (j *Job) spendBehind(stage store.Stage, usage evidence.Usage) {
	if usage != (evidence.Usage{}) {
		j.runner.store.WriteBehind(func(tx *store.Tx) error {
			tx.Spend(j.Run.Row, stage, store.Spending{Usage: usage})
			return nil
		})
	}
}

// withOverhead returns a context in which tries that were made in vain count towards a stage.
func (j *Job) withOverhead(ctx context.Context, stage store.Stage) context.Context {
	return call.WithOverhead(ctx, func(usage evidence.Usage) { j.spendBehind(stage, usage) })
}

// shareOf returns the i-th of n nearly equal parts of an amount.
func shareOf(amount evidence.Microunits, i, n int) evidence.Microunits {
	return amount*evidence.Microunits(i+1)/evidence.Microunits(n) - amount*evidence.Microunits(i)/evidence.Microunits(n)
}

// spendOnVerdicts counts a judge's call. Criteria that are asked together share its
// money, and its calls and tokens go to the one that it was made for.
func (c *verdictCache) spendOnVerdicts(tx *store.Tx, spent store.Spending, lookup judge.Lookup, open []vacancy) {
	for i, v := range open {
		stage, part := c.stage, spent
		if i > 0 {
			stage, part = c.stageAsking(lookup.Questions[v.index]), store.Spending{}
		}
		share := func(amount evidence.Microunits) evidence.Microunits { return shareOf(amount, i, len(open)) }
		part.Saved = evidence.Savings{Cache: share(spent.Saved.Cache), Batch: share(spent.Saved.Batch), Tier: share(spent.Saved.Tier)}
		part.Cost = share(spent.Cost+spent.Saved.Batch) - part.Saved.Batch
		tx.Spend(c.job.Run.Row, stage, part)
	}
}

// stageAsking returns the stage of the run's criterion with a question, or else the cache's own.
func (c *verdictCache) stageAsking(asked evidence.Criterion) store.Stage {
	if c.job.instrument != nil {
		for _, g := range c.job.graders {
			if g.criterion.Question == asked.Question && g.criterion.Guidance == asked.Guidance && g.judge != nil && !g.judge.Exact {
				return g.stage()
			}
		}
	}
	return c.stage
}
