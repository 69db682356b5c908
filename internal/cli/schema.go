package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
)

func (a *program) schemaCommand() *cobra.Command {
	names := app.SchemaNames()
	cmd := &cobra.Command{
		Use:   "schema [NAME]",
		Short: "Print the JSON Schema of assay.yaml, for editors",
		Long: `schema prints a JSON Schema, which gives an editor completion and help for every key.
NAME is one of ` + strings.Join(names, ", ") + `. The default is ` + names[0] + `.

To use it in an editor that has the YAML language server, start assay.yaml with:

  # yaml-language-server: $schema=assay.schema.json`,
		Example:   "  assay schema > assay.schema.json",
		Args:      takes(0, 1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			schema, err := app.Schema(cmp.Or(cmp.Or(args...), names[0]))
			if err != nil {
				return err
			}
			a.asJSON = true
			return a.print(schema, func(io.Writer) error { return nil })
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}
