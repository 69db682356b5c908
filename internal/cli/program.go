package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
)

// program is what the commands share. Results go to stdout and progress to stderr.
type program struct {
	root           *cobra.Command
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	asJSON         bool
	// result is stdout for all that has a format.
	result *output
	// unwritten is the result under --json, until the command has ended.
	unwritten any
	// stale lists the out-of-date runs of the result being printed, until they are shown.
	stale []app.Outdated
	// keepResults is set by a command that serves many readers, before it calls [program.app].
	keepResults bool
	application *app.App
	// caller is nil unless the Python package runs the command.
	caller *callerLink
}

// app returns the project's operations. Main closes it.
func (a *program) app() *app.App {
	if a.application == nil {
		options := app.Options{Dir: a.dir, Notify: a.tellNotice, KeepResults: a.keepResults}
		if a.caller != nil {
			options.Given = a.caller.config
		}
		a.application = app.New(options)
	}
	return a.application
}

func (a *program) close() error {
	if a.application == nil {
		return nil
	}
	return a.application.Close()
}
