package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// CompareRequest asks whether B, the second name, is better or worse than A, the first.
// No names are needed if only two arms have run. One name is B, and A is then the run
// before it. Within a goal or a round, B is by
// default the baseline that it started from, and A its leader.
type CompareRequest struct {
	Comparing
	// Flipped is how many of the cases that flipped to read.
	Flipped int
}

// Comparison is B against A. It is no verdict unless its Check method returns nil.
type Comparison struct {
	summary.Comparison
	Compared
	// IncumbentIsB is true if B is the baseline that a goal or a round supplied.
	IncumbentIsB bool `json:"-"`
}

// CandidateIsWorse reports whether the run that would replace the other is shown to be worse.
func (c Comparison) CandidateIsWorse() bool {
	if c.IncumbentIsB {
		return c.Verdict == stats.Better
	}
	return c.Verdict == stats.Worse
}

// Compare tests B against A on the measures that are named, or else on all of them.
// If runs were found but cannot be compared, the result's [Compared] comes with the error.
func (a *App) Compare(ctx context.Context, request CompareRequest) (Comparison, error) {
	if request.Better != "" && len(request.Measures) != 1 {
		return Comparison{}, notice.Errorf(notice.InvalidRequest, "a direction is that of one measure").
			Advise("%s needs one %s", notice.Better, notice.Measure)
	}
	return a.comparePair(ctx, notice.Compare, request, request.Measures)
}

// PairTest is [App.Compare] on one measure: the one named, or else the goal's or the usual one.
func (a *App) PairTest(ctx context.Context, request Comparing) (Comparison, error) {
	measure, err := request.onlyMeasure()
	if err != nil {
		return Comparison{}, err
	}
	return a.comparePair(ctx, notice.PairTest, CompareRequest{Comparing: request}, []string{measure})
}

func (a *App) comparePair(ctx context.Context, operation notice.Operation, request CompareRequest, measures []string) (Comparison, error) {
	s, err := a.resolveSides(ctx, request.loggedAs(operation), leaderAndStart)
	if err != nil {
		return Comparison{}, err
	}
	if len(s.all) == 1 && s.scope == nil && s.all[0].baseline == nil {
		if s, err = a.withPrevious(ctx, operation, s); err != nil {
			return Comparison{}, err
		}
	}
	if len(s.all) != 2 {
		return Comparison{}, notice.Errorf(notice.InvalidRequest, "a comparison has two sides").
			Advise("name two arms or runs, the older first, as in: %s", operation.On("v1", "v2"))
	}
	result, err := keepFor(ctx, s, []any{operation, request.Flipped}, func(ctx context.Context, tables []*results.Table) (summary.Comparison, error) {
		return s.compare(ctx, tables, measures, request.Flipped)
	})
	return Comparison{Comparison: result, Compared: a.compared(ctx, s), IncumbentIsB: s.scope != nil && len(request.Names) < 2}, err
}

// withPrevious puts the run before it in front of a single side.
func (a *App) withPrevious(ctx context.Context, operation notice.Operation, s *sides) (*sides, error) {
	only, request := s.all[0], s.request
	h, err := historyOf(ctx, s.store.Store, only.run)
	if err != nil {
		return nil, err
	}
	place := h.placeOf(only.run)
	if place < 0 || place+1 == len(h) {
		return nil, notice.Errorf(notice.InvalidRequest, "a comparison has two sides, and %s has no earlier run", only.name).
			Advise("change it and run %s again, or name two arms or runs, the older first, as in: %s", notice.Eval, operation.On("v1", "v2"))
	}
	before := h.previousOf(place)
	request.Names = []string{h.nameAt(before), only.name}
	if only.name == only.run.Name { // an ID needs no evaluation to go with it
		request.Names[0] = h[before].Name
	}
	return a.resolveSides(ctx, request, leaderAndStart)
}

func (s *sides) compare(ctx context.Context, tables []*results.Table, measures []string, flipped int) (result summary.Comparison, err error) {
	options := s.options()
	for _, name := range measures {
		if m := s.measure(name, tables); !slices.Contains(options.Measures, m) {
			options.Measures = append(options.Measures, m)
		}
	}
	options.DrawnFor = compare.DrawnIn(ctx, s.store.Store)
	if options.Drawn, err = compare.DrawnPairs(ctx, s.store.Store, tables[0], tables[1]); err != nil {
		return result, err
	}
	if result, err = compare.Runs(tables[0], tables[1], options); err != nil {
		return result, err
	}
	if before, after := s.all[0].run, s.all[1].run; before.Manifest.Arm == after.Manifest.Arm {
		result.Changes = report.Changes(before, after)
	}
	err = compare.ReadFlipped(ctx, s.store.Store, &result, tables[0], tables[1], flipped, options)
	return result, err
}
