package app

import (
	"context"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// SequentialRequest asks for two arms of the project to be run until one is shown
// to be better. It takes no tags, direction, goal or round.
type SequentialRequest struct {
	Comparing
	// Sample is the most cases to use.
	Sample  int
	Repeats int
	// Resume and Fresh are as in [EvaluateRequest].
	Resume, Fresh bool
	Calls
}

// SequentialComparison is B against A on one criterion, with the calls that it saved.
type SequentialComparison struct {
	*compare.Sequential
	// Scope narrows a further action to the same cases.
	Scope []notice.Argument `json:"-"`
}

// CompareSequentially runs both arms, and stops as soon as the answer is known.
// If the work is cut short, the error is a [Stopped].
func (a *App) CompareSequentially(ctx context.Context, request SequentialRequest) (SequentialComparison, error) {
	if err := request.checkSequential(); err != nil {
		return SequentialComparison{}, err
	}
	split, err := splitNamed(request.Split)
	if err != nil {
		return SequentialComparison{}, err
	}
	p, err := a.Project()
	if err != nil {
		return SequentialComparison{}, err
	}
	if err := a.refuseEarlierRuns(request.Names); err != nil {
		return SequentialComparison{}, err
	}
	evaluation, criterion, err := request.subject(p)
	if err != nil {
		return SequentialComparison{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return SequentialComparison{}, err
	}
	options := runner.Options{
		Arms: request.Names, Evaluations: []string{evaluation}, Split: split,
		Sample: request.Sample, Repeats: request.Repeats, Resume: request.Resume, Fresh: request.Fresh,
	}
	result := SequentialComparison{Scope: request.scope(nil, split)}
	err = a.withCalls(ctx, request.Calls, options, func(ctx context.Context, r *runner.Runner) (err error) {
		result.Sequential, err = compare.RunSequential(ctx, r, st, criterion, compare.Options{Detect: request.Detect})
		return err
	})
	return result, err
}

func (r SequentialRequest) checkSequential() error {
	if len(r.Names) != 2 || r.Names[0] == r.Names[1] {
		return notice.Errorf(notice.InvalidRequest, "a sequential comparison has two sides").
			Advise("name two arms of the project, the older first, as in: %s", notice.Compare.On("v1", "v2").Set(notice.Sequential))
	}
	if len(r.Tags) > 0 || r.Better != "" || r.Goal != "" || r.Round != "" {
		return notice.Errorf(notice.InvalidRequest, "a sequential comparison takes no tag, direction, goal or round: leave that out")
	}
	return r.check()
}

// subject returns the evaluation to run and the criterion to stop on, which is by
// default the measure of the arms' goal.
func (r SequentialRequest) subject(p *project.Project) (evaluation, criterion string, err error) {
	if criterion, err = r.onlyMeasure(); err != nil {
		return "", "", err
	}
	if evaluation, err = compare.SharedEvaluation(p, r.Names, r.Evaluation, criterion); err != nil {
		return "", "", err
	}
	shared := goal.GoalOfArms(p, r.Names...)
	if shared == nil || criterion != "" {
		return evaluation, criterion, nil
	}
	if _, err := compare.SharedEvaluation(p, r.Names, evaluation, shared.Success.Measure); err != nil {
		return "", "", notice.Wrap(err).Advise("That is the measure of the arms' goal, %s: choose another with %s, or run %s and then %s",
			shared.ID, notice.Measure, notice.Eval, notice.Compare)
	}
	return evaluation, shared.Success.Measure, nil
}

// PairwiseRequest asks a judge to pick the better answer of each pair. It names two
// runs, or one that holds pairs of answers. Its measures are judges or criteria.
type PairwiseRequest struct {
	Comparing
	// Question is the respect in which an answer is to be better.
	Question string
	Calls
}

// PairwiseComparison is what the judges preferred.
type PairwiseComparison struct {
	*compare.Pairwise
	Compared
}

// ComparePairwise has each pair of answers judged in both orders.
func (a *App) ComparePairwise(ctx context.Context, request PairwiseRequest) (PairwiseComparison, error) {
	p, err := a.Project()
	if err != nil {
		return PairwiseComparison{}, err
	}
	s, err := a.resolveSides(ctx, request.loggedAs(notice.Compare), everyArm)
	if err != nil {
		return PairwiseComparison{}, err
	}
	if len(s.all) > 2 {
		return PairwiseComparison{}, notice.Errorf(notice.InvalidRequest, "name two arms, or one that holds pairs of answers")
	}
	tables, err := s.load(ctx)
	if err != nil {
		return PairwiseComparison{}, err
	}
	questions, err := compare.Questions(p, tables[len(tables)-1].Run.Manifest.Evaluation, request.Measures, request.Question)
	if err != nil {
		return PairwiseComparison{}, err
	}
	var judged *compare.Pairwise
	err = a.withCalls(ctx, request.Calls, runner.Options{}, func(ctx context.Context, r *runner.Runner) (err error) {
		judged, err = compare.JudgePairwise(ctx, r, s.store.Store, tables, questions, s.options())
		return err
	})
	if err != nil {
		return PairwiseComparison{}, err
	}
	return PairwiseComparison{Pairwise: judged, Compared: a.compared(ctx, s)}, nil
}
