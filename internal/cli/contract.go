package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

// findContract moves to the contract's project if the working folder is in none, and
// returns the name that finds it. It comes before [program.app].
func (a *program) findContract(name string) string {
	a.dir, name = app.ProjectOfContract(a.dir, name)
	return name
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
			request := app.FreezeContractRequest{Contract: a.findContract(args[0]), Reason: reason}
			frozen, err := a.app().FreezeContract(cmd.Context(), request)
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
			var request app.DiffContractRequest
			if len(args) == 2 {
				request.Old = a.findContract(args[0])
			}
			request.Contract = a.findContract(args[len(args)-1])
			changes, err := a.app().DiffContract(cmd.Context(), request)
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
