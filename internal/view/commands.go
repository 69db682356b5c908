package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/shell"
	"github.com/assay-eval/assay/notice"
)

// Commands spells actions as command lines that can be pasted.
type Commands struct {
	// Program starts assay as the user did. The default is "assay".
	Program string
	// Dir is the project's folder, if it is not the current one.
	Dir string
}

// In returns the commands for the project in another folder.
func (c Commands) In(dir string) Commands { return Commands{Program: c.Program, Dir: dir} }

// Action returns the command that does an action.
func (c Commands) Action(a notice.Action) string {
	return c.Line(Arguments(a)...)
}

// Line returns the command that has these arguments.
func (c Commands) Line(args ...string) string {
	if c.Dir != "" && c.Dir != "." {
		args = append([]string{"-C", c.Dir}, args...)
	}
	return cmp.Or(c.Program, "assay") + " " + shell.Join(args...)
}

// Option returns an option's flag.
func (Commands) Option(o notice.Option) string { return flagOf(o) }

// Arguments returns the arguments of the command that does an action, unquoted.
func Arguments(a notice.Action) []string {
	if a.Code == notice.Help && !slices.Equal(a.Subject, []string{"all"}) {
		var words []string
		for _, operation := range a.Subject {
			words = append(words, strings.Split(operation, ".")...)
		}
		return append(words, "--help")
	}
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
