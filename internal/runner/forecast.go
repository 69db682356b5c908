package runner

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/store"
)

// Forecast is what an evaluation would do and cost.
type Forecast struct {
	Runs []RunForecast `json:"runs"`
	// Calls and CostUSD are the totals. The cost leaves out unmetered calls.
	Calls          int64   `json:"calls"`
	UnmeteredCalls int64   `json:"unmetered_calls"`
	CostUSD        float64 `json:"cost_usd"`
	// CapUSD is the spending cap, or 0 if there is none.
	CapUSD float64 `json:"max_cost_usd"`
	// Cheaper is set if the same results can be had for less, and Cheapest if another
	// way was priced and would save nothing.
	Cheapest bool        `json:"cheapest,omitzero"`
	Cheaper  *CheaperWay `json:"cheaper,omitzero"`
	// SameCallsUSD is the cost if the arms with reuse_calls make the calls that they made
	// before. It is nil unless that is less than CostUSD.
	SameCallsUSD *float64 `json:"same_calls_cost_usd,omitzero"`
	// BatchedCalls counts the arms' calls that earlier commands have put in providers' batches.
	// Those that are still wanted are among Calls, but will not be paid for again.
	BatchedCalls int64 `json:"batched_calls,omitzero"`
}

// CheaperWay is another way to do the same work, which changes no judge and no result.
type CheaperWay struct {
	// Batch says whether it uses providers' batches.
	Batch   bool    `json:"batch"`
	CostUSD float64 `json:"cost_usd"`
}

// RunForecast is the work left on one arm and evaluation.
type RunForecast struct {
	Arm        string `json:"arm"`
	Evaluation string `json:"evaluation"`
	// Executions counts the times that the application would be run.
	Executions int            `json:"executions"`
	Target     evidence.Usage `json:"target"`
	// Participants are the models and functions that play the user.
	Participants evidence.Usage `json:"participants"`
	Judges       evidence.Usage `json:"judges"`
	// Criteria divides Judges among the criteria and metrics that make calls.
	Criteria []CriterionForecast `json:"criteria,omitempty"`
	// FromEarlierRuns is true if earlier runs showed what each kind of call uses.
	FromEarlierRuns bool `json:"from_earlier_runs"`
}

// CriterionForecast is the work left on one criterion or metric.
type CriterionForecast struct {
	Name  string         `json:"name"`
	Usage evidence.Usage `json:"usage"`
}

func (f RunForecast) usage() evidence.Usage { return f.Target.Plus(f.Participants).Plus(f.Judges) }

// Forecast plans the work without making a run or a call. Tokens are estimated
// from the length of the text and corrected by earlier runs, and outputs that turn
// out equal are judged once, so the figures are approximate.
func (r *Runner) Forecast(ctx context.Context) (Forecast, error) {
	jobs, err := r.prepare(ctx)
	if err == nil {
		err = r.plan(ctx, jobs)
	}
	if err != nil {
		return Forecast{}, err
	}
	past, err := r.pastRuns(ctx)
	if err != nil {
		return Forecast{}, err
	}
	// The work is priced as it was asked for, and then with the other choice about batches.
	asked, other, same := make([]RunForecast, len(jobs)), make([]RunForecast, len(jobs)), make([]RunForecast, len(jobs))
	for i, job := range jobs {
		precedents, err := job.findPrecedents(ctx, past)
		if err == nil {
			asked[i], err = job.forecast(ctx, precedents, assumptions{batch: r.options.Batch})
		}
		if err == nil && asked[i].usage().Cost > 0 {
			other[i], err = job.forecast(ctx, precedents, assumptions{batch: !r.options.Batch})
		}
		same[i] = asked[i]
		if err == nil && job.target != nil && job.target.ReusesCalls() && job.Run.Manifest.AskingAgain.Generation == 0 {
			same[i], err = job.forecast(ctx, precedents, assumptions{batch: r.options.Batch, sameCalls: true})
		}
		if err != nil {
			return Forecast{}, err
		}
	}
	forecast, otherwise := r.Total(asked), r.Total(other)
	const worthSaying = 0.95
	if otherwise.CostUSD < worthSaying*forecast.CostUSD {
		forecast.Cheaper = &CheaperWay{Batch: !r.options.Batch, CostUSD: otherwise.CostUSD}
	}
	forecast.Cheapest = forecast.Cheaper == nil && otherwise.CostUSD != forecast.CostUSD
	if cost := r.Total(same).CostUSD; cost < worthSaying*forecast.CostUSD {
		forecast.SameCallsUSD = &cost
	}
	forecast.BatchedCalls, err = r.countBatched(ctx, jobs)
	return forecast, err
}

func (r *Runner) countBatched(ctx context.Context, jobs []*Job) (total int64, _ error) {
	arms := map[string]bool{}
	for _, job := range jobs {
		arms[job.Run.Manifest.Arm] = true
	}
	for arm := range arms {
		calls, err := r.store.CountBatchedCalls(ctx, arm)
		if err != nil {
			return 0, err
		}
		total += calls
	}
	return total, nil
}

// Total adds up the forecasts of some runs.
func (r *Runner) Total(runs []RunForecast) Forecast {
	var total evidence.Usage
	for _, run := range runs {
		total = total.Plus(run.usage())
	}
	return Forecast{Runs: runs, Calls: total.Calls, UnmeteredCalls: total.Unmetered, CostUSD: total.Cost.USD(), CapUSD: r.ledger.Limit().USD()}
}

// ForecastOpinions estimates what [Runner.Opinions] would pay for.
func (r *Runner) ForecastOpinions(ctx context.Context, of store.Run, adapter *judge.Adapter, criterion evidence.Criterion, subjects []Subject) (RunForecast, error) {
	job := &Job{runner: r, Run: of}
	run := RunForecast{Arm: of.Manifest.Arm, Evaluation: of.Manifest.Evaluation}
	ctx = judge.WithCache(ctx, &verdictCache{job: job})
	for _, subject := range subjects {
		view, err := job.viewOf(ctx, subject)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return run, err
		}
		run.Judges = run.Judges.Plus(adapter.Forecast(ctx, criterion, view))
	}
	return run, nil
}

// ForecastReplay estimates what [Runner.Replay] would pay for.
func (r *Runner) ForecastReplay(ctx context.Context, of store.Run, arm string) (RunForecast, error) {
	run := RunForecast{Arm: arm, Evaluation: of.Manifest.Evaluation}
	job, subjects, err := r.replayJob(ctx, of, arm)
	if err != nil {
		return run, err
	}
	for _, subject := range subjects {
		view, err := r.store.View(ctx, subject.Execution, subject.Item)
		if err != nil {
			return run, err
		}
		c := evidence.Case{Input: view.Input, History: view.History, Contexts: view.Contexts, Participant: &evidence.Participant{}}
		for _, step := range view.Steps {
			if step.Kind == evidence.StepUser {
				c.Participant.Turns = append(c.Participant.Turns, step.Text)
			}
		}
		c.Participant.MaxTurns = max(len(c.Participant.Turns), 1)
		if len(c.Participant.Turns) > 0 && !c.Input.IsZero() {
			c.Participant.Turns = c.Participant.Turns[1:]
		}
		application, _ := job.executor.Forecast(c)
		run.Executions, run.Target = run.Executions+1, run.Target.Plus(application)
	}
	return run, nil
}
