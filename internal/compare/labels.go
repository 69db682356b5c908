package compare

import (
	"context"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// DrawnPairs reads, for each criterion, the pairs that were drawn and labelled to
// compare b with a.
func DrawnPairs(ctx context.Context, st *store.Store, a, b *results.Table) (map[string]*estimate.PairLabels, error) {
	drawn := map[string]*estimate.PairLabels{}
	for _, c := range a.Criteria {
		if len(c.Parts) > 0 || unlike(a, b, c.Name(), "a", "b") != "" {
			continue
		}
		var err error
		if drawn[c.Name()], err = sampling.LabelledPairs(ctx, st, a, b, c.Name()); err != nil {
			return nil, err
		}
	}
	return drawn, nil
}

// DrawnIn returns an [Options.DrawnFor] that reads a store.
func DrawnIn(ctx context.Context, st *store.Store) func(a, b *results.Table) (map[string]*estimate.PairLabels, error) {
	return func(a, b *results.Table) (map[string]*estimate.PairLabels, error) { return DrawnPairs(ctx, st, a, b) }
}
