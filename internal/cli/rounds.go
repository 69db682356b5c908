package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) roundsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rounds",
		Short: "Show a goal's rounds, and suggest the next decision",
		Long: `List a goal's rounds. For the open one, test its arms against its leader, and its leader
against the best of the round before and the baseline that it started from. Each suggestion
is a command that runs as it is printed. Nothing is retired or promoted until you run one.`,
		Example: "  assay rounds --goal support\n  assay rounds --goal support --round r1",
		Args:    takes(0, 0),
	}
	var request app.RoundsRequest
	cmd.Flags().StringVar(&request.Goal, "goal", "", "only this goal's rounds")
	cmd.Flags().StringVar(&request.Round, "round", "", "only this round, with its arms even if it is closed")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().Rounds(cmd.Context(), request)
		if err != nil {
			return err
		}
		view.FillRoundCommands(result.Rounds)
		return a.printPage(result, func(p *view.Page) {
			for _, goal := range result.Goals {
				view.Rounds(p, goal, result.Of(goal))
			}
		})
	}
	return cmd
}

func (a *program) roundOpenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "round-open",
		Short: "Open a goal's next round",
		Long: `Write the record of a goal's next round in data/rounds: what it sets out to learn, and which
arms it carries in or drops. A goal has one open round at a time. A new arm joins by naming
the round beside its goal.`,
		Example: `  assay round-open --goal support --hypothesis "a shorter prompt is as good"
  assay round-open --goal support --keep v2 --retire v1 --reason "slower and no better"`,
		Args: takes(0, 0),
	}
	var request app.OpenRoundRequest
	flags := cmd.Flags()
	flags.StringVar(&request.Goal, "goal", "", "the goal (default: the only one)")
	flags.StringVar(&request.Dataset, "dataset", "", "the dataset (default: the goal's only one)")
	flags.StringVar(&request.From, "from", "", "the round that it follows (default: the last)")
	flags.StringVar(&request.Hypothesis, "hypothesis", "", "what it sets out to learn")
	flags.StringArrayVar(&request.Changes, "change", nil, "what is different this time; may be repeated")
	flags.StringSliceVar(&request.Keep, "keep", nil, "an arm to carry in, without running it again; may be repeated")
	flags.StringSliceVar(&request.Retire, "retire", nil, "an arm to drop; may be repeated")
	flags.StringVar(&request.Reason, "reason", "", "why those arms are dropped, in a sentence")
	flags.Float64Var(&request.BudgetUSD, "budget-usd", 0, "what it is meant to cost; shown, and not enforced")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		round, err := a.app().OpenRound(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(round, func(p *view.Page) { view.RoundOpened(p, round) })
	}
	return cmd
}

func addRoundFlags(cmd *cobra.Command, choice *app.RoundChoice) {
	cmd.Flags().StringVar(&choice.Goal, "goal", "", "the goal (default: the only one)")
	cmd.Flags().StringVar(&choice.Round, "round", "", "the round (default: the open one)")
}

func (a *program) roundRetireCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "round-retire --arm ARM --reason TEXT",
		Short:   "Drop an arm from the open round, and record why",
		Example: `  assay round-retire --goal support --round r1 --arm v1 --reason "worse than v2 on correct"`,
		Args:    takes(0, 0),
	}
	var request app.RetireRequest
	addRoundFlags(cmd, &request.RoundChoice)
	cmd.Flags().StringSliceVar(&request.Arms, "arm", nil, "the arm to drop; may be repeated")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why, in a sentence")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		round, err := a.app().Retire(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printPage(round, func(p *view.Page) { view.Retired(p, round, request.Arms) })
	}
	return cmd
}

func (a *program) roundCloseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "round-close --conclusion TEXT",
		Short: "Close the open round, and promote the arm that it chose",
		Long: `Record what the round found. With --promote, also make an arm or a run the goal's baseline,
with the conclusion as the reason. If the promotion is refused, the round stays open.`,
		Example: `  assay round-close --goal support --round r1 --conclusion "v2 leads on correct" --promote v2`,
		Args:    takes(0, 0),
	}
	var request app.CloseRoundRequest
	addRoundFlags(cmd, &request.RoundChoice)
	cmd.Flags().StringVar(&request.Conclusion, "conclusion", "", "what the round found, in a sentence")
	cmd.Flags().StringVar(&request.Promote, "promote", "", "the arm or run to make the baseline")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().CloseRound(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.RoundClosed(p, result.Round, result.NewBaseline) })
	}
	return cmd
}
