package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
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

// interruptible returns a context that the first Ctrl-C cancels. A second one
// ends the process at once.
func (a *program) interruptible(parent context.Context) (ctx context.Context, stop func()) {
	ctx, restore := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	silence := context.AfterFunc(ctx, func() {
		restore()
		fmt.Fprintln(a.stderr, "\nFinishing the calls in flight. Press Ctrl-C again to stop at once.")
	})
	return ctx, func() {
		silence()
		restore()
	}
}

func addDryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "count the calls and their cost, and make none")
}
