package goal

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Deployed returns what a run's deploy sheet says besides its manifest: as its
// baseline kept it, or else as it is now. The baseline may be nil.
func (ev *Evaluator) Deployed(ctx context.Context, run store.Run, promoted *baseline.Baseline) (baseline.Deployed, error) {
	if promoted != nil && promoted.Deployed != nil {
		return *promoted.Deployed, nil
	}
	return ev.describeDeployed(ctx, run, promoted, GoalOf(ev.project, run))
}

// describeDeployed gathers what a run's manifest does not say. Saved is the run's
// baseline, if it has one from a release that did not keep this.
func (ev *Evaluator) describeDeployed(ctx context.Context, run store.Run, saved *baseline.Baseline, goal string) (baseline.Deployed, error) {
	deployed, err := deploy.Describe(ctx, ev.project, ev.store, run)
	if err != nil {
		return deployed, err
	}
	deployed.Reference, err = ev.referenceOf(ctx, run.Manifest, saved, goal)
	return deployed, err
}

// referenceOf names what a run was scored against, on the measure of a goal if it has one.
func (ev *Evaluator) referenceOf(ctx context.Context, m evidence.Manifest, saved *baseline.Baseline, goal string) (string, error) {
	if len(m.Criteria)+len(m.Metrics) == 0 {
		return "", nil
	}
	measured := evidence.All
	if len(m.Criteria) == 1 {
		measured = m.Criteria[0].Criterion.Name
	}
	if goal, ok := ev.project.Goals.Get(goal); ok {
		measured = goal.Success.Measure
	}
	if saved == nil {
		scoring, err := ev.scoringOf(ctx, m, measured)
		return scoring.Name, err
	}
	snapshot, err := saved.Load()
	if err != nil {
		return "", err
	}
	answered := slices.ContainsFunc(snapshot.Rows, func(row results.Row) bool { return row.Answers != 0 })
	return ev.scoring(m, measured, answered).Name, nil
}
