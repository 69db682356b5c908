package app

import (
	"context"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/label/improve"
	"github.com/assay-eval/assay/summary"
)

// DefaultProposals is what [ImproveJudgeRequest.Proposals] stands for if it is 0.
const DefaultProposals = improve.DefaultProposals

// ImproveJudgeRequest asks for better instructions for a criterion's judge, from the
// subject's run with the most labels.
type ImproveJudgeRequest struct {
	LabelSubject
	// Model writes the proposals. The default is the judge's own.
	Model     string
	Proposals int
	// Write puts the instructions in the project's file, if their gain is shown.
	Write bool
	Calls
}

// JudgeImprovement is what came of an attempt to improve a judge.
type JudgeImprovement struct {
	summary.Improvement
	Freshness
}

// ImproveJudge has a model propose instructions from the train and dev labels, and tests
// the best on the test labels. Its calls are cached, and no run changes.
func (a *App) ImproveJudge(ctx context.Context, request ImproveJudgeRequest) (result JudgeImprovement, _ error) {
	runs, err := a.runsOfSubject(ctx, request.LabelSubject)
	if err != nil {
		return result, err
	}
	options := improve.Options{Runs: runs, Criterion: request.Criterion, Model: request.Model, Proposals: request.Proposals, Write: request.Write}
	err = a.withJudges(ctx, request.Calls, func(ctx context.Context, judges label.Judges) (err error) {
		if options.Earlier, err = earlierNames(ctx, judges.Store.Store, runs); err != nil {
			return err
		}
		result.Improvement, err = improve.Judge(ctx, judges.Project, judges.Store, judges.Runner, options)
		return err
	})
	if err != nil {
		return result, err
	}
	result.Freshness = a.freshness(ctx, runs...)
	return result, nil
}
