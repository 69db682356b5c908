package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/summary"
)

// ImproveOptions choose the judge to improve. The zero ImproveOptions take the only
// criterion that is not an exact check, on the run with the most labels, and write nothing.
type ImproveOptions struct {
	Criterion, Arm, Evaluation string
	// Model names the model that writes the proposals. The default is the judge's own.
	Model string
	// Proposals is how many to ask for. The default is 4.
	Proposals int
	// Write puts the instructions in assay.yaml, if their gain is shown. Open the
	// project again to use them.
	Write       bool
	Concurrency int
	MaxCostUSD  float64
}

// Improvement is what assay judges improve --json prints.
type Improvement struct {
	summary.Improvement
	// OutOfDate lists the runs whose arm has changed since.
	OutOfDate []summary.Outdated `json:"out_of_date,omitempty"`
}

// ImproveJudge has a model propose instructions for a judge from the labels of the train
// and dev splits, and tests the best of them on the labels of the test split.
//
// Finding no gain is not an error: look at the Outcome. Too few labels is one, and so is a
// call that did not get through. What was paid for is stored either way.
func (p *Project) ImproveJudge(ctx context.Context, o ImproveOptions) (Improvement, error) {
	result, err := p.app.ImproveJudge(ctx, app.ImproveJudgeRequest{
		LabelSubject: app.LabelSubject{Arm: o.Arm, Evaluation: o.Evaluation, Criterion: o.Criterion},
		Model:        o.Model, Proposals: o.Proposals, Write: o.Write,
		Calls: app.Calls{Concurrency: o.Concurrency, MaxCostUSD: o.MaxCostUSD},
	})
	return Improvement{result.Improvement, result.OutOfDate}, explained(err)
}
