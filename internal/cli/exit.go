package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// errNegative is returned by a command that has printed a valid negative
// answer: WORSE, Reject, a mismatch, a finding or a failed verification.
var errNegative = errors.New("negative answer")

// exit prints an error and decides the exit code. Nothing else does either.
func (a *program) exit(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNegative):
		return 1
	default:
		fmt.Fprintln(a.stderr, "assay:", a.message(err))
		_ = a.explainFailure(cmd, err) // stderr has the cause, which may be stdout itself
		return 2
	}
}

// usageError says that a command was given wrongly, and points to its help.
func usageError(cmd *cobra.Command, err error) error {
	help := notice.Help.On()
	if cmd.HasParent() {
		help = operationOf(cmd).Help()
	}
	return notice.Errorf(notice.InvalidRequest, "%w%s", err, flagHint(cmd, err)).Advise("See: %s", help)
}

// operationOf returns the operation that a command below the root does.
func operationOf(cmd *cobra.Command) notice.Operation {
	if parent := cmd.Parent(); parent.HasParent() {
		return operationOf(parent) + "." + notice.Operation(cmd.Name())
	}
	return notice.Operation(cmd.Name())
}

// foreignFlags are other tools' names for our flags.
var foreignFlags = map[string]string{
	"no-cache": "fresh", "j": "concurrency", "max-concurrency": "concurrency", "c": "dir", "config": "dir",
	"n": "sample", "limit": "sample", "epochs": "repeats", "output": "out",
}

// flagHint names the flag that an unknown one was probably meant for.
func flagHint(cmd *cobra.Command, err error) string {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return ""
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	name := unknown.GetSpecifiedName()
	return yamlfile.Nearest("--"+cmp.Or(foreignFlags[name], name), known)
}

// takes checks the number of a command's arguments, and on a mismatch shows
// how the command is used.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("got %s, but the usage is: %s", view.Plural(len(args), "argument"), cmd.UseLine()))
		}
		return nil
	}
}
