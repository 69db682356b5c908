package app

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// featureSchemas are those of the files that the project does not read itself.
var featureSchemas = project.Named[func() *jsonschema.Schema]{
	{Name: "contract", Spec: contract.Schema},
	{Name: "failure-mode", Spec: failure.ModeSchema},
	{Name: "finding", Spec: failure.FindingSchema},
}

// SchemaNames lists the kinds of file that have a schema. The first is the project's own.
func SchemaNames() []string { return append(project.SchemaNames(), featureSchemas.Names()...) }

// Schemas returns the JSON Schema of every kind of file.
func Schemas() project.Named[*jsonschema.Schema] {
	all := project.Schemas()
	for _, feature := range featureSchemas {
		all = append(all, project.Entry[*jsonschema.Schema]{Name: feature.Name, Spec: feature.Spec()})
	}
	return all
}

// Schema returns the JSON Schema of one kind of file.
func Schema(name string) (*jsonschema.Schema, error) {
	schema, ok := Schemas().Get(name)
	if !ok {
		return nil, notice.Errorf(notice.NotFound, "there is no schema named %q%s", name, yamlfile.Choices(name, SchemaNames()))
	}
	return schema, nil
}
