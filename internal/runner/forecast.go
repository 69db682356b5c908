package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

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
}

// Forecast plans the work without making a run or a call. Tokens are estimated
// from the length of the text, and outputs that turn out equal are judged once,
// so the figures are approximate.
func (r *Runner) Forecast(ctx context.Context) (Forecast, error) {
	jobs, err := r.prepare(ctx)
	if err == nil {
		err = r.plan(ctx, jobs)
	}
	if err != nil {
		return Forecast{}, err
	}
	var runs []RunForecast
	for _, job := range jobs {
		run := RunForecast{Arm: job.Run.Manifest.Arm, Evaluation: job.Run.Manifest.Evaluation}
		for _, source := range append(job.sources(), job.asideSources()...) {
			for unit, err := range job.unitsIn(ctx, source) {
				if err == nil {
					err = job.forecast(ctx, unit, &run)
				}
				if err != nil {
					return Forecast{}, err
				}
			}
		}
		runs = append(runs, run)
	}
	return r.Total(runs), nil
}

// Total adds up the forecasts of some runs.
func (r *Runner) Total(runs []RunForecast) Forecast {
	var total evidence.Usage
	for _, run := range runs {
		total = total.Plus(run.Target).Plus(run.Participants).Plus(run.Judges)
	}
	return Forecast{runs, total.Calls, total.Unmetered, total.Cost.USD(), r.ledger.Limit().USD()}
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

// unknownAnswer stands for an output that is still to come: about 150 tokens.
var unknownAnswer = strings.Repeat("word ", 120)

func (j *Job) forecast(ctx context.Context, unit Unit, run *RunForecast) error {
	items, err := unit.decode()
	if err != nil || unit.execution == 0 && j.target == nil {
		return nil //nolint:nilerr // a unit that cannot be done costs nothing
	}
	var execution evidence.Execution
	if unit.execution != 0 {
		if execution, err = j.runner.store.Execution(ctx, unit.execution); err != nil {
			return err
		}
	} else {
		run.Executions++
		application, participant := j.executor.Forecast(items[0].Case)
		run.Target, run.Participants = run.Target.Plus(application), run.Participants.Plus(participant)
		execution.Trace.Steps = slices.Repeat([]evidence.Step{
			{Kind: evidence.StepUser, Text: items[0].Case.Input.String()},
			{Kind: evidence.StepAssistant, Text: unknownAnswer},
		}, int(max(application.Calls, 1)))
	}
	ctx = judge.WithCache(ctx, &verdictCache{job: j})
	for i, item := range items {
		view := j.view(item, execution)
		ctx := j.withSiblings(ctx, unit.items[i].graded, view, execution.Trace.Execution)
		for g, grader := range j.graders {
			if unit.items[i].graded[g] || grader.judge == nil || execution.Trace.Execution.Failed() {
				continue
			}
			if applies, err := grader.when.Holds(view); applies || err != nil {
				run.Judges = run.Judges.Plus(grader.judge.Forecast(ctx, grader.criterion, view))
			}
		}
	}
	return nil
}
