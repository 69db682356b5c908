package view

import (
	"cmp"
	"strings"

	"github.com/assay-eval/assay/internal/text/shell"
	"github.com/assay-eval/assay/notice"
)

// Commands spells actions as command lines that can be pasted.
type Commands struct {
	// Program starts assay as the user did, and in the same project. The default is "assay".
	Program string
}

// Action returns the command that does an action.
func (c Commands) Action(a notice.Action) string {
	return cmp.Or(c.Program, "assay") + " " + shell.Join(Arguments(a)...)
}

// Option returns an option's flag.
func (Commands) Option(o notice.Option) string { return flagOf(o) }

// Arguments returns the arguments of the command that does an action, unquoted.
func Arguments(a notice.Action) []string {
	args := append(strings.Split(string(a.Code), "."), a.Subject...)
	for _, argument := range a.Arguments {
		args = append(args, flagOf(argument.Option))
		if argument.Value != "" {
			args = append(args, argument.Value)
		}
	}
	return args
}

func flagOf(o notice.Option) string { return "--" + strings.ReplaceAll(string(o), "_", "-") }
