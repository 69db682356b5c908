package cli

import (
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/store"
)

// app is what the commands share. Results go to stdout and progress to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	asJSON         bool

	opened *store.Store
}

// store opens the project's store, once. Main closes it.
func (a *app) store(ctx context.Context) (_ *store.Store, err error) {
	if a.opened == nil {
		a.opened, err = store.OpenSQLite(ctx, a.dir)
	}
	return a.opened, err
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
