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
	// Measurable lists the criteria and the user's metrics that the arms could be ranked on.
	Measurable []string `json:"-"`
}

// Rank ranks arms on one measure, and tests every pair of them. The leaderboard, the
// family test and the stability of ranks are three views of its result.
// If runs were found but cannot be ranked, Compared and Measurable come with the error.
func (a *App) Rank(ctx context.Context, request Comparing) (Ranking, error) {
	measure, err := request.onlyMeasure()
	if err != nil {
		return Ranking{}, err
	}
	s, err := a.resolveSides(ctx, request.loggedAs(notice.Leaderboard), everyArm)
	if err != nil {
		return Ranking{}, err
	}
	var measurable []string
	result, err := keepFor(ctx, s, notice.Leaderboard, func(ctx context.Context, tables []*results.Table) (Ranking, error) {
		measurable = measuresOf(tables[0])
		options := s.options()
		options.DrawnFor = compare.DrawnIn(ctx, s.store.Store)
		ranking, err := compare.Rank(tables, s.measure(measure, tables), options)
		ranking.Settled = ranking.Settled && ranking.Check() == nil
		return Ranking{Ranking: ranking, Measurable: measurable}, err
	})
	if err != nil {
		result = Ranking{Measurable: measurable}
	}
	result.Compared = a.compared(ctx, s)
	return result, err
}

func measuresOf(t *results.Table) (names []string) {
	for _, c := range t.Criteria {
		names = append(names, c.Name())
	}
	for _, m := range t.Run.Manifest.Metrics {
		names = append(names, m.Name)
	}
	return names
}
