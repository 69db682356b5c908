package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/view"
)

// teamFlags hand a command's work to workers, or return to work that they have.
type teamFlags struct{ distributed, detach, attach, cancel bool }

func addTeamFlags(cmd *cobra.Command) *teamFlags {
	team, flags := new(teamFlags), cmd.Flags()
	flags.BoolVar(&team.distributed, "distributed", false, "leave the calls to assay worker processes, and follow them")
	flags.BoolVar(&team.detach, "detach", false, "with --distributed: return once the work is queued")
	flags.BoolVar(&team.attach, "attach", false, "follow the latest distributed work, and report it")
	flags.BoolVar(&team.cancel, "cancel", false, "stop the latest distributed work, keeping what is done")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "attach", "cancel")
	cmd.MarkFlagsMutuallyExclusive("detach", "attach", "cancel")
	return team
}

func (t *teamFlags) given() bool { return *t != teamFlags{} }

func (a *program) distribute(cmd *cobra.Command, r *runner.Runner, arms []string, team *teamFlags, report *reportFlags) error {
	if team.detach && !team.distributed {
		return usageError(cmd, errors.New("--detach needs --distributed"))
	}
	if cmd.Flags().Changed("concurrency") {
		return usageError(cmd, errors.New("each worker sets its own concurrency: give --concurrency to assay worker"))
	}
	ctx := cmd.Context()
	q, err := a.queue(ctx)
	if err != nil {
		return err
	}
	defer q.Close()
	var batch distributed.Batch
	if team.attach || team.cancel {
		batch, err = q.Find(ctx, arms)
	} else {
		batch, err = q.Enqueue(ctx, r, slices.DeleteFunc(slices.Clone(a.args), func(arg string) bool { return arg == "--detach" }))
	}
	if err != nil {
		return err
	}
	a.args, a.asJSON = batch.Command, report.isJSON()
	follower := q.Follow(batch, a.tell)
	switch {
	case team.detach && batch.Rows() > 0:
		return a.printQueued(batch)
	case team.cancel:
		return a.cancel(ctx, follower, batch)
	default:
		return a.evaluate(cmd, follower, report)
	}
}

func (a *program) queue(ctx context.Context) (*distributed.Queue, error) {
	s, err := a.store(ctx)
	if err != nil {
		return nil, err
	}
	return distributed.Open(ctx, a.loaded, s.Store)
}

// batchResult is what --detach and --cancel print as JSON.
type batchResult struct {
	// State is queued, cancelled, or ended for work that was over before it could be cancelled.
	State string     `json:"state"`
	Runs  []batchRun `json:"runs"`
}

type batchRun struct {
	ID  string `json:"id"`
	Arm string `json:"arm"`
}

func (a *program) printBatch(batch distributed.Batch, state, text string) error {
	result := batchResult{State: state}
	for _, run := range batch.Runs {
		result.Runs = append(result.Runs, batchRun{run.Name, run.Arm})
	}
	return a.print(result, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, view.Clean(text))
		return err
	})
}

func (a *program) printQueued(batch distributed.Batch) error {
	arm := batch.Runs[0].Arm
	return a.printBatch(batch, "queued", fmt.Sprintf("Queued %s of %s for the workers.\nTo stop: %s\nTo follow and report: %s",
		view.Plural(batch.Rows(), "row"), view.Plural(len(batch.Runs), "run"),
		view.Command("eval", "--cancel", "--arm", arm), view.Command("eval", "--attach", "--arm", arm)))
}

func (a *program) cancel(ctx context.Context, follower *distributed.Follower, batch distributed.Batch) error {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := follower.Run(cancelled)
	stopped, early := errors.AsType[*runner.Stopped](err)
	switch {
	case early && errors.Is(err, context.Canceled):
		return a.printBatch(batch, "cancelled", "Cancelled. What was done is stored. To go on: "+resumeCommand(batch.Command, stopped.NeedsResume))
	case early, err == nil:
		return a.printBatch(batch, "ended", "The work had already ended. To see how: "+view.Command("eval", "--attach", "--arm", batch.Runs[0].Arm))
	default:
		return err
	}
}
