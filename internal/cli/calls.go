package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/notice"
)

// addCalls gives a command the flags that limit its calls. While they are made, it
// shows their progress and lets Ctrl-C stop them.
func (a *program) addCalls(cmd *cobra.Command, calls *app.Calls) {
	cmd.Flags().IntVar(&calls.Concurrency, "concurrency", 0, "calls at a time (default: run.concurrency)")
	cmd.Flags().Float64Var(&calls.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	calls.Watch = a.watch
}

// watch is the terminal's [app.Watcher].
func (a *program) watch(ctx context.Context, current func() app.Progress) (_ context.Context, stop func()) {
	ctx, stopListening := a.interruptible(ctx)
	stopDrawing := a.drawProgress(current)
	return ctx, func() {
		stopDrawing()
		stopListening()
	}
}

// withResume adds to the error of stopped work the command that continues it.
// It returns any other error as it is.
func (a *program) withResume(err error) error {
	stopped, early := errors.AsType[*app.Stopped](err)
	if !early {
		return err
	}
	return notice.Errorf(notice.Stopped, "%w", stopped).
		Advise("What was done is stored. To go on: %s", resumeCommand(a.args, stopped.NeedsResume))
}
