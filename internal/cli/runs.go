package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) runsCommand() *cobra.Command {
	var arms []string
	var limit uint
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs with their rates, notes and changes, newest first",
		Long: `List the stored runs, newest first: each with its rates, its note, its commit and what changed
from the run before. ARM~1 names an arm's previous run, ARM~2 the one before that.
With --json, each comes with its manifest and fingerprint.`,
		Example: "  assay runs\n  assay runs --arm v1 --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			request := app.RunsRequest{Names: arms, Limit: int(min(limit, math.MaxInt))}
			if a.asJSON && !cmd.Flags().Changed("limit") {
				request.Limit = 0
			}
			list, err := a.app().Runs(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(list, func(page *view.Page) { view.Runs(page, list.Runs, list.Total) })
		},
	}
	cmd.Flags().StringArrayVar(&arms, "arm", nil, "only this arm's runs; may be repeated")
	cmd.Flags().UintVar(&limit, "limit", 30, "list at most this many; 0 for all, the default with --json")
	a.addJSONFlag(cmd)
	return cmd
}
