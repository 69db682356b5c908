package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/view"
)

// output is stdout, and knows whether a result has been written to it.
type output struct {
	io.Writer
	used bool
}

func (o *output) Write(p []byte) (int, error) {
	o.used = true
	return o.Writer.Write(p)
}

// problem words an error for the user.
func (a *program) problem(err error) view.Problem { return view.ProblemOf(err, a.commands()) }

// message is an error's text, with its advice.
func (a *program) message(err error) string { return a.problem(err).Message }

// explainFailure says why a command could not evaluate, on stdout and in the format
// that was asked for, since a CI summary or a script sees nothing else. JSON and
// JUnit are one document, so a result that was written has the cause in it already.
func (a *program) explainFailure(cmd *cobra.Command, cause error) error {
	switch format := askedFormat(cmd, a.args); {
	case format == "markdown":
		page := view.NewPage(view.Style{Markdown: true})
		view.Failure(page, cmd.CommandPath(), a.message(cause))
		if a.result.used {
			if _, err := io.WriteString(a.result, "\n"); err != nil {
				return err
			}
		}
		return page.Print(a.result)
	case a.result.used:
	case format == "json":
		return a.writeJSON(failureJSON{Error: new(a.problem(cause))})
	case format == "junit":
		junit := view.NewJUnit(a.result)
		junit.Failure(cmd.CommandPath(), a.message(cause))
		return junit.Close()
	}
	return nil
}

// askedFormat reads the arguments themselves, as the fault may be in a flag that
// comes before the format and stopped their parsing.
func askedFormat(cmd *cobra.Command, args []string) (format string) {
	var offered string // import has a --format too, for what it reads
	if flag := cmd.Flags().Lookup("format"); flag != nil {
		offered = flag.Value.Type()
	}
	for i, arg := range args {
		value, named := strings.CutPrefix(arg, "--format=")
		if arg == "--format" && i+1 < len(args) {
			value, named = args[i+1], true
		}
		value = strings.ToLower(value)
		switch {
		case arg == "--":
			return format
		case named && strings.Contains("|"+offered+"|", "|"+value+"|"):
			format = value
		case (arg == "--json" || arg == "--json=true") && (cmd.Flags().Lookup("json") != nil || cmd.HasSubCommands()):
			format = "json"
		}
	}
	return format
}
