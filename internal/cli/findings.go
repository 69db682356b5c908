package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) findingsCommand() *cobra.Command {
	cmd := a.parentCommand(&cobra.Command{
		Use:   "findings",
		Short: "Record claims about failure modes, with what they rest on",
		Long: `A finding is a claim with its scope, measurements, uncertainty and links to traces, kept
in ` + failure.FindingFolder + `. Alone, this lists them, and exits 1 if a frozen one has changed.`,
		Example: `  assay findings
  assay findings write v2-skips-asking --mode unconfirmed-transfer --claim "v2 often does not ask"
  assay findings freeze v2-skips-asking`,
	}, a.writeFindingCommand(), &cobra.Command{
		Use:     "show FINDING",
		Short:   "Show a finding; exits 1 if it has changed since it was frozen",
		Example: "  assay findings show v2-skips-asking",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printFinding(a.app().Finding(cmd.Context(), args[0]))
		},
	}, &cobra.Command{
		Use:     "freeze FINDING",
		Short:   "Check a finding against its runs, and close it for good",
		Example: "  assay findings freeze v2-skips-asking",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printFinding(a.app().FreezeFinding(cmd.Context(), args[0]))
		},
	})
	return a.alone(cmd, func(cmd *cobra.Command, _ []string) error {
		list, err := a.app().Findings(cmd.Context())
		if err != nil {
			return err
		}
		return negativeIf(list.Altered(), a.printPage(list, func(p *view.Page) { view.Findings(p, list.Findings) }))
	})
}

// negativeIf returns err, or else [errNegative] if the answer that was printed is negative.
func negativeIf(negative bool, err error) error {
	if err == nil && negative {
		return errNegative
	}
	return err
}

// printFinding prints a finding, unless getting it failed.
func (a *program) printFinding(f app.Finding, err error) error {
	if err != nil {
		return err
	}
	return negativeIf(f.Altered(), a.printPage(f, func(p *view.Page) { view.FindingInFull(p, f.Finding) }))
}

func (a *program) writeFindingCommand() *cobra.Command {
	var request app.WriteFindingRequest
	var uncertainty string
	cmd := &cobra.Command{
		Use:   "write FINDING",
		Short: "Write or change a draft finding, measuring its mode afresh",
		Example: `  assay findings write v2-skips-asking --mode unconfirmed-transfer --arm v2 \
    --claim "v2 moves money without asking in at least one case in five" \
    --uncertainty "The cases are made up"`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			if cmd.Flags().Changed("uncertainty") {
				request.Uncertainty = &uncertainty
			}
			return a.printFinding(a.app().WriteFinding(cmd.Context(), request))
		},
	}
	cmd.Flags().StringVar(&request.Mode, "mode", "", "the failure mode that it is about")
	cmd.Flags().StringVar(&request.Claim, "claim", "", "what was learnt")
	cmd.Flags().StringVar(&uncertainty, "uncertainty", "", "what the intervals do not cover")
	cmd.Flags().StringArrayVar(&request.Arms, "arm", nil, "an arm or a run; may be repeated (default: all with a prevalence)")
	return cmd
}
