package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/runner/batch"
	"github.com/assay-eval/assay/internal/store"
)

// newBatches returns the runner's access to providers' batches.
func (r *Runner) newBatches() *batch.Batches {
	return batch.New(batch.Config{
		Store: r.store, Models: r.models, Calls: r.calls, Ledger: r.ledger,
		Send: r.options.Batch, Retries: r.project.Run.Retries, Notify: r.options.Notify,
	})
}

// CancelBatches stops the providers' batches of the options' arms, and keeps what they have done.
func (r *Runner) CancelBatches(ctx context.Context) ([]batch.Outcome, error) {
	r.batches.Store(r.newBatches())
	return r.batches.Load().Cancel(ctx, r.options.Arms)
}

// useBatches has the runner's calls go by providers' batches, if they are asked for or an
// earlier command has left any. Otherwise it returns nil.
func (r *Runner) useBatches(ctx context.Context) (*batch.Batches, error) {
	open, openErr := r.store.OpenProviderBatches(ctx)
	unused, unusedErr := r.store.HasBatchedCalls(ctx)
	if err := cmp.Or(openErr, unusedErr); err != nil {
		return nil, err
	}
	var batches *batch.Batches
	if r.options.Batch || len(open) > 0 || unused {
		batches = r.newBatches()
	}
	r.batches.Store(batches)
	return batches, nil
}

// collectBatches waits for the batches of the jobs' arms, whose replies the jobs then use.
func (r *Runner) collectBatches(ctx context.Context, jobs []*Job) error {
	batches, err := r.useBatches(ctx)
	if err != nil || batches == nil {
		return err
	}
	arms := make([]string, len(jobs))
	for i, job := range jobs {
		arms[i] = job.Run.Manifest.Arm
	}
	return batches.Collect(ctx, arms)
}

// eachInRounds is [Runner.each] for work whose calls may be in a batch already, and then wait for it.
func (r *Runner) eachInRounds(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	batches, err := r.useBatches(ctx)
	if err != nil {
		return err
	}
	if batches == nil {
		return r.each(ctx, n, do)
	}
	done := make([]bool, n)
	return batches.Run(ctx, func() (putOff bool, _ error) {
		err := r.each(ctx, n, func(ctx context.Context, i int) error {
			if done[i] {
				return nil
			}
			if err := do(ctx, i); !errors.Is(err, call.ErrDeferred) {
				done[i] = true
				return err
			}
			return nil
		})
		return slices.Contains(done, false), cmp.Or(err, ctx.Err())
	})
}

// workInRounds is [Runner.work] with providers' batches, if there are to be any.
func (r *Runner) workInRounds(ctx context.Context, jobs []*Job) error {
	batches, err := r.useBatches(ctx)
	if err != nil {
		return err
	}
	if batches == nil {
		return r.work(ctx, jobs)
	}
	for _, job := range jobs {
		job.rounds = &rounds{failed: map[failedStage]bool{}}
	}
	err = batches.Run(ctx, func() (putOff bool, _ error) {
		if err := cmp.Or(r.work(ctx, jobs), r.store.Flush()); err != nil {
			return false, err
		}
		var overBudget error
		for _, job := range jobs {
			putOff, overBudget = putOff || len(job.rounds.next) > 0, cmp.Or(overBudget, job.rounds.overBudget)
			job.rounds.advance()
		}
		// What batches hold of the cap is mostly given back when they end.
		if overBudget != nil && !batches.Pending() {
			return false, overBudget
		}
		return putOff, nil
	})
	if err != nil || ctx.Err() != nil {
		return err
	}
	return batches.SayUnused(ctx)
}

// rounds is what a job remembers from one round to the next, so that nothing is tried
// again but what waited for a batch. A nil one is that of a job with a single round.
type rounds struct {
	mu sync.Mutex
	// due holds the units of this round, and is nil in the first. Next holds those put off.
	due, next  map[store.Place]bool
	failed     map[failedStage]bool
	overBudget error
}

type failedStage struct {
	store.Place
	stage string
}

func (s *rounds) advance() {
	s.due, s.next, s.overBudget = s.next, nil, nil
	if s.due == nil {
		s.due = map[store.Place]bool{}
	}
}

// isDue reports whether a unit is to be done in this round.
func (s *rounds) isDue(unit Unit) bool { return s == nil || s.due == nil || s.due[unit.Place] }

// hasFailed reports whether a stage of a unit has failed in this command.
func (s *rounds) hasFailed(unit Unit, stage string) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed[failedStage{unit.Place, stage}]
}

func (s *rounds) isPutOff(unit Unit) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.next[unit.Place]
}

// putsOff takes note of a stage's failure, and reports whether it only means waiting
// for the next round. Reaching the cap does, so that the replies that were paid for
// all become results before the work stops.
func (s *rounds) putsOff(unit Unit, stage string, failure error) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case errors.Is(failure, call.ErrBudget):
		s.overBudget = failure
	case !errors.Is(failure, call.ErrDeferred):
		s.failed[failedStage{unit.Place, stage}] = true
		return false
	}
	if s.next == nil {
		s.next = map[store.Place]bool{}
	}
	s.next[unit.Place] = true
	return true
}

// countDone adds a unit to the progress, unless part of it waits for the next round.
func (j *Job) countDone(unit Unit) {
	if !j.rounds.isPutOff(unit) {
		j.runner.done.Add(int64(len(unit.items)))
	}
}

// batchJudgment returns the context and the caller for a judge's call about a case.
func (j *Job) batchJudgment(ctx context.Context, of store.Row) (context.Context, *batch.Caller) {
	return j.runner.batches.Load().Begin(ctx, batch.Work{Arm: j.Run.Manifest.Arm, Case: of})
}

// batchExecution returns the context and the caller for an execution of a case.
func (j *Job) batchExecution(ctx context.Context, unit Unit, c evidence.Case) (context.Context, *batch.Caller) {
	batches, manifest := j.runner.batches.Load(), j.Run.Manifest
	if batches == nil {
		return ctx, nil
	}
	obstacle, timed := j.batchObstacle(c), j.timingCriterion()
	if why := cmp.Or(obstacle, timed); why != "" && j.runner.options.Batch {
		batches.SayNotBatched("Arm "+manifest.Arm, why)
	}
	if obstacle != "" {
		return ctx, nil
	}
	distinct := evidence.Hash("execution", []any{manifest.Behaviour, c.ID(), unit.Slot})
	return batches.Begin(ctx, batch.Work{Arm: manifest.Arm, Case: unit.Case, Distinct: distinct, Direct: timed != ""})
}

// batchObstacle says why an execution is more than one call of a model, or is empty if it is not.
func (j *Job) batchObstacle(c evidence.Case) string {
	p, name := j.runner.project, j.Run.Manifest.Arm
	arm, _ := p.Arms.Get(name)
	switch {
	case j.target.Sheet.Adapter != "model":
		return "only an arm that is a model can be batched"
	case len(arm.Tools) > 0:
		return "a model with tools takes several turns"
	case p.EnvironmentOf(name) != nil:
		return "its environment cannot wait for a batch"
	case c.Participant != nil:
		return "a case with a participant takes several turns"
	}
	return ""
}

// timingCriterion says which criterion needs the latency that a batch cannot measure, or is empty.
func (j *Job) timingCriterion() string {
	i := slices.IndexFunc(j.graders, func(g grader) bool {
		return g.judge != nil && (g.judge.Needs().Reads|g.judge.Needs().Requires)&evidence.FieldLatency != 0
	})
	if i < 0 {
		return ""
	}
	return "criterion " + j.graders[i].name + " needs its latency, which a batch cannot measure"
}

// asDirect returns an execution whose reply came from a batch as it is stored. Its cost is
// the standard one, so that an arm does not look cheaper for how it was evaluated.
func asDirect(made evidence.Execution) evidence.Execution {
	made.Latency = evidence.NoLatency
	made.Usage.Cost += made.Usage.Saved.Batch
	return made
}
