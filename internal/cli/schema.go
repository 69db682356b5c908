package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// featureSchemas are those of the files that the project does not read itself.
var featureSchemas = project.Named[func() *jsonschema.Schema]{
	{Name: "contract", Spec: contract.Schema},
	{Name: "failure-mode", Spec: failure.ModeSchema},
	{Name: "finding", Spec: failure.FindingSchema},
}

// Schemas returns all that the schema command can print, by name.
func Schemas() project.Named[*jsonschema.Schema] {
	all := project.Schemas()
	for _, feature := range featureSchemas {
		all = append(all, project.Entry[*jsonschema.Schema]{Name: feature.Name, Spec: feature.Spec()})
	}
	return all
}

func (a *program) schemaCommand() *cobra.Command {
	names := append(project.SchemaNames(), featureSchemas.Names()...)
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
			name := append(args, names[0])[0]
			schema, ok := Schemas().Get(name)
			if !ok {
				return fmt.Errorf("there is no schema named %q%s", name, yamlfile.Choices(name, names))
			}
			a.asJSON = true
			return a.print(schema, func(io.Writer) error { return nil })
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}
