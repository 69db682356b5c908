package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/store"
)

// unknownAnswer stands for an output that is still to come, if no run has one: about 150 tokens.
var unknownAnswer = strings.Repeat("word ", 120)

// expectation adds up what one stage of a job will use.
type expectation struct {
	precedent
	// foreseen is estimated from the text of requests. Unforeseen counts the results
	// whose calls cannot be known beforehand, and are taken to be like the precedent's.
	foreseen   evidence.Usage
	unforeseen int64
}

func (e *expectation) usage() evidence.Usage { return e.foreseen.Plus(e.times(e.unforeseen)) }

// add counts one result. It goes by the precedent, if there is one, unless the estimate is sure of its calls.
func (e *expectation) add(estimate evidence.Usage, sure bool) {
	if sure || e.total.Results == 0 {
		e.foreseen = e.foreseen.Plus(estimate)
	} else {
		e.unforeseen++
	}
}

// assumptions are what a forecast takes to hold.
type assumptions struct {
	batch bool
	// sameCalls is true if a function will make the model calls that it has recordings of, and answer as it did then.
	sameCalls bool
}

// forecaster estimates what one job has left to do.
type forecaster struct {
	*Job
	assumptions
	standIns []evidence.Execution

	executions               int
	application, participant expectation
	stages                   []expectation
}

func (j *Job) forecast(ctx context.Context, p precedents, assumed assumptions) (RunForecast, error) {
	f := &forecaster{Job: j, assumptions: assumed, standIns: p.standIns}
	f.application.precedent, f.participant.precedent = p.application, p.participant
	for _, precedent := range p.graders {
		precedent.outlook.Batch = assumed.batch
		f.stages = append(f.stages, expectation{precedent: precedent})
	}
	for _, source := range append(j.sources(), j.asideSources()...) {
		for unit, err := range j.unitsIn(ctx, source) {
			if err == nil {
				err = f.addUnit(ctx, unit)
			}
			if err != nil {
				return RunForecast{}, err
			}
		}
	}
	return f.result(), nil
}

func (f *forecaster) result() RunForecast {
	run := RunForecast{
		Arm: f.Run.Manifest.Arm, Evaluation: f.Run.Manifest.Evaluation, Executions: f.executions,
		Target: f.application.usage(), Participants: f.participant.usage(),
	}
	run.FromEarlierRuns = run.Target.Calls == 0 || f.application.exists()
	for i, stage := range f.stages {
		usage := stage.usage()
		if usage.Calls > 0 {
			run.Judges = run.Judges.Plus(usage)
			run.Criteria = append(run.Criteria, CriterionForecast{f.graders[i].name, usage})
			run.FromEarlierRuns = run.FromEarlierRuns && stage.exists()
		}
	}
	return run
}

func (f *forecaster) addUnit(ctx context.Context, unit Unit) error {
	items, err := unit.decode()
	if err != nil || unit.execution == 0 && f.target == nil {
		return nil //nolint:nilerr // a unit that cannot be done costs nothing
	}
	execution, err := f.executionOf(ctx, unit, items[0].Case)
	if err != nil {
		return err
	}
	ctx = judge.WithCache(ctx, &verdictCache{job: f.Job})
	for i, item := range items {
		view := f.view(item, execution)
		judging := f.withSiblings(ctx, unit.items[i].graded, view, execution.Trace.Execution)
		for g, graded := range unit.items[i].graded {
			if !graded && !execution.Trace.Execution.Failed() {
				f.addResult(judging, f.graders[g], &f.stages[g], view)
			}
		}
	}
	return nil
}

// executionOf returns a unit's execution, or one that stands for it.
func (f *forecaster) executionOf(ctx context.Context, unit Unit, c evidence.Case) (evidence.Execution, error) {
	s := f.runner.store
	if unit.execution != 0 {
		return s.Execution(ctx, unit.execution)
	}
	if !f.sameCalls {
		return f.addExecution(c), nil
	}
	earlier, err := s.RecordedExecution(ctx, f.Run.Manifest.Arm, unit.Place)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return f.addExecution(c), nil
	case err != nil:
		return evidence.Execution{}, err
	}
	return s.Execution(ctx, earlier)
}

// addExecution counts an execution that is still to come, and returns one to stand for it.
func (f *forecaster) addExecution(c evidence.Case) evidence.Execution {
	f.executions++
	application, participant := f.executor.Forecast(c)
	sheet, before := f.Run.Manifest.Target, f.application.total
	// A model with tools makes more calls than can be seen from its prompt.
	single := sheet.ModelRecord != "" && application.Calls == 1 && before.Calls <= before.Results
	if m, err := f.runner.models.Get(sheet.ModelRecord); err == nil && application.Calls == 1 {
		outlook := f.application.outlook
		outlook.Batch = f.batch && f.batchObstacle(c) == "" && f.timingCriterion() == ""
		application = m.ForecastTokens(outlook, sheet.Settings, application.InputTokens)
	}
	f.application.add(application, single)
	f.participant.add(participant, participant.Calls == 0 || f.participant.total.Calls == 0)
	return f.standIn(c, application.Calls)
}

func (f *forecaster) standIn(c evidence.Case, turns int64) (execution evidence.Execution) {
	asked := evidence.Step{Kind: evidence.StepUser, Text: c.Input.String()}
	if len(f.standIns) == 0 {
		execution.Trace.Steps = slices.Repeat([]evidence.Step{asked, {Kind: evidence.StepAssistant, Text: unknownAnswer}}, int(max(turns, 1)))
		return execution
	}
	execution = f.standIns[f.executions%len(f.standIns)]
	steps := slices.Clone(execution.Trace.Steps)
	if i := slices.IndexFunc(steps, func(step evidence.Step) bool { return step.Kind == evidence.StepUser }); i >= 0 {
		steps[i] = asked
	}
	for i, step := range steps {
		if step.Kind == evidence.StepAssistant {
			steps[i].Text += "." // a new answer is not known to equal one that has been judged
		}
	}
	execution.Trace.Steps = steps
	return execution
}

func (f *forecaster) addResult(ctx context.Context, g grader, stage *expectation, view evidence.View) {
	if g.metric != nil {
		stage.add(evidence.Usage{}, false)
	}
	if g.judge == nil {
		return
	}
	if applies, err := g.when.Holds(view); !applies && err == nil {
		return
	}
	estimate := g.judge.Forecast(model.WithOutlook(ctx, stage.outlook), g.criterion, view)
	// What a model's calls cost in a batch is not what they cost outside one.
	alike := (stage.total.Saved.Batch > 0) == f.batch || estimate.Unmetered > 0 || stage.total.Calls == 0
	stage.add(estimate, estimate.Calls == 0 || g.judge.MakesOneCall() || !alike)
}
