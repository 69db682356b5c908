package app

import (
	"context"

	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// listedArmRuns bounds an arm's list of runs.
const listedArmRuns = 20

// ArmDetail is an arm: its deploy sheet, its runs, and where it stands in its goal.
type ArmDetail struct {
	// Sheet is nil until the arm has run.
	Sheet *deploy.Sheet
	// Runs are the newest, and come newest first.
	Runs []report.RunSummary
	// Goal and GoalReport are nil if it has no goal.
	Goal       *project.Goal
	GoalReport *goal.GoalReport
	Freshness
}

// ArmDetail describes an arm for someone who browses. An arm of the project need not have run.
func (a *App) ArmDetail(ctx context.Context, name string) (ArmDetail, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return ArmDetail{}, err
	}
	arm, declared := p.Arms.Get(name)
	sheet, err := a.DeploySheet(ctx, DeploySheetRequest{Name: name, AllCaptures: true})
	if err != nil && (!declared || notice.CodeOf(err) != notice.NotFound) {
		return ArmDetail{}, err
	}
	runs, err := st.RunsOf(ctx, name)
	if err != nil {
		return ArmDetail{}, err
	}
	runs = runs[:min(len(runs), listedArmRuns)]
	detail := ArmDetail{Sheet: sheet.Sheet, Freshness: a.freshness(ctx, store.Latest(runs)...)}
	if detail.Runs, err = a.describeRuns(ctx, runs); err != nil {
		return ArmDetail{}, err
	}
	if err := addRates(ctx, st, runs, detail.Runs, BrowsingResults); err != nil {
		return ArmDetail{}, err
	}

	if len(runs) > 0 {
		arm.Goal = goal.GoalOf(p, runs[0])
	}
	detail.Goal, _ = p.Goals.Get(arm.Goal)
	if detail.Goal == nil {
		return detail, nil
	}
	goals, err := a.Goals(ctx, GoalsRequest{Goal: detail.Goal.ID, Purpose: BrowsingResults})
	if err != nil {
		return ArmDetail{}, err
	}
	detail.GoalReport, detail.Freshness = goals.Goals[0], detail.merged(goals.Freshness)
	return detail, nil
}
