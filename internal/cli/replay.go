package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) replayCommand() *cobra.Command {
	var chosen runChoice
	var against string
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
	flags := cmd.Flags()
	flags.StringArrayVar(&chosen.arms, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	flags.StringVar(&chosen.evaluation, "evaluation", "", "only runs of this evaluation")
	flags.StringVar(&against, "against", "", "drive this arm, and not the one that made the run")
	options := addCallFlags(cmd)
	addDryRunFlag(cmd, &dryRun)
	a.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, runs, err := a.chosenRuns(cmd.Context(), &chosen, args)
		if err != nil {
			return err
		}
		if against == "" && len(runs) > 1 {
			runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.Manifest.Recorded })
		}
		if dryRun {
			return a.forecastEach(cmd.Context(), *options, runs, func(r *runner.Runner, run store.Run) (runner.RunForecast, error) {
				return r.ForecastReplay(cmd.Context(), run, cmp.Or(against, run.Manifest.Arm))
			})
		}
		var replays []runner.Replay
		err = a.withProgress(cmd.Context(), *options, func(ctx context.Context, r *runner.Runner) error {
			for _, run := range runs {
				replay, err := r.Replay(ctx, run, cmp.Or(against, run.Manifest.Arm))
				if err != nil {
					return fmt.Errorf("replaying run %s: %w", run.Name, err)
				}
				replays = append(replays, replay)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return a.printReplays(replays)
	}
	return cmd
}

func (a *program) printReplays(replays []runner.Replay) error {
	if len(replays) == 0 {
		return errors.New("every run is recorded, so there is nothing to call: name one, and the arm to drive with --against")
	}
	var outcome error
	next := view.Step{Command: view.Command("report", replays[0].Run), Why: "the run's results"}
	for _, r := range replays {
		switch {
		case r.Errors > 0 || r.Traces == 0:
			outcome = fmt.Errorf("the replay of run %s is incomplete", r.Run)
		case r.Differing > 0 && outcome == nil:
			outcome = errNegative
			next = view.Step{Command: view.Command("show", r.Run, r.Examples[0].Trace.Short()), Why: "the recorded trace, step by step"}
		}
	}
	result := struct {
		Replays []runner.Replay `json:"replays"`
	}{replays}
	return cmp.Or(a.printPage(result, func(page *view.Page) {
		for _, r := range replays {
			view.Replay(page, r)
		}
		page.Next(next)
	}), outcome)
}
