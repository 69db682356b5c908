package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

// runChoice is the flags that choose stored runs and their cases.
type runChoice struct {
	arms       []string
	evaluation string
	filter     results.Filter
}

func (c *runChoice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&c.arms, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	cmd.Flags().StringVar(&c.evaluation, "evaluation", "", "only runs of this evaluation")
	cmd.Flags().Var(newChoice(&c.filter.Split, evidence.Train, evidence.Dev, evidence.Test), "split", "only the cases of this split")
	cmd.Flags().StringArrayVar(&c.filter.Tags, "tag", nil, "only the items with this tag; may be repeated")
}

// chosenRuns finds the runs named by flags and arguments, or else each arm's latest.
func (a *program) chosenRuns(ctx context.Context, c *runChoice, args []string) (*results.Store, []store.Run, error) {
	st, err := a.store(ctx)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Concat(c.arms, args)
	runs, err := st.Choose(ctx, names, c.evaluation)
	if err != nil || len(names) > 0 {
		return st, runs, err
	}
	p, err := a.project()
	if err != nil {
		return nil, nil, err
	}
	arms := p.Arms.Names()
	// In the project's order, a report keeps its layout when one arm is run again.
	slices.SortStableFunc(runs, func(x, y store.Run) int {
		return slices.Index(arms, x.Manifest.Arm) - slices.Index(arms, y.Manifest.Arm)
	})
	return st, runs, nil
}

func describeRuns(runs []store.Run) string {
	if len(runs) == 1 {
		return "run " + runs[0].Name
	}
	return "the arms' latest runs"
}

// forecastEach prints what some work on stored runs would cost.
func (a *program) forecastEach(ctx context.Context, options runner.Options, runs []store.Run, of func(*runner.Runner, store.Run) (runner.RunForecast, error)) error {
	return a.withRunner(ctx, options, func(r *runner.Runner) (err error) {
		each := make([]runner.RunForecast, len(runs))
		for i, run := range runs {
			if each[i], err = of(r, run); err != nil {
				return err
			}
		}
		total := r.Total(each)
		return a.printPage(total, func(p *view.Page) { view.Forecast(p, total) })
	})
}

func (a *program) withRunner(ctx context.Context, options runner.Options, use func(*runner.Runner) error) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	r, err := runner.New(p, s.Store, options)
	if err != nil {
		return err
	}
	return errors.Join(use(r), r.Close())
}

func (a *program) showProgress(current func() runner.Progress) (stop func()) {
	return a.drawProgress(func() app.Progress {
		p := current()
		return app.Progress{Total: p.Total, Done: p.Done, Errors: p.Errors, SpentUSD: p.Spent.USD()}
	})
}

// withProgress is withRunner with a progress bar, and a context that Ctrl-C cancels.
func (a *program) withProgress(ctx context.Context, options runner.Options, use func(context.Context, *runner.Runner) error) error {
	return a.withRunner(ctx, options, func(r *runner.Runner) error {
		ctx, stopListening := a.interruptible(ctx)
		defer stopListening()
		defer a.showProgress(r.Progress)()
		return withSpending(use(ctx, r), r)
	})
}

func resumeCommand(given []string, needsResume bool) string {
	return (&program{args: given}).resumeCommand(needsResume)
}
