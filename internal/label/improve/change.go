package improve

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/summary"
)

// change says what adding the instructions does to the rest of the project.
func (a *attempt) change(ctx context.Context, instructions string) (*summary.JudgeChange, error) {
	config, err := a.written.Config(instructions)
	if err != nil {
		return nil, err
	}
	change := &summary.JudgeChange{Key: a.written.Key(), Config: config, Evaluations: a.written.Evaluations}
	for _, evaluation := range change.Evaluations {
		change.Criteria = append(change.Criteria, a.runner.ChangedWith(ctx, evaluation, a.written.Instructed(instructions), a.column.Criterion)...)
	}
	slices.Sort(change.Criteria)
	change.Criteria = slices.Compact(change.Criteria)
	if change.Baselines, err = a.standingBaselines(); err != nil {
		return nil, err
	}
	contracts, err := contract.DisturbedBy(a.project, change.Evaluations)
	for _, c := range contracts {
		change.Contracts = append(change.Contracts, summary.DisturbedContract(c))
	}
	return change, err
}

// standingBaselines names those that hold verdicts on the criterion, and that no later one supersedes.
func (a *attempt) standingBaselines() (names []string, _ error) {
	all, err := baseline.List(a.project.Dir)
	for _, b := range all {
		superseded := slices.ContainsFunc(all, func(later *baseline.Baseline) bool { return later.Supersedes == b.Name })
		asks := slices.ContainsFunc(b.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return c.Criterion.Name == a.column.Name() })
		if asks && !superseded && slices.Contains(a.written.Evaluations, evaluationOf(b.Manifest)) {
			names = append(names, b.Name)
		}
	}
	return names, err
}
