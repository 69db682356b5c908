package cli_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/cli"
)

func TestCommandsAreAlike(t *testing.T) {
	servers, shorthands := []string{"ui", "worker"}, map[string]string{}
	goType := regexp.MustCompile(`^(string|u?int|float)`)
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && cmd.Flag("json") == nil && !slices.Contains(servers, cmd.Name()) {
			t.Errorf("%s does not take --json", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if other, seen := shorthands[flag.Name]; seen && other != flag.Shorthand {
				t.Errorf("%s shortens --%s to %q, and another command to %q", cmd.CommandPath(), flag.Name, flag.Shorthand, other)
			}
			shorthands[flag.Name] = flag.Shorthand
			if value, _ := pflag.UnquoteUsage(flag); goType.MatchString(value) {
				t.Errorf("%s says that --%s takes %s", cmd.CommandPath(), flag.Name, value)
			}
		})
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(cli.Commands())
}
