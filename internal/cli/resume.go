package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/notice"
)

// withResume adds to the error of stopped work the action that continues it.
// It returns any other error as it is.
func (a *program) withResume(err error) error {
	stopped, early := errors.AsType[*app.Stopped](err)
	if !early {
		return err
	}
	return notice.Errorf(notice.Stopped, "%w", stopped).
		Advise("What was done is stored. To go on: %s", resumption(a.args, stopped.NeedsResume))
}

// notRepeated are the flags that say where a command started, or how.
var notRepeated = []string{"dir", "redo", "fresh", "resume"}

// resumption returns the action that continues the command with these arguments.
func resumption(args []string, needsResume bool) notice.Action {
	cmd, rest, err := Commands().Find(args)
	if err != nil || !cmd.HasParent() { // queued by a program, which has no command line
		return notice.Eval.On()
	}
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	action := operationOf(cmd).On()
	// Work has begun, so the flags are known to parse.
	_ = flags.ParseAll(rest, func(flag *pflag.Flag, value string) error {
		option := notice.Option(strings.ReplaceAll(flag.Name, "-", "_"))
		isSwitch := flag.NoOptDefVal != ""
		on, _ := strconv.ParseBool(value)
		switch {
		case slices.Contains(notRepeated, flag.Name):
		case !isSwitch:
			action = action.With(option, value)
		case on:
			action = action.Set(option)
		}
		return nil
	})
	action.Subject = flags.Args()
	if needsResume {
		action = action.Set(notice.Resume)
	}
	return action
}
