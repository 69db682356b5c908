package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [A] B",
		Short: "Say whether B is better or worse than A, case by case",
		Long: `Test B against A on the cases that both ran: every criterion and every metric of yours,
with at most a 5% chance of any false verdict. A and B are arms, runs, or "baseline".
ARM~1 is an arm's previous run. With one name, A is the run before B, and the difference
in prompt and settings is shown too.

Exits 1 if B is WORSE on any of them, 0 if it is BETTER or the answer is INCONCLUSIVE,
and 2 if a run is incomplete. Cost and latency are shown, and decide only if --measure names them.`,
		Example: `  assay compare bot                   # what did the last change to bot do?
  assay compare v1 v2
  assay compare baseline v2 --format markdown
  assay compare v1 v2 --sequential    # run both, and stop once the answer is known
  assay compare v1 v2 --pairwise      # a judge picks the better answer of each pair`,
		Args: takes(0, 2),
	}
	c := a.addComparingFlags(cmd)
	c.addDetectFlag()
	flipped := cmd.Flags().Int("flipped", 3, "show this many of the cases that flipped")
	mode := a.addModeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch err := mode.check(cmd); {
		case err != nil:
			return err
		case mode.sequential:
			return a.compareSequentially(c, args, mode)
		case mode.pairwise:
			return a.comparePairwise(c, args, mode)
		}
		result, err := a.app().Compare(cmd.Context(), app.CompareRequest{Comparing: c.request(args), Flipped: *flipped})
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printComparison(c, result)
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
	c := a.addComparingFlags(cmd)
	c.addDetectFlag()
	c.addGoalFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := a.app().PairTest(cmd.Context(), c.request(args))
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printComparison(c, result)
	}
	return cmd
}

func (a *program) printComparison(c *comparingFlags, result app.Comparison) error {
	if err := a.printAs(c, result, func(p *view.Page) { view.Comparison(p, &result.Comparison, result.Scope) }); err != nil {
		return err
	}
	return verdictError(result.CandidateIsWorse(), result.Check())
}

// verdictError gives a printed comparison its exit code. A fault outranks its verdict.
func verdictError(worse bool, fault error) error {
	if fault == nil && worse {
		return errNegative
	}
	return fault
}
