package baseline

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// Deployed is what a deploy sheet says besides a run's manifest. A baseline keeps
// it, so that the sheet depends on neither the store nor later edits to the project.
type Deployed struct {
	// Aliases and Deployment are those of the model record.
	Aliases    []string          `json:"aliases"`
	Deployment *model.Deployment `json:"deployment"`
	// Builds are what the run's replies called the model.
	Builds []string `json:"builds"`
	// Unsent are the model record's settings that the arm did not send.
	Unsent map[string]evidence.Value `json:"unsent_settings"`
	// Reported has the values that the application gave for each key of its _meta.
	Reported map[string][]string `json:"reported"`
	// Reference names what the run was scored against.
	Reference string `json:"reference"`
	// RecordUnknown is true if the arm had changed, so that its model record was left out.
	RecordUnknown bool `json:"record_unknown,omitzero"`
}
