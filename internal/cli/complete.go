package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/project"
)

// addCompletions makes the shell offer the project's own names for the flags
// that take one, in every command below cmd.
func (a *program) addCompletions(cmd *cobra.Command) {
	for flag, names := range map[string]func(*project.Project) []string{
		"arm":        func(p *project.Project) []string { return p.Arms.Names() },
		"evaluation": func(p *project.Project) []string { return p.Evaluations.Names() },
		"goal":       func(p *project.Project) []string { return p.Goals.Names() },
		"criterion":  func(p *project.Project) []string { return p.Criteria.Names() },
	} {
		if cmd.Flags().Lookup(flag) == nil {
			continue
		}
		// This fails only for a flag that has its own completion, which then stands.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			p, err := a.app().Project()
			if err != nil {
				return nil, cobra.ShellCompDirectiveError
			}
			return names(p), cobra.ShellCompDirectiveNoFileComp
		})
	}
	for _, sub := range cmd.Commands() {
		a.addCompletions(sub)
	}
}
