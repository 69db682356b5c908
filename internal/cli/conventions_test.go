package cli_test

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/cli"
)

func TestCommandsAreAlike(t *testing.T) {
	servers, shorthands := []string{"ui", "worker"}, map[string]string{}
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
		})
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(cli.Commands())
}
