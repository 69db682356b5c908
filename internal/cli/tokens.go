package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app/token"
	"github.com/assay-eval/assay/internal/view"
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
	result := struct {
		Name  string     `json:"name"`
		Role  token.Role `json:"role"`
		Token string     `json:"token"`
	}{Role: token.Viewer}
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token for one person, and print it once",
		Long: `Print a new token, of which only a hash is stored. The name goes on the holder's labels and
reviews, and in the log of reads of the test split. A viewer reads; a labeller also labels and reviews.`,
		Example: "  assay tokens create ada --role labeller",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st, err := a.store(cmd.Context())
			if err != nil {
				return err
			}
			result.Name = args[0]
			if result.Token, err = token.Create(st.Store, result.Name, result.Role); err != nil {
				return err
			}
			return a.print(result, func(w io.Writer) error {
				a.tell(fmt.Sprintf("This %s's token for %s is shown only now. They paste it into the page that assay ui --shared serves.", result.Role, result.Name))
				_, err := fmt.Fprintln(w, result.Token)
				return err
			})
		},
	}
	cmd.Flags().Var(newChoice(&result.Role, token.Viewer, token.Labeller), "role", "what the holder may do")
	return cmd
}

func (a *program) tokensListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the tokens by name",
		Example: "  assay tokens list",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			st, err := a.store(cmd.Context())
			if err != nil {
				return err
			}
			var result struct {
				Tokens []token.Holder `json:"tokens"`
			}
			if result.Tokens, err = token.List(cmd.Context(), st.Store); err != nil {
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
			st, err := a.store(cmd.Context())
			if err != nil {
				return err
			}
			if err := token.Revoke(cmd.Context(), st.Store, args[0]); err != nil {
				return err
			}
			result := struct {
				Revoked string `json:"revoked"`
			}{args[0]}
			return a.printPage(result, func(p *view.Page) { p.Lead("Revoked the token of %s.", result.Revoked) })
		},
	}
}
