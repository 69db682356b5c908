package app

import (
	"cmp"
	"context"

	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// GoalsRequest asks where the goals stand.
type GoalsRequest struct {
	// Goal names one. Empty means all.
	Goal string
	// Purpose is what reads of the test split are logged under. The default is the operation.
	Purpose string
}

// Goals holds each goal's baseline, ranked arms and recommendation.
type Goals struct {
	Goals []*goal.GoalReport `json:"goals"`
	Freshness
}

// Goals answers one goal, or every goal of the project.
func (a *App) Goals(ctx context.Context, request GoalsRequest) (Goals, error) {
	p, evaluator, err := a.evaluator(ctx, cmp.Or(request.Purpose, string(notice.Goals)))
	if err != nil {
		return Goals{}, err
	}
	goals := allGoals(p)
	if request.Goal != "" {
		named, _, err := goalNamed(p, request.Goal, "")
		if err != nil {
			return Goals{}, err
		}
		goals = []*project.Goal{named}
	}
	var result Goals
	for _, each := range goals {
		report, err := evaluator.Goal(ctx, each)
		if err != nil {
			return Goals{}, err
		}
		result.Goals = append(result.Goals, report)
	}
	result.Freshness = a.freshness(ctx, evaluator.RunsRead()...)
	return result, nil
}

func allGoals(p *project.Project) (goals []*project.Goal) {
	for _, entry := range p.Goals {
		goals = append(goals, entry.Spec)
	}
	return goals
}
