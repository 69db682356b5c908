package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/workspace"
)

// app is what the commands share. Results go to stdout and progress to stderr.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	asJSON         bool

	loaded *project.Project
	opened *store.Store
}

// project reads the project's files, once.
func (a *app) project() (_ *project.Project, err error) {
	if a.loaded == nil {
		a.loaded, err = project.Load(a.dir)
	}
	return a.loaded, err
}

// store opens the project's store, once, and reads in its saved labels. Main closes it.
func (a *app) store(ctx context.Context) (*store.Store, error) {
	if a.opened != nil {
		return a.opened, nil
	}
	p, err := a.project()
	if err != nil {
		return nil, err
	}
	a.opened, err = workspace.Open(ctx, a.location(p), openStore)
	return a.opened, err
}

// openStore is replaced by the tests that run every script on PostgreSQL.
var openStore = store.Open

func (a *app) location(p *project.Project) store.Location {
	at := p.Location()
	at.Warn = func(message string) { fmt.Fprintln(a.stderr, message) }
	return at
}

func (a *app) close() error {
	if a.opened == nil {
		return nil
	}
	return a.opened.Close()
}

// addJSONFlag gives a command the --json flag that [app.print] obeys.
func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}

// print writes a result as JSON under --json, and else calls text.
func (a *app) print(result any, text func(io.Writer) error) error {
	if !a.asJSON {
		return text(a.stdout)
	}
	err := json.MarshalWrite(a.stdout, result, jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = io.WriteString(a.stdout, "\n")
	}
	return err
}
