package app

import (
	"context"

	"github.com/assay-eval/assay/internal/app/demo"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
)

// DemoCriterion is the criterion that [App.Demo] labels.
const DemoCriterion = demo.Criterion

// Demo writes the example project to the App's folder, evaluates it, labels a blind
// sample by rule, and reports. It must be the App's first operation.
func (a *App) Demo(ctx context.Context) (Report, error) {
	if err := demo.Write(a.options.Dir); err != nil {
		return Report{}, err
	}
	var runs []Run
	err := a.withEvaluation(ctx, EvaluateRequest{}, func(r *runner.Runner, st *results.Store) (err error) {
		if runs, err = r.Run(ctx); err != nil {
			return err
		}
		for _, run := range runs {
			if err := demo.Label(ctx, st, run); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	return a.reportOn(ctx, runs)
}
