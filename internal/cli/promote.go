package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) promoteCommand() *cobra.Command {
	var request app.PromoteRequest
	cmd := &cobra.Command{
		Use:   "run-promote ARM --reason TEXT",
		Short: "Make a run the baseline, and record why",
		Long: `Write a run's manifest and per-case results, without its text, to a file in
data/baselines. Commit the file: "baseline" then names it in compare and in contracts,
even in a fresh checkout. Earlier baselines are kept, as baseline:NAME.

A run that is incomplete, sampled or narrowed by --split is refused, as is one that its
goal's contract has not accepted, and an arm's latest run if the arm has changed since.`,
		Example: `  assay run-promote v2 --reason "as accurate as v1 at half the cost"
  assay compare baseline v3`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			b, err := a.app().Promote(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(b, func(page *view.Page) { view.Promoted(page, b) })
		},
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why this run, in a sentence")
	cmd.Flags().StringVar(&request.Goal, "goal", "", "the goal that it is the baseline of (default: the arm's)")
	cmd.Flags().StringVar(&request.Evaluation, "evaluation", "", "which run, if the arm has several evaluations")
	a.addJSONFlag(cmd)
	return cmd
}
