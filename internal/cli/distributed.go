package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// workerFlags hand a command's work to workers, or return to work that they have.
type workerFlags struct{ distributed, detach, attach, cancel bool }

func addWorkerFlags(cmd *cobra.Command) *workerFlags {
	workers, flags := new(workerFlags), cmd.Flags()
	flags.BoolVar(&workers.distributed, "distributed", false, "leave the calls to assay worker processes, and follow them")
	flags.BoolVar(&workers.detach, "detach", false, "with --distributed: return once the work is queued")
	flags.BoolVar(&workers.attach, "attach", false, "follow the latest distributed work, and report it")
	flags.BoolVar(&workers.cancel, "cancel", false, "stop the providers' batches, or else the latest distributed work, keeping what is done")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "attach", "cancel")
	cmd.MarkFlagsMutuallyExclusive("batch", "attach")
	cmd.MarkFlagsMutuallyExclusive("detach", "attach", "cancel")
	return workers
}

func (w *workerFlags) given() bool { return *w != workerFlags{} }

func (a *program) distribute(cmd *cobra.Command, request app.EvaluateRequest, workers *workerFlags, form *reportFlags) (err error) {
	if workers.detach && !workers.distributed {
		return usageError(cmd, errors.New("--detach needs --distributed"))
	}
	if cmd.Flags().Changed("concurrency") {
		return usageError(cmd, notice.Errorf(notice.InvalidRequest, "each worker sets its own concurrency").
			Advise("give %s to %s", notice.Concurrency, notice.Worker))
	}
	ctx := cmd.Context()
	var batch app.Batch
	if workers.attach || workers.cancel {
		batch, err = a.app().LatestBatch(ctx, request.Arms)
	} else {
		origin := slices.DeleteFunc(slices.Clone(a.args), func(arg string) bool { return arg == "--detach" })
		batch, err = a.app().Enqueue(ctx, app.EnqueueRequest{EvaluateRequest: request, Origin: origin})
	}
	if err != nil {
		return err
	}
	// Stopped work is continued by the command that began it, and not by one that attached.
	a.args = batch.Origin
	switch {
	case workers.detach && batch.Rows > 0:
		return a.printBatch(batch)
	case workers.cancel:
		if batch, err = a.app().CancelBatch(ctx, batch); err != nil {
			return err
		}
		return a.printBatch(batch)
	default:
		report, err := a.app().FollowBatch(ctx, batch, request.Watch)
		return a.printReport(report, a.withResume(err), form)
	}
}

func (a *program) printBatch(batch app.Batch) error {
	commands, arm := a.commands(), batch.Runs[0].Arm
	cancel := commands.Action(notice.Eval.On().Set(notice.Cancel).With(notice.Arm, arm))
	attach := commands.Action(notice.Eval.On().Set(notice.Attach).With(notice.Arm, arm))
	var text string
	switch batch.State {
	case app.BatchQueued:
		text = fmt.Sprintf("Queued %s of %s for the workers.\nTo stop: %s\nTo follow and report: %s",
			view.Plural(batch.Rows, "row"), view.Plural(len(batch.Runs), "run"), cancel, attach)
	case app.BatchCancelled:
		text = "Cancelled. What was done is stored. To go on: " + a.commands().Action(resumption(a.args, batch.NeedsResume))
	case app.BatchEnded:
		text = "The work had already ended. To see how: " + attach
	}
	return a.print(batch, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, view.Clean(text))
		return err
	})
}
