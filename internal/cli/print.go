package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// addJSONFlag gives a command the --json flag that [program.print] obeys.
func (a *program) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}

// print calls text, or under --json keeps the result for [program.flushJSON], since a
// command may still fail after it has a result.
func (a *program) print(result any, text func(io.Writer) error) error {
	if a.caller != nil {
		if err := a.caller.keepResult(result); err != nil {
			return err
		}
	}
	if !a.asJSON {
		if drawn, ok := result.(interface{ Outdated() []app.Outdated }); ok {
			a.stale = drawn.Outdated()
		}
		return text(a.result)
	}
	err := a.flushJSON(nil)
	a.unwritten = result
	return err
}

// flushJSON writes the result that was kept, with the error that the command ended with.
func (a *program) flushJSON(ending error) error {
	result := a.unwritten
	if result == nil {
		return nil
	}
	a.unwritten = nil
	if ending == nil || errors.Is(ending, errNegative) {
		return a.writeJSON(result)
	}
	encoded, err := json.Marshal(result, jsonOptions)
	if err != nil {
		return err
	}
	failed := failureJSON{Error: new(a.problem(ending))}
	if jsontext.Value(encoded).Kind() == '{' {
		failed.Result = encoded
	} else {
		failed.List = encoded
	}
	return a.writeJSON(failed)
}

// failureJSON is what a command prints as JSON when it exits with 2.
type failureJSON struct {
	Error *view.Problem `json:"error"`
	// List is the result if that is a list, and Result if it is an object.
	List   jsontext.Value `json:"result,omitzero"`
	Result jsontext.Value `json:",embed"`
}

var jsonOptions = json.JoinOptions(jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func (a *program) writeJSON(value any) error {
	err := json.MarshalWrite(a.result, value, jsonOptions)
	if err == nil {
		_, err = io.WriteString(a.result, "\n")
	}
	return err
}

// printPage prints a result as JSON under --json, and else as the page that draw makes.
func (a *program) printPage(result any, draw func(*view.Page)) error {
	return a.print(result, func(w io.Writer) error { return a.writePage(w, "text", draw) })
}

// writePage writes the page that draw makes, as "markdown" or else in the style that suits w.
func (a *program) writePage(w io.Writer, format string, draw func(*view.Page)) error {
	style := a.style(w)
	if w == a.result {
		style = a.style(a.stdout)
	}
	if format == "markdown" {
		style = view.Style{Markdown: true}
	}
	warnings := view.OutdatedRemarks(a.takeStale())
	write := func(style view.Style, w io.Writer) error {
		page := view.NewPage(style)
		page.Warn(warnings...)
		draw(page)
		return page.Print(w)
	}
	if a.caller != nil {
		var markdown strings.Builder
		if err := write(view.Style{Markdown: true, Commands: style.Commands}, &markdown); err != nil {
			return err
		}
		a.caller.outcome.HTML = view.NotebookHTML(markdown.String())
	}
	return write(style, w)
}

// tell writes a message about the work to stderr, where it stays out of the result.
func (a *program) tell(message string) { fmt.Fprintln(a.stderr, view.Clean(message)) }

func (a *program) tellNotice(n notice.Notice) { a.tell(n.Spell(a.commands())) }
