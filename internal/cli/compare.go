package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

func (a *program) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Say whether B is better or worse than A, case by case",
		Long: `Test B against A on the cases that both ran: every criterion and every metric of yours,
with at most a 5% chance of any false verdict. A and B are arms, runs, or "baseline".

Exits 1 if B is WORSE on any of them, 0 if it is BETTER or the answer is INCONCLUSIVE,
and 2 if a run is incomplete. Cost and latency are shown, and decide only if --measure names them.`,
		Example: `  assay compare v1 v2
  assay compare baseline v2 --format markdown
  assay compare v1 v2 --sequential    # run both, and stop once the answer is known
  assay compare v1 v2 --pairwise      # a judge picks the better answer of each pair`,
		Args: takes(0, 2),
	}
	c := a.addArmFlags(cmd)
	c.addDetectFlag()
	flipped := cmd.Flags().Int("flipped", 3, "show this many of the cases that flipped")
	calls := addModeFlags(c)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch err := calls.check(c); {
		case err != nil:
			return err
		case calls.sequential:
			return a.compareSequentially(cmd.Context(), c, args, *calls.options)
		case calls.pairwise:
			return a.comparePairwise(cmd.Context(), c, args, calls)
		}
		return a.compareRuns(cmd.Context(), c, args, *flipped)
	}
	return cmd
}

func (a *program) pairTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pair-test A B",
		Short: "Test B against A on one measure",
		Long: `Test B against A on one criterion or metric, as assay compare does on all of them.
Exits 1 if B is WORSE.

With --round and no arms, A is the round's leader and B the baseline that it started from.
It then exits 1 if that baseline is BETTER.`,
		Example: "  assay pair-test v1 v2 --measure correct",
		Args:    takes(0, 2),
	}
	c := a.addArmFlags(cmd)
	c.addDetectFlag()
	c.addGoalFlags(leaderAndStart)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tables, err := a.chosenPair(cmd.Context(), c, args)
		if err != nil {
			return err
		}
		m, err := c.measure()
		if err != nil {
			return err
		}
		c.options.Measures = []compare.Measure{m}
		return a.printComparison(cmd.Context(), c, tables, 0)
	}
	return cmd
}

// chosenPair is [program.chosenArms] for a command that takes two.
func (a *program) chosenPair(ctx context.Context, c *armChoice, args []string) ([]*results.Table, error) {
	tables, err := a.chosenArms(ctx, c, args)
	if err == nil && len(tables) != 2 {
		err = usageError(c.cmd, fmt.Errorf("name two arms or runs, the older first, as in: assay %s v1 v2", c.cmd.Name()))
	}
	return tables, err
}

func (a *program) compareRuns(ctx context.Context, c *armChoice, args []string, flipped int) error {
	if c.better != "" && len(c.measures) != 1 {
		return usageError(c.cmd, errors.New("--better needs one --measure"))
	}
	tables, err := a.chosenPair(ctx, c, args)
	if err != nil {
		return err
	}
	for _, name := range c.measures {
		if m := c.directed(name); !slices.Contains(c.options.Measures, m) {
			c.options.Measures = append(c.options.Measures, m)
		}
	}
	return a.printComparison(ctx, c, tables, flipped)
}

func (a *program) printComparison(ctx context.Context, c *armChoice, tables []*results.Table, flipped int) error {
	st, err := a.store(ctx)
	if err != nil {
		return err
	}
	if c.options.Drawn, err = compare.DrawnPairs(ctx, st.Store, tables[0], tables[1]); err != nil {
		return err
	}
	result, err := compare.Runs(tables[0], tables[1], c.options)
	if err != nil {
		return c.withRemedy(err, tables)
	}
	if err := result.ReadFlipped(ctx, st.Store, tables[0], tables[1], flipped, c.options); err != nil {
		return err
	}
	if err := a.printAs(c, result, func(p *view.Page) { view.Comparison(p, &result, c.scope()) }); err != nil {
		return err
	}
	if c.incumbentIsB { // the negative answer is still that the candidate is worse
		result.Verdict = map[stats.Verdict]stats.Verdict{stats.Better: stats.Worse}[result.Verdict]
	}
	return verdictError(result.Verdict, result.Check())
}

// verdictError gives a printed comparison its exit code. A fault outranks its verdict.
func verdictError(verdict stats.Verdict, fault error) error {
	if fault == nil && verdict == stats.Worse {
		return errNegative
	}
	return fault
}
