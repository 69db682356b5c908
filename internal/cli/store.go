package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/store"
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
			return a.copyStore(cmd.Context(), to == "postgres")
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

func (a *program) copyStore(ctx context.Context, toServer bool) (err error) {
	p, err := a.project()
	if err != nil {
		return err
	}
	if p.Database == "" {
		return errors.New("the project names no PostgreSQL database: set database: in assay.yaml, or ASSAY_DATABASE_URL")
	}
	shared, err := a.store(ctx)
	if err != nil {
		return err
	}
	local, err := store.OpenSQLite(ctx, p.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, local.Close()) }()

	from, to := shared.Store, local
	target, remedy := filepath.Join(p.Dir, store.Folder), "move that folder away first"
	if toServer {
		from, to = local, shared.Store
		target, remedy = shared.Server().String(), "give the project another name: in assay.yaml"
	}
	copied, err := store.Copy(ctx, from, to)
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%s: %w; %s. Nothing was changed", target, err, remedy)
	}
	if err != nil {
		return err
	}
	return a.printPage(copied, func(p *view.Page) {
		p.Lead("Copied %s (%s in all) to %s.", view.Plural(copied.Runs, "run"), view.Plural(copied.Rows, "row"), target)
		p.Next(view.Step{Command: view.Command("runs")})
	})
}
