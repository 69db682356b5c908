package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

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
		Advise("What was done is stored. To go on: %s", a.resumeCommand(stopped.NeedsResume))
}

// folderFlag matches -C with its value attached.
var folderFlag = regexp.MustCompile(`^(-C.|--dir=)`)

// resumeCommand returns the command line that continues this one.
func (a *program) resumeCommand(needsResume bool) string {
	given := a.args
	var args []string
	for i := 0; i < len(given); i++ {
		switch arg := given[i]; {
		case arg == "-C" || arg == "--dir" || arg == "--redo":
			i++
		case arg != "--fresh" && arg != "--resume" && !strings.HasPrefix(arg, "--redo=") && !folderFlag.MatchString(arg):
			args = append(args, arg)
		}
	}
	if needsResume {
		args = append(args, "--resume")
	}
	return a.commands().Line(args...)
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
