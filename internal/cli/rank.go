package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) leaderboardCommand() *cobra.Command {
	return a.rankingCommand(view.Leaderboard, &cobra.Command{
		Use:   "leaderboard [ARM]...",
		Short: "Rank the arms, with rank ranges, cost and speed",
		Long: `Rank arms on one measure, on the cases that all of them ran. Each arm gets the range of
ranks that the evidence allows, and the Pareto front marks those that no other beats on
quality, cost and speed at once. With no names it takes every arm's latest run.`,
		Example: "  assay leaderboard\n  assay leaderboard --measure correct --split dev",
	})
}

func (a *program) familyTestCommand() *cobra.Command {
	return a.rankingCommand(view.Family, &cobra.Command{
		Use:   "family-test [ARM]...",
		Short: "Test every arm against the leader, allowing for all the pairs",
		Long: `Test every pair of arms on one measure, with at most a 5% chance of any false verdict
(Holm's procedure), and show each arm against the leader.`,
		Example: "  assay family-test\n  assay family-test v1 v2 v3 --measure correct",
	})
}

func (a *program) rankStabilityCommand() *cobra.Command {
	return a.rankingCommand(view.Stability, &cobra.Command{
		Use:   "rank-stability [ARM]...",
		Short: "Say whether the ranking would hold on other cases",
		Long: `Show each arm's range of ranks, how often it comes first when the cases are resampled,
and how many more cases would separate it from the leader.`,
		Example: "  assay rank-stability --detect 0.03",
	})
}

// rankingCommand makes a command that shows one view of a ranking.
func (a *program) rankingCommand(draw func(*view.Page, *compare.Ranking, []notice.Argument), cmd *cobra.Command) *cobra.Command {
	c := a.addArmFlags(cmd)
	c.addDetectFlag()
	c.addGoalFlags(everyArm)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		tables, err := a.chosenArms(cmd.Context(), c, args)
		if err != nil {
			return err
		}
		m, err := c.measure()
		if err != nil {
			return err
		}
		c.options.DrawnFor = compare.DrawnIn(cmd.Context(), a.opened.Store)
		ranking, err := compare.Rank(tables, m, c.options)
		if err != nil {
			return c.withRemedy(err, tables)
		}
		if err := a.printAs(c, ranking, func(p *view.Page) { draw(p, &ranking, c.scope()) }); err != nil {
			return err
		}
		return ranking.Check()
	}
	return cmd
}

func (a *program) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [ARM]...",
		Short: "Read the cases on which arms differ",
		Long: `Show the cases on which arms differ, with each one's output and the judge's reason.
The last arm's losses against the first come first. For one arm, or with --only unstable,
show the cases that both passed and failed among their repeats.`,
		Example: "  assay inspect v1 v2\n  assay inspect v1 v2 --only won --measure correct\n  assay inspect v2",
	}
	c := a.addArmFlags(cmd)
	c.addGoalFlags(leaderLast)
	var q compare.Query
	cmd.Flags().Var(newChoice(&q.Focus, compare.Won, compare.Lost, compare.Unstable), "only", "only the last arm's wins or losses, or the unstable cases")
	cmd.Flags().IntVar(&q.Limit, "limit", 10, "show this many cases, or 0 for all")
	cmd.Flags().IntVar(&q.Offset, "offset", 0, "skip this many cases")
	full := cmd.Flags().Bool("full", false, "show whole texts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if min(q.Limit, q.Offset) < 0 {
			return usageError(cmd, errors.New("--limit and --offset cannot be negative"))
		}
		tables, err := a.chosenArms(cmd.Context(), c, args)
		if err != nil {
			return err
		}
		if q.Measure, err = c.measure(); err != nil {
			return err
		}
		if len(tables) == 1 {
			q.Focus = compare.Unstable
		}
		in, err := compare.Inspect(cmd.Context(), a.opened.Store, tables, q, c.options)
		if err != nil {
			return c.withRemedy(err, tables)
		}
		return a.printAs(c, in, func(p *view.Page) { view.Inspection(p, in, *full, c.scope()) })
	}
	return cmd
}
