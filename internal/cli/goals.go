package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) goalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "goals",
		Short: "Show what is decided for each goal, and which arm is recommended",
		Long: `Show each goal's answer: its baseline and why, and the arm that its strategy recommends, with
cost and speed against the baseline. With --goal, also show what the goal is for, and its
arms, ranked among those that were scored against the same thing.

A goal is a file in data/goals. assay schema goal lists its keys.`,
		Example: "  assay goals\n  assay goals --goal support",
		Args:    takes(0, 0),
	}
	var request app.GoalsRequest
	cmd.Flags().StringVar(&request.Goal, "goal", "", "show this goal in full")
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().Goals(cmd.Context(), request)
		if err != nil {
			return err
		}
		view.FillGoalCommands(result.Goals)
		if request.Goal != "" {
			return a.printPage(result, func(p *view.Page) { view.Goal(p, result.Goals[0]) })
		}
		return a.printPage(result, func(p *view.Page) { view.Goals(p, result.Goals) })
	}
	return cmd
}
