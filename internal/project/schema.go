package project

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// fileKind is a kind of YAML that people write.
type fileKind struct {
	title string
	// zero is a value of the type that it is read into.
	zero any
}

var fileKinds = Named[fileKind]{
	{"project", fileKind{"An assay project: " + FileName, file{}}},
	{"arm", fileKind{"An arm in its own file: data/configs/NAME.yaml", armKeys{}}},
	{"model", fileKind{"A model in its own file: data/models/NAME.yaml", model.Spec{}}},
	{"judge", fileKind{"A judge, or one of an item's expectations", judge.Spec{}}},
	{"goal", fileKind{"A goal: " + GoalsFolder + "/GOAL.yaml", Goal{}}},
	{"goal-policy", fileKind{"When goals are required: " + GoalsFolder + "/policy.yaml", GoalPolicy{}}},
	{"round", fileKind{"A round: " + RoundsFolder + "/GOAL/rN.yaml", Round{}}},
}

// SchemaNames lists what [Schemas] describes, the project file first.
func SchemaNames() []string { return fileKinds.Names() }

// Schemas returns the JSON Schema of each kind of file.
func Schemas() (all Named[*jsonschema.Schema]) {
	for _, kind := range fileKinds {
		schema := yamlfile.Schema(kind.Spec.zero)
		schema.Title = kind.Spec.title
		all = append(all, Entry[*jsonschema.Schema]{kind.Name, schema})
	}
	return all
}
