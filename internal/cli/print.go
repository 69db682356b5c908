package cli

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/render"
)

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

// printPage prints a result as JSON under --json, and else as the page that draw makes.
func (a *app) printPage(result any, draw func(*render.Page)) error {
	return a.print(result, func(w io.Writer) error { return a.writePage(w, "text", draw) })
}

// writePage writes the page that draw makes, as "markdown" or else in the style that suits w.
func (a *app) writePage(w io.Writer, format string, draw func(*render.Page)) error {
	style := a.style(w)
	if format == "markdown" {
		style = render.Style{Markdown: true}
	}
	page := render.NewPage(style)
	draw(page)
	return page.Print(w)
}

// tell writes a message about the work to stderr, where it stays out of the result.
func (a *app) tell(message string) { fmt.Fprintln(a.stderr, render.Clean(a.localize(message))) }
