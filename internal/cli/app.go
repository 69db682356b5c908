package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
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
	// failure is why the command will exit with 2 although it prints a result.
	failure error
	// consulted has the runs that the command has drawn on.
	consulted *store.Consulted

	loaded *project.Project
	opened *results.Store
}

// project reads the project's files, once.
func (a *program) project() (_ *project.Project, err error) {
	if a.loaded == nil {
		a.loaded, err = project.Load(a.dir)
	}
	return a.loaded, err
}

// store opens the project's store, once, and reads in its saved labels. Main closes it.
func (a *program) store(ctx context.Context) (*results.Store, error) {
	if a.opened != nil {
		return a.opened, nil
	}
	p, err := a.project()
	if err != nil {
		return nil, err
	}
	a.opened, err = app.Open(ctx, a.location(p), openStore)
	return a.opened, err
}

// openStore is replaced by the tests that run every script on PostgreSQL.
var openStore = store.Open

func (a *program) location(p *project.Project) store.Location {
	at := p.Location()
	at.Warn = a.tell
	return at
}

func (a *program) close() error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close()
}
