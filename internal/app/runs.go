package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// RunsRequest chooses some of the stored runs.
type RunsRequest struct {
	// Names are arms, which stand for all their runs, runs' IDs or baselines. None means every run.
	Names []string
	// Offset runs are skipped, and at most Limit listed. A zero Limit lists all.
	Offset, Limit int
	// WithoutRates spares reading the runs' results.
	WithoutRates bool
}

// RunList describes stored runs, newest first.
type RunList struct {
	Runs []report.RunSummary `json:"runs"`
	// Total counts the runs that were chosen, whatever the offset and the limit.
	Total int `json:"-"`
	Freshness
}

// Runs lists stored runs, each with its rates and with how it differs from the one before.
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
	if list.Runs, err = a.describeRuns(ctx, runs); err != nil {
		return RunList{}, err
	}
	if !request.WithoutRates {
		if err := addRates(store.WithFirstReadsOnly(ctx), st, runs, list.Runs, string(notice.Runs)); err != nil {
			return RunList{}, err
		}
	}
	list.OutOfDate = a.freshness(ctx, runs...).OutOfDate // each row says if it is unfinished
	return list, nil
}

// addRates gives the summaries of some runs their rates.
func addRates(ctx context.Context, st *results.Store, runs []Run, summaries []report.RunSummary, purpose string) (err error) {
	calibrations := sampling.NewCalibrations(st)
	for i, run := range runs {
		if summaries[i].Criteria, err = report.Rates(ctx, st, run, calibrations, purpose); err != nil {
			return err
		}
	}
	return nil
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

// describeRuns summarises some runs, with their places in their arms' histories, and the progress
// of those that are open or that workers are to finish.
func (a *App) describeRuns(ctx context.Context, runs []Run) ([]report.RunSummary, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	summaries, err := report.DescribeRuns(ctx, st, runs)
	if err != nil {
		return nil, err
	}
	if err := addHistory(ctx, st.Store, runs, summaries); err != nil {
		return nil, err
	}
	open, err := a.Progress(ctx, slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return run.State != store.RunOpen }))
	if err != nil {
		return nil, err
	}
	for _, each := range open {
		described := &summaries[slices.IndexFunc(runs, func(run Run) bool { return run.Row == each.Run.Row })]
		described.Progress = &each.Progress
		if each.Activity == report.WithWorkers {
			described.State = report.Queued
		}
	}
	return summaries, nil
}
