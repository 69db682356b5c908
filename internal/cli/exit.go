package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/render"
	"github.com/assay-eval/assay/internal/secret"
)

// errNegative is returned by a command that has printed a valid negative
// answer: WORSE, Reject, a mismatch, a finding or a failed verification.
var errNegative = errors.New("negative answer")

// exit prints an error and decides the exit code. Nothing else does either.
func (a *app) exit(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNegative):
		return 1
	default:
		fmt.Fprintln(a.stderr, "assay:", render.Clean(secret.ScrubMessage(err.Error())))
		return 2
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee: %s --help", err, cmd.CommandPath())
}

// takes checks the number of a command's arguments, and on a mismatch shows
// how the command is used.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("got %d arguments, but the usage is: %s", len(args), cmd.UseLine()))
		}
		return nil
	}
}
