package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/view"
)

// contract reads a contract, and opens the project if there is one: that of the
// working folder, or else the one that holds the contract.
func (a *program) contract(ctx context.Context, name string) (_ *contract.File, at contract.Place, err error) {
	folders := []string{a.dir}
	at.Project, err = a.project()
	if path, missing := contract.Locate(name, a.dir); errors.Is(err, project.ErrNotFound) && missing == nil {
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
	path, err := contract.Locate(name, folders...)
	if err != nil {
		return nil, at, err
	}
	file, err := contract.Load(path, at.Project)
	return file, at, err
}

func (a *program) contractCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:     "contract",
		Short:   "Write a release contract, freeze it, or see how it has changed",
		Example: "  assay contract init support\n  assay contract freeze support\n  assay contract diff support",
	}, a.contractInitCommand(), a.freezeCommand(), a.contractDiffCommand())
}

func (a *program) freezeCommand() *cobra.Command {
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
			return a.printPage(frozen, func(p *view.Page) { view.Frozen(p, frozen, args[0]) })
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the contract changes, in a sentence")
	return cmd
}

func (a *program) contractDiffCommand() *cobra.Command {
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
				err = a.printPage(changes, func(p *view.Page) { view.ContractDiff(p, changes) })
			}
			if err == nil && changes.Loosened > 0 {
				return errNegative
			}
			return err
		},
	}
}

func (a *program) diffContracts(ctx context.Context, names []string) (none contract.Comparison, err error) {
	var versions []*contract.Bound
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
				return none, fmt.Errorf("contract %s was never frozen: name two contracts, or run %s", file.ID(), view.Command("contract", "freeze", name))
			}
			versions = append(versions, &lock.Bound)
		}
		bound, err := file.Bind(ctx, at)
		if err != nil {
			return none, err
		}
		versions = append(versions, bound)
	}
	return contract.Compare(ctx, a.opened.Store, versions[0], versions[1])
}
