package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/app/token"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func (a *program) tokensCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:   "tokens",
		Short: "Say who may use a shared UI",
		Example: `  assay tokens create ada --role labeller
  assay tokens list
  assay tokens revoke ada`,
	}, a.tokensCreateCommand(), a.tokensListCommand(), a.tokensRevokeCommand())
}

func (a *program) tokensCreateCommand() *cobra.Command {
	request := app.CreateTokenRequest{Role: token.Viewer}
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token for one person, and print it once",
		Long: `Print a new token, of which only a hash is stored. The name goes on the holder's labels and
reviews, and in the log of reads of the test split. A viewer reads; a labeller also labels and reviews.`,
		Example: "  assay tokens create ada --role labeller",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			result, err := a.app().CreateToken(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.print(result, func(w io.Writer) error {
				a.tellNotice(notice.New(notice.ShownOnce, result.Name, "This %s's token for %s is shown only now.", result.Role, result.Name).
					Advise("They paste it into the page that %s serves.", notice.UI.On().Set(notice.Shared)))
				_, err := fmt.Fprintln(w, result.Token)
				return err
			})
		},
	}
	cmd.Flags().Var(newChoice(&request.Role, token.Viewer, token.Labeller), "role", "what the holder may do")
	return cmd
}

func (a *program) tokensListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the tokens by name",
		Example: "  assay tokens list",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := a.app().Tokens(cmd.Context())
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.Tokens(p, result.Tokens) })
		},
	}
}

func (a *program) tokensRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a token at once; the labels made with it stay",
		Example: "  assay tokens revoke ada",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.app().RevokeToken(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { p.Lead("Revoked the token of %s.", result.Name) })
		},
	}
}
