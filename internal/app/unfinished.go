package app

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner/batch"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/store"
)

// UnfinishedRun is a run that is not complete, with how far it has come.
type UnfinishedRun struct {
	Run Run
	report.Progress
}

// isUnfinished is false for a run that is only in a baseline's file, which has no state.
func isUnfinished(run Run) bool { return run.Row != 0 && run.State != store.RunComplete }

// Progress says of each run that is not complete how far it has come, and whether it is going on.
func (a *App) Progress(ctx context.Context, runs []Run) ([]UnfinishedRun, error) {
	var found []UnfinishedRun
	for _, run := range runs {
		if isUnfinished(run) {
			found = append(found, UnfinishedRun{Run: run})
		}
	}
	if found == nil {
		return nil, nil
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	// Finding a run's lock held takes a moment, so several are looked at together.
	const atOnce = 8
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range found {
		group.Go(func() (err error) {
			found[i].Progress, err = progressOfRun(ctx, st, found[i].Run)
			return err
		})
	}
	return found, group.Wait()
}

func progressOfRun(ctx context.Context, st *results.Store, run Run) (report.Progress, error) {
	progress, err := report.ProgressOf(ctx, st, run)
	if err != nil {
		return progress, err
	}
	progress.Activity, err = activityOf(ctx, st.Store, run)
	return progress, err
}

func activityOf(ctx context.Context, st *store.Store, run Run) (report.Activity, error) {
	queued, err := distributed.Queued(ctx, st)
	if err != nil || slices.Contains(queued, run.Name) {
		return report.WithWorkers, err
	}
	if run.State == store.RunIncomplete {
		return report.EndedWithErrors, nil
	}
	live, err := st.IsLive(ctx, run)
	if err != nil || live {
		return report.Running, err
	}
	batches, err := batch.Unfinished(ctx, st, []string{run.Manifest.Arm})
	if err != nil || len(batches) > 0 {
		return report.InBatch, err
	}
	return report.Interrupted, nil
}
