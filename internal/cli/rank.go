package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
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
	c := a.addComparingFlags(cmd)
	c.addDetectFlag()
	c.addGoalFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := a.app().Rank(cmd.Context(), c.request(args))
		if err != nil {
			return withUsage(cmd, err)
		}
		for _, leftOut := range result.Notices {
			a.tellNotice(leftOut)
		}
		if err := a.printAs(c, result, func(p *view.Page) { draw(p, &result.Ranking, result.Scope) }); err != nil {
			return err
		}
		return result.Check()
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
	c := a.addComparingFlags(cmd)
	c.addGoalFlags()
	var request app.InspectRequest
	cmd.Flags().Var(newChoice(&request.Only, "won", "lost", "unstable"), "only", "only the last arm's wins or losses, or the unstable cases")
	cmd.Flags().IntVar(&request.Limit, "limit", 10, "show this many cases, or 0 for all")
	cmd.Flags().IntVar(&request.Offset, "offset", 0, "skip this many cases")
	full := cmd.Flags().Bool("full", false, "show whole texts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Comparing = c.request(args)
		result, err := a.app().Inspect(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printAs(c, result, func(p *view.Page) { view.Inspection(p, result.Inspection, *full, result.Scope) })
	}
	return cmd
}
