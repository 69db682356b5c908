package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// ReplayRequest chooses the runs whose recorded turns are sent to an application again.
type ReplayRequest struct {
	// Names and Evaluation are as in [Selection].
	Names      []string
	Evaluation string
	// Against is the arm to drive. The default is the one that made each run.
	Against string
	Calls
}

// Replay is what came of driving an application through one run's recorded turns.
type Replay = runner.Replay

// Replays has a replay for each run.
type Replays struct {
	Replays []Replay `json:"replays"`
	Freshness
}

// Check returns an error if a trace could not be replayed, or a run had none.
func (r Replays) Check() error {
	for _, replay := range r.Replays {
		if replay.Errors > 0 || replay.Traces == 0 {
			return notice.Errorf(notice.Incomplete, "the replay of run %s is incomplete", replay.Run)
		}
	}
	return nil
}

// FirstDiffering returns the first replay in which a step differed, or nil.
func (r Replays) FirstDiffering() *Replay {
	if i := slices.IndexFunc(r.Replays, func(replay Replay) bool { return replay.Differing > 0 }); i >= 0 {
		return &r.Replays[i]
	}
	return nil
}

// Replay drives an arm through the user's turns of every trace of some runs, and
// compares the steps. It calls no participant and no judge.
func (a *App) Replay(ctx context.Context, request ReplayRequest) (Replays, error) {
	runs, err := a.runsToReplay(ctx, request)
	if err != nil {
		return Replays{}, err
	}
	if len(runs) == 0 {
		return Replays{}, notice.Errorf(notice.InvalidRequest, "every run is recorded, so there is nothing to call").
			Advise("name one, and the arm to drive with %s", notice.Against)
	}
	var result Replays
	err = a.withCalls(ctx, request.Calls, runner.Options{}, func(ctx context.Context, r *runner.Runner) error {
		for _, run := range runs {
			replay, err := r.Replay(ctx, run, request.armFor(run))
			if err != nil {
				return fmt.Errorf("replaying run %s: %w", run.Name, err)
			}
			result.Replays = append(result.Replays, replay)
		}
		return nil
	})
	if err != nil {
		return Replays{}, err
	}
	result.Freshness = a.freshness(ctx, runs...)
	return result, nil
}

// ForecastReplay counts the calls that [App.Replay] would make, and makes none.
func (a *App) ForecastReplay(ctx context.Context, request ReplayRequest) (DryRun, error) {
	runs, err := a.runsToReplay(ctx, request)
	if err != nil {
		return DryRun{}, err
	}
	forecast, err := a.forecastEach(ctx, request.Calls, runs, func(r *runner.Runner, run Run) (runner.RunForecast, error) {
		return r.ForecastReplay(ctx, run, request.armFor(run))
	})
	return DryRun{Forecast: forecast, Freshness: a.freshness(ctx, runs...)}, err
}

// runsToReplay leaves recorded runs out of several, unless there is an arm to drive in their place.
func (a *App) runsToReplay(ctx context.Context, request ReplayRequest) ([]Run, error) {
	runs, err := a.selectRuns(ctx, Selection{Names: request.Names, Evaluation: request.Evaluation})
	if request.Against == "" && len(runs) > 1 {
		runs = slices.DeleteFunc(runs, func(run Run) bool { return run.Manifest.Recorded })
	}
	return runs, err
}

func (r ReplayRequest) armFor(run Run) string { return cmp.Or(r.Against, run.Manifest.Arm) }
