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
	drawn, drawnFor := map[string]*estimate.PairLabels{}, DrawnIn(ctx, st)
	for _, c := range a.Criteria {
		var err error
		if drawn[c.Name()], err = drawnFor(a, b, c.Name()); err != nil {
			return nil, err
		}
	}
	return drawn, nil
}

// PairFinder returns the pairs that were drawn and labelled to compare b with a on a criterion, or nil.
type PairFinder func(a, b *results.Table, criterion string) (*estimate.PairLabels, error)

// DrawnIn returns an [Options.DrawnFor] that reads a store. Like a [sampling.PairReader], it serves one request.
func DrawnIn(ctx context.Context, st *store.Store) PairFinder {
	reader := sampling.NewPairReader(st)
	return func(a, b *results.Table, criterion string) (*estimate.PairLabels, error) {
		if c := a.Criterion(criterion); c == nil || len(c.Parts) > 0 || unlike(a, b, criterion, "a", "b") != "" {
			return nil, nil
		}
		return reader.LabelledPairs(ctx, a, b, criterion)
	}
}
