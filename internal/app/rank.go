package app

import (
	"context"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
)

// Ranking is several arms on one measure. It is no verdict unless its Check method returns nil.
type Ranking struct {
	compare.Ranking
	Compared
}

// Rank ranks arms on one measure, and tests every pair of them. The leaderboard, the
// family test and the stability of ranks are three views of its result.
func (a *App) Rank(ctx context.Context, request Comparing) (Ranking, error) {
	measure, err := request.onlyMeasure()
	if err != nil {
		return Ranking{}, err
	}
	s, err := a.resolveSides(ctx, request.loggedAs(notice.Leaderboard), everyArm)
	if err != nil {
		return Ranking{}, err
	}
	ranking, err := keepFor(ctx, s, notice.Leaderboard, func(ctx context.Context, tables []*results.Table) (compare.Ranking, error) {
		options := s.options()
		options.DrawnFor = compare.DrawnIn(ctx, s.store.Store)
		return compare.Rank(tables, s.measure(measure, tables), options)
	})
	if err != nil {
		return Ranking{}, err
	}
	return Ranking{Ranking: ranking, Compared: a.compared(ctx, s)}, nil
}
