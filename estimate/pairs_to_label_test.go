package estimate_test

import (
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

func TestPairsToLabel(t *testing.T) {
	t.Parallel()
	var judged, combined, partly, wholly estimate.Result
	judged.Criterion, judged.Basis = "judged", estimate.AsJudged
	combined.Criterion, combined.Basis = evidence.All, estimate.AsJudged
	wholly.Criterion, wholly.Basis, wholly.Judged, wholly.LabelledPairs = "wholly", estimate.OwnLabels, &estimate.Test{}, 30
	partly = wholly
	partly.Criterion, partly.UnlabelledPairs = "partly", 5

	for want, criteria := range map[string][]estimate.Result{
		"judged": {partly, judged},
		"partly": {combined, wholly, partly},
		"":       {combined, wholly},
	} {
		if got, helps := estimate.PairsToLabel(criteria); got.Criterion != want || helps != (want != "") {
			t.Errorf("got %q and %t, want %q", got.Criterion, helps, want)
		}
	}
}
