package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/view"
)

// modeFlags are the flags of the two kinds of comparison that make calls.
type modeFlags struct {
	sequential, pairwise bool
	question             string
	options              *runner.Options
}

func addModeFlags(c *armChoice) *modeFlags {
	f, flags := &modeFlags{options: addCallFlags(c.cmd)}, c.cmd.Flags()
	flags.BoolVar(&f.sequential, "sequential", false, "run both arms, and stop as soon as the answer is known")
	flags.IntVar(&f.options.Sample, "sample", 0, "with --sequential: use at most this many cases")
	flags.IntVar(&f.options.Repeats, "repeats", 0, "with --sequential: run each case this many times (default: run.repeats)")
	flags.BoolVar(&f.options.Resume, "resume", false, "with --sequential: continue unversioned work that was cut short")
	flags.BoolVar(&f.options.Fresh, "fresh", false, "with --sequential: call the application again, whatever is stored")
	flags.BoolVar(&f.pairwise, "pairwise", false, "have a judge pick the better answer of each pair, in both orders")
	flags.StringVar(&f.question, "question", "", "with --pairwise: the respect in which an answer is to be better")
	c.cmd.MarkFlagsMutuallyExclusive("sequential", "pairwise")
	for _, mode := range []string{"sequential", "pairwise"} {
		c.cmd.MarkFlagsMutuallyExclusive(mode, "better")
	}
	c.cmd.MarkFlagsMutuallyExclusive("sequential", "tag")
	return f
}

// check refuses a flag that would be ignored.
func (f *modeFlags) check(c *armChoice) error {
	for _, flag := range []string{"sample", "repeats", "resume", "fresh"} {
		if c.cmd.Flags().Changed(flag) && !f.sequential {
			return usageError(c.cmd, fmt.Errorf("--%s needs --sequential: without it, compare reads runs that assay eval has made", flag))
		}
	}
	if f.question != "" && !f.pairwise {
		return usageError(c.cmd, errors.New("--question needs --pairwise"))
	}
	return nil
}

func (a *program) compareSequentially(ctx context.Context, c *armChoice, args []string, options runner.Options) error {
	m, err := c.measure()
	if err != nil {
		return err
	}
	if options.Arms = slices.Concat(c.arms, args); len(options.Arms) != 2 || options.Arms[0] == options.Arms[1] {
		return usageError(c.cmd, errors.New("name two arms of the project, the older first, as in: assay compare v1 v2 --sequential"))
	}
	p, err := a.project()
	if err != nil {
		return err
	}
	evaluation, err := compare.SharedEvaluation(p, options.Arms, c.evaluation, m.Name)
	if err != nil {
		return err
	}
	if goal := goal.GoalOfArms(p, options.Arms...); goal != nil && m.Name == "" {
		m.Name = goal.Success.Measure
		if _, err := compare.SharedEvaluation(p, options.Arms, evaluation, m.Name); err != nil {
			return fmt.Errorf("%w\nThat is the measure of the arms' goal, %s: choose another with --measure, or run assay eval and then assay compare", err, goal.ID)
		}
	}
	options.Evaluations, options.Split = []string{evaluation}, c.filter.Split
	var result *compare.Sequential
	err = a.withProgress(ctx, options, func(ctx context.Context, r *runner.Runner) (err error) {
		result, err = compare.RunSequential(ctx, r, a.opened, m.Name, c.options)
		return err
	})
	if stopped, early := errors.AsType[*runner.Stopped](err); early {
		return fmt.Errorf("%w\nWhat was done is stored. To go on: %s", stopped, resumeCommand(a.args, stopped.NeedsResume))
	}
	if err == nil {
		err = a.printAs(c, result, func(p *view.Page) { view.Sequential(p, result, c.scope()) })
	}
	if err != nil {
		return err
	}
	return verdictError(result.Verdict, result.Check())
}

func (a *program) comparePairwise(ctx context.Context, c *armChoice, args []string, f *modeFlags) error {
	tables, err := a.chosenArms(ctx, c, args)
	if err != nil {
		return err
	}
	if len(tables) > 2 {
		return usageError(c.cmd, errors.New("name two arms, or one that holds pairs of answers"))
	}
	questions, err := compare.Questions(a.loaded, tables[len(tables)-1].Run.Manifest.Evaluation, c.measures, f.question)
	if err != nil {
		return err
	}
	var result *compare.Pairwise
	err = a.withProgress(ctx, *f.options, func(ctx context.Context, r *runner.Runner) (err error) {
		result, err = compare.JudgePairwise(ctx, r, a.opened.Store, tables, questions, c.options)
		return err
	})
	if err == nil {
		err = a.printAs(c, result, func(p *view.Page) { view.Pairwise(p, result) })
	}
	if err != nil {
		return err
	}
	return verdictError(result.Verdict, result.Check())
}
