package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/release"
	"github.com/assay-eval/assay/internal/render"
)

// contract reads a contract, and opens the project if there is one: that of the
// working folder, or else the one that holds the contract.
func (a *app) contract(ctx context.Context, name string) (_ *release.File, at release.Place, err error) {
	folders := []string{a.dir}
	at.Project, err = a.project()
	if path, missing := release.Locate(name, a.dir); errors.Is(err, project.ErrNotFound) && missing == nil {
		a.dir = filepath.Dir(path)
		at.Project, err = a.project()
	}
	if err == nil {
		folders = append(folders, at.Project.Dir)
		at.Store, err = a.store(ctx)
	}
	if err != nil && !errors.Is(err, project.ErrNotFound) {
		return nil, at, err
	}
	path, err := release.Locate(name, folders...)
	if err != nil {
		return nil, at, err
	}
	file, err := release.Load(path, at.Project)
	return file, at, err
}

func (a *app) contractCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:     "contract",
		Short:   "Write a release contract, freeze it, or see how it has changed",
		Example: "  assay contract init support\n  assay contract freeze support\n  assay contract diff support",
	}, a.contractInitCommand(), a.freezeCommand(), a.contractDiffCommand())
}

func (a *app) freezeCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "freeze CONTRACT",
		Short: "Fix a contract before any candidate is seen",
		Long: `Write a contract's digests to a lock file beside it. A gate then refuses a contract,
dataset, judge, price or baseline that has drifted from them.

Freezing again records what changed. A loosening needs --reason: that includes any change
to a criterion, judge or metric, and dropping or editing a case. Adding cases does not.`,
		Example: `  assay contract freeze support
  assay contract freeze support --reason "legal agreed to 3 s for long documents"`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, at, err := a.contract(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			frozen, err := file.Freeze(cmd.Context(), at, reason)
			if err != nil {
				return err
			}
			return a.printPage(frozen, func(p *render.Page) { render.Frozen(p, frozen, args[0]) })
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the contract changes, in a sentence")
	return cmd
}

func (a *app) contractDiffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff [OLD] CONTRACT",
		Short: "List a contract's changes, and call out each loosening",
		Long: `Compare a contract with an earlier one, or with itself as it was frozen.

Exits 1 if anything is loosened.`,
		Example: `  assay contract diff support
  assay contract diff old.yaml new.yaml`,
		Args: takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := a.diffContracts(cmd.Context(), args)
			if err == nil {
				err = a.printPage(changes, func(p *render.Page) { render.ContractDiff(p, changes) })
			}
			if err == nil && changes.Loosened > 0 {
				return errNegative
			}
			return err
		},
	}
}

func (a *app) diffContracts(ctx context.Context, names []string) (none release.Comparison, err error) {
	var versions []*release.Bound
	for _, name := range names {
		file, at, err := a.contract(ctx, name)
		if err != nil {
			return none, err
		}
		if len(names) == 1 {
			lock, err := file.Lock()
			if err != nil {
				return none, err
			}
			if lock == nil {
				return none, fmt.Errorf("contract %s was never frozen: name two contracts, or run %s", file.ID(), render.Command("contract", "freeze", name))
			}
			versions = append(versions, &lock.Bound)
		}
		bound, err := file.Bind(ctx, at)
		if err != nil {
			return none, err
		}
		versions = append(versions, bound)
	}
	return release.Compare(ctx, a.opened, versions[0], versions[1])
}
