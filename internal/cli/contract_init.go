package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) contractInitCommand() *cobra.Command {
	request := app.InitContractRequest{Name: "release"}
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a contract from the project's criteria",
		Long: `Write data/contracts/NAME.yaml, with a requirement for each criterion, and product.md if
there is none. NAME is release by default. Each threshold is 90%, for you to change: none
comes from results. A judge is corrected by labels if there are some, and else taken at its word.

It never overwrites a file.`,
		Example: "  assay contract init\n  assay contract init nightly --evaluation support",
		Args:    takes(0, 1),
	}
	cmd.Flags().StringVar(&request.Evaluation, "evaluation", "", "the evaluation or dataset that measures it (default: the only one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			request.Name = args[0]
		}
		result, err := a.app().InitContract(cmd.Context(), request)
		if err != nil {
			return withUsage(cmd, err)
		}
		return a.printPage(result, func(p *view.Page) { view.ContractStarted(p, result, request.Name) })
	}
	return cmd
}
