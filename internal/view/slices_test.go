package view_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func TestSurelyWeakSlicesComeFirstAndThoseWithNoRateLast(t *testing.T) {
	c := &summary.CriterionReport{Slices: []summary.Slice{
		{Tag: "all unknown", Judged: stats.Estimate{Point: math.NaN()}},
		{Tag: "small", Judged: stats.Estimate{Point: 0.5, Low: 0.1, High: 0.9, N: 2}},
		{Tag: "weak", Judged: stats.Estimate{Point: 0.6, Low: 0.5, High: 0.7, N: 100}},
	}}
	var tags []string
	for _, slice := range view.WeakestSlices(c) {
		tags = append(tags, slice.Tag)
	}
	if want := []string{"weak", "small", "all unknown"}; !slices.Equal(tags, want) {
		t.Errorf("got %q, want %q", tags, want)
	}
}
