package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/summary"
)

// CompareOptions adjust a comparison. The zero CompareOptions compare every criterion
// and every metric of yours, on all the cases.
type CompareOptions struct {
	Cases
	// Measures are the criteria and metrics that decide.
	Measures []string
	// Better is "higher" or "lower", for a single measure. The default is its own direction.
	Better string
	// AsJudged goes by the judge even where there are labels.
	AsJudged bool
	// Detect is the smallest difference that matters, for the cases still needed.
	Detect float64
	// Flipped is how many of the cases that flipped to read.
	Flipped int
}

// Comparison is what assay compare --json prints.
type Comparison struct {
	summary.Comparison
	// OutOfDate lists the runs whose arm has changed since.
	OutOfDate []summary.Outdated `json:"out_of_date,omitempty"`
}

// Compare tests run b against run a, case by case, and calls nothing. They are named as
// in [Project.Report], so "bot~1" and "bot" give the effect of the last change to bot.
//
// A verdict of WORSE is not an error. An incomplete run is, and so is having nothing
// to compare: the comparison then comes with the error, and is no verdict.
func (p *Project) Compare(ctx context.Context, a, b string, o CompareOptions) (Comparison, error) {
	c, err := p.app.Compare(ctx, app.CompareRequest{
		Comparing: app.Comparing{Selection: o.of(a, b), Measures: o.Measures, Better: o.Better, AsJudged: o.AsJudged, Detect: o.Detect},
		Flipped:   o.Flipped,
	})
	if err != nil {
		return Comparison{}, explained(err)
	}
	return Comparison{Comparison: c.Comparison, OutOfDate: c.OutOfDate}, explained(c.Check())
}
