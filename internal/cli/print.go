package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/runner"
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
	if drawn, ok := result.(interface{ Outdated() []app.Outdated }); ok {
		a.consulted.Take()
		if !a.asJSON {
			a.stale = drawn.Outdated()
		}
	}
	if !a.asJSON {
		return text(a.result)
	}
	err := a.flushJSON(nil)
	a.unwritten = result
	return err
}

// flushJSON writes the result that was kept, with what else there is to say: which
// runs are out of date, and the error that the command ended with.
func (a *program) flushJSON(ending error) (err error) {
	result := a.unwritten
	if result == nil {
		return nil
	}
	a.unwritten = nil
	whole := remarks{Outdated: a.outdated()}
	if ending != nil && !errors.Is(ending, errNegative) {
		whole.Error = new(a.problem(ending))
	}
	if whole.Error == nil && len(whole.Outdated) == 0 {
		return a.writeJSON(result)
	}
	if whole.Result, err = json.Marshal(result, jsonOptions); err != nil {
		return err
	}
	if whole.Result.Kind() == '{' {
		return a.writeJSON(whole)
	}
	// A list has no place for remarks, and only an error is worth another shape.
	a.tellOutdated(whole.Outdated)
	if whole.Error == nil {
		return a.writeJSON(result)
	}
	return a.writeJSON(remarks{Error: whole.Error, List: whole.Result})
}

// remarks are the members that any command's JSON may have besides its own.
type remarks struct {
	// Error says why the exit code is 2.
	Error    *view.Problem     `json:"error,omitzero"`
	Outdated []runner.Outdated `json:"out_of_date,omitempty"`
	// List is the result, if it is a list and there is an error.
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
	page := view.NewPage(style)
	page.Warn(view.OutdatedRemarks(a.outdated())...)
	draw(page)
	return page.Print(w)
}

// tell writes a message about the work to stderr, where it stays out of the result.
func (a *program) tell(message string) { fmt.Fprintln(a.stderr, view.Clean(message)) }

func (a *program) tellNotice(n notice.Notice) { a.tell(n.Spell(a.commands())) }
