package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/notice"
)

// applyConventions gives a command, and those below it, what all have in common.
func applyConventions(cmd *cobra.Command) {
	if !cmd.Runnable() {
		refuseUnknownSubcommands(cmd)
		// With it, a mistyped subcommand is what gets blamed.
		cmd.Flags().Bool("json", false, "")
		cmd.Flags().Lookup("json").Hidden = true
	}
	if arm := cmd.Flags().Lookup("arm"); arm != nil && cmd.Use == cmd.Name() && !cmd.HasSubCommands() {
		takeArms(cmd, arm)
	}
	checkUsage(cmd)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "string" {
			flag.Value = &once{Value: flag.Value}
		}
		applyRule(flag)
		describe(flag)
	})
	for _, sub := range cmd.Commands() {
		applyConventions(sub)
	}
}

// checkUsage makes usage errors of the faults that cobra finds in arguments and in
// the choice of flags.
func checkUsage(cmd *cobra.Command) {
	checkArguments := cmd.Args
	if checkArguments == nil {
		checkArguments = cobra.ArbitraryArgs
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := checkArguments(cmd, args)
		if err == nil {
			err = cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		}
		if err != nil && notice.CodeOf(err) == notice.Failed {
			return usageError(cmd, err)
		}
		return err
	}
}

// refuseUnknownSubcommands makes a mistyped subcommand an error. Left alone,
// cobra prints the help of a command that only groups others, and exits 0.
func refuseUnknownSubcommands(cmd *cobra.Command) {
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return noSuchCommand(cmd, args[0])
	}
}

// takeArms lets a command that has no other arguments be given arms without --arm.
func takeArms(cmd *cobra.Command, arm *pflag.Flag) {
	cmd.Use += " [ARM]"
	if _, repeatable := arm.Value.(pflag.SliceValue); repeatable {
		cmd.Use += "..."
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			if err := cmd.Flags().Set(arm.Name, arg); err != nil {
				return usageError(cmd, err)
			}
		}
		return nil
	}
}
