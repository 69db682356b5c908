package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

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
		RunE: a.onFinding(func(_ context.Context, s *failure.Analysis, name string) (*failure.Finding, error) {
			return s.Finding(name)
		}),
	}, &cobra.Command{
		Use:     "freeze FINDING",
		Short:   "Check a finding against its runs, and close it for good",
		Example: "  assay findings freeze v2-skips-asking",
		Args:    takes(1, 1),
		RunE: a.onFinding(func(ctx context.Context, s *failure.Analysis, name string) (*failure.Finding, error) {
			return s.Freeze(ctx, name)
		}),
	})
	return a.alone(cmd, a.studying(func(_ context.Context, s *failure.Analysis, _ []string) error {
		findings, err := s.Findings()
		return unlessAltered(printedAs(a, "findings", findings, err, view.Findings), findings...)
	}))
}

func unlessAltered(err error, findings ...*failure.Finding) error {
	if err == nil && slices.ContainsFunc(findings, func(f *failure.Finding) bool { return f.State == failure.Altered }) {
		return errNegative
	}
	return err
}

func (a *program) onFinding(do func(context.Context, *failure.Analysis, string) (*failure.Finding, error)) commandFunc {
	return a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
		f, err := do(ctx, s, args[0])
		return unlessAltered(printed(a, f, err, view.FindingInFull), f)
	})
}

func (a *program) writeFindingCommand() *cobra.Command {
	var c failure.Claim
	cmd := &cobra.Command{
		Use:   "write FINDING",
		Short: "Write or change a draft finding, measuring its mode afresh",
		Example: `  assay findings write v2-skips-asking --mode unconfirmed-transfer --arm v2 \
    --claim "v2 moves money without asking in at least one case in five" \
    --uncertainty "The cases are made up"`,
		Args: takes(1, 1),
		RunE: a.onFinding(func(ctx context.Context, s *failure.Analysis, name string) (*failure.Finding, error) {
			c.Name = name
			return s.Write(ctx, c)
		}),
	}
	cmd.Flags().StringVar(&c.Mode, "mode", "", "the failure mode that it is about")
	cmd.Flags().StringVar(&c.Claim, "claim", "", "what was learnt")
	cmd.Flags().StringVar(&c.Uncertainty, "uncertainty", "", "what the intervals do not cover")
	cmd.Flags().StringArrayVar(&c.Arms, "arm", nil, "an arm or a run; may be repeated (default: all with a prevalence)")
	return cmd
}
