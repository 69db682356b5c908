package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) replayCommand() *cobra.Command {
	var request app.ReplayRequest
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "replay [ARM]...",
		Short: "Drive the application through a run's recorded turns, and count the steps that differ",
		Long: `Send the user's recorded turns to the application again, with the same fixtures, seed and
clock, and compare each step. Tool-call IDs are ignored. No participant or judge is called.

The result is stored as the metric replay_mismatches, which a contract can require to be 0.
Exits 1 if a step differs, and 2 if a trace could not be replayed.`,
		Example: "  assay replay v1\n  assay replay v1 --against v2",
	}
	addRunFlags(cmd, &request.Names, &request.Evaluation)
	cmd.Flags().StringVar(&request.Against, "against", "", "drive this arm, and not the one that made the run")
	a.addCalls(cmd, &request.Calls)
	addDryRunFlag(cmd, &dryRun)
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Names = append(request.Names, args...)
		if dryRun {
			forecast, err := a.app().ForecastReplay(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printDryRun(forecast)
		}
		replays, err := a.app().Replay(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printReplays(replays)
	}
	return cmd
}

func (a *program) printReplays(result app.Replays) error {
	outcome := result.Check()
	next := view.Suggest(notice.Report.On(result.Replays[0].Run), "the run's results")
	if differing := result.FirstDiffering(); differing != nil {
		outcome = cmp.Or(outcome, errNegative)
		next = view.Suggest(notice.Show.On(differing.Run, differing.Examples[0].Trace.Short()), "the recorded trace, step by step")
	}
	err := a.printPage(result, func(page *view.Page) {
		for _, replay := range result.Replays {
			view.Replay(page, replay)
		}
		page.Next(next)
	})
	return cmp.Or(err, outcome)
}
