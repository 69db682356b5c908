package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// everyday are the commands that the first page of help shows, in the order of their use.
var everyday = []string{"demo", "init", "validate", "eval", "report", "show", "runs", "compare", "labels", "ui", "contract", "gate"}

// addHelp keeps the root's help to the everyday commands, and leaves the rest to "help all".
func addHelp(root *cobra.Command) {
	fullUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd.HasParent() {
			return fullUsage(cmd)
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), everydayUsage(root))
		return err
	})
	root.SetHelpCommand(&cobra.Command{
		Use:     "help [all | COMMAND]",
		Short:   "Explain a command, or list them all",
		Example: "  assay help all\n  assay help labels draw",
		RunE: func(_ *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"all"}) {
				root.SetUsageFunc(fullUsage)
				args = nil
			}
			cmd, unknown, _ := root.Find(args) // what it cannot find is left in unknown
			if len(unknown) > 0 && cmd.HasSubCommands() {
				return noSuchCommand(cmd, unknown[0])
			}
			cmd.InitDefaultHelpFlag()
			cmd.InitDefaultVersionFlag()
			return cmd.Help()
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			cmd, _, _ := root.Find(args)
			return namesBelow(cmd), cobra.ShellCompDirectiveNoFileComp
		},
	})
}

func everydayUsage(root *cobra.Command) string {
	var usage strings.Builder
	fmt.Fprintf(&usage, "Usage:\n  assay [command]\n\nExamples:\n%s\n\nEveryday commands:\n", root.Example)
	for _, name := range everyday {
		cmd, _, _ := root.Find([]string{name})
		fmt.Fprintf(&usage, "  %-9s %s\n", name, cmd.Short)
	}
	fmt.Fprintf(&usage, "\nFlags:\n%s\n", root.LocalFlags().FlagUsages())
	usage.WriteString("\"assay help all\" lists the rest: imports, judges, rankings, failure analysis, goals and teams.\n")
	usage.WriteString("\"assay help COMMAND\" explains one.\n")
	return usage.String()
}

func namesBelow(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return names
}

func noSuchCommand(parent *cobra.Command, name string) error {
	if parent.HasParent() {
		return usageError(parent, fmt.Errorf("there is no command %q%s", name, yamlfile.Choices(name, namesBelow(parent))))
	}
	return notice.Errorf(notice.InvalidRequest, "there is no command %q%s", name, yamlfile.Nearest(name, namesBelow(parent))).
		Advise("%s lists them", notice.Help.On("all"))
}
