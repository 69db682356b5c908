package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) verifyCommand() *cobra.Command {
	var request app.VerifyRequest
	cmd := &cobra.Command{
		Use:   "verify REPORT",
		Short: "Recompute a gate's report, with no project or database",
		Long: `Recompute all that a report claims, from the rows up if it is a bundle.

That shows that the file is consistent. To know that it is also the one you were
promised, give the digest or the public key that you trust.

Exits 0 if the report is true, whatever its decision, and 1 if it is not.`,
		Example: `  assay verify report.json
  assay verify report.json --key release.pub`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Path = args[0]
			v, err := a.app().Verify(cmd.Context(), request)
			if err != nil {
				return err
			}
			if v.Details != nil {
				view.SpellDecision(v.Details, a.commands())
			}
			err = a.printPage(v, func(p *view.Page) { view.Verification(p, v) })
			if err == nil && !v.Verified {
				return errNegative
			}
			return err
		},
	}
	cmd.Flags().StringVar(&request.Digest, "digest", "", "the digest that the report must have, as gate printed it")
	cmd.Flags().StringVar(&request.PublicKey, "key", "", "the public key that must have signed it")
	// An unset variable in a script must not turn a check off.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("digest") && request.Digest == "" || cmd.Flags().Changed("key") && request.PublicKey == "" {
			return notice.Errorf(notice.InvalidRequest, "--digest or --key is empty: give it a value, or leave it out")
		}
		return nil
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) keygenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keygen NAME",
		Short: "Make a key pair for signing reports",
		Long: `Write a new Ed25519 private key to NAME.key and its public key to NAME.pub, as PEM.
Keep the first secret and out of git. An existing file is never replaced.`,
		Example: "  assay keygen release",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			paths, err := a.app().Keygen(args[0])
			if err != nil {
				return err
			}
			return a.printPage(paths, func(p *view.Page) {
				p.Text(view.Plain, "Keep %s secret and out of git: gate --sign takes it.", paths.Private)
				p.Text(view.Plain, "Give %s to whoever checks reports: verify --key takes it.", paths.Public)
			})
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}
