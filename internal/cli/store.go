package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) storeCommand() *cobra.Command {
	var to string
	copyCommand := &cobra.Command{
		Use:   "copy --to postgres|sqlite",
		Short: "Copy all the evidence between the SQLite file and the project's database",
		Long: `Copy every run, trace, verdict and label between the SQLite file in .assay and the PostgreSQL
database that the project names. Every ID stays the same. The target must be empty, and the
source is left as it is.`,
		Example: "  assay store copy --to postgres",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if to == "" {
				return usageError(cmd, errors.New("say which way to copy, with --to postgres or --to sqlite"))
			}
			copied, err := a.app().CopyStore(cmd.Context(), app.CopyStoreRequest{ToServer: to == "postgres"})
			if err != nil {
				return err
			}
			return a.printPage(copied, func(p *view.Page) { view.CopiedStore(p, copied) })
		},
	}
	copyCommand.Flags().Var(newChoice(&to, "postgres", "sqlite"), "to", "the store to fill")
	a.addJSONFlag(copyCommand)
	cmd := &cobra.Command{
		Use:   "store",
		Short: "Move evidence between SQLite and PostgreSQL",
	}
	cmd.AddCommand(copyCommand)
	return cmd
}
