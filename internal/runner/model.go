package runner

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// Model returns one of the project's models, whose calls are under the runner's
// cap and redaction. The ID is the redactor's, for a cache's keys.
func (r *Runner) Model(name string) (*model.Model, evidence.ID, error) {
	model, err := r.models.Get(name)
	return model, r.calls.RedactorID(), err
}
