package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/store"
)

// RunsRequest chooses some of the stored runs.
type RunsRequest struct {
	// Names are arms, which stand for all their runs, runs' IDs or baselines. None means every run.
	Names []string
	// Offset runs are skipped, and at most Limit listed. A zero Limit lists all.
	Offset, Limit int
}

// RunList describes stored runs, newest first.
type RunList struct {
	Runs []report.RunSummary `json:"runs"`
	// Total counts the runs that were chosen, whatever the offset and the limit.
	Total int `json:"-"`
	Freshness
}

// Runs lists stored runs, and reads none of their results.
func (a *App) Runs(ctx context.Context, request RunsRequest) (RunList, error) {
	if err := checkPage(request.Offset, request.Limit); err != nil {
		return RunList{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return RunList{}, err
	}
	runs, err := a.allRunsNamed(ctx, st.Store, request.Names)
	if err != nil {
		return RunList{}, err
	}
	list := RunList{Total: len(runs)}
	runs = runs[min(request.Offset, len(runs)):]
	if request.Limit > 0 {
		runs = runs[:min(request.Limit, len(runs))]
	}
	if list.Runs, err = describeRuns(ctx, st, runs); err != nil {
		return RunList{}, err
	}
	list.Freshness = a.freshness(ctx, runs...)
	return list, nil
}

// allRunsNamed returns the runs that the names stand for, with the earlier runs of
// each arm among them, newest first.
func (a *App) allRunsNamed(ctx context.Context, st *store.Store, names []string) ([]Run, error) {
	runs, err := st.Runs(ctx)
	if err != nil || len(names) == 0 {
		return runs, err
	}
	named, err := a.selectRuns(ctx, Selection{Names: names})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(runs, func(run Run) bool {
		return !hasRun(named, run) && !slices.Contains(names, run.Manifest.Arm)
	}), nil
}

// describeRuns summarises some runs, and marks those that workers are to finish.
func describeRuns(ctx context.Context, st *results.Store, runs []Run) ([]report.RunSummary, error) {
	summaries, err := report.DescribeRuns(ctx, st, runs)
	if err != nil {
		return nil, err
	}
	queued, err := distributed.Queued(ctx, st.Store)
	if err != nil {
		return nil, err
	}
	for i, run := range summaries {
		if !run.Complete && slices.Contains(queued, run.ID) {
			summaries[i].State = report.Queued
		}
	}
	return summaries, nil
}
