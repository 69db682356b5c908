package app

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// InspectRequest asks for the cases on which arms differ. For one arm, those are
// the cases that both passed and failed among their repeats.
type InspectRequest struct {
	Comparing
	// Only is "won" or "lost", of the last arm against the first, or "unstable". Empty keeps all.
	Only string
	// Offset cases are skipped, and at most Limit read. A zero Limit reads all.
	Offset, Limit int
}

// Inspection is a page of cases, with each arm's answer.
type Inspection struct {
	*summary.Inspection
	Compared
}

// Inspect reads the cases on which arms differ. Within a goal or a round, the last arm is its leader.
func (a *App) Inspect(ctx context.Context, request InspectRequest) (Inspection, error) {
	query := compare.Query{Focus: summary.Focus(strings.ToLower(request.Only)), Offset: request.Offset, Limit: request.Limit}
	if !slices.Contains([]summary.Focus{"", summary.Won, summary.Lost, summary.Unstable}, query.Focus) {
		return Inspection{}, notice.Errorf(notice.InvalidRequest, "%q is no kind of case: use won, lost or unstable", request.Only)
	}
	if query.Limit < 0 || query.Offset < 0 {
		return Inspection{}, notice.Errorf(notice.InvalidRequest, "the limit and the offset cannot be negative")
	}
	measure, err := request.onlyMeasure()
	if err != nil {
		return Inspection{}, err
	}
	s, err := a.resolveSides(ctx, request.loggedAs(notice.Inspect), leaderLast)
	if err != nil {
		return Inspection{}, err
	}
	tables, err := s.load(ctx)
	if err != nil {
		return Inspection{}, err
	}
	query.Measure = s.measure(measure, tables)
	if len(tables) == 1 {
		query.Focus = summary.Unstable
	}
	inspection, err := compare.Inspect(ctx, s.store.Store, tables, query, s.options())
	if err != nil {
		return Inspection{}, s.adviseOnMismatch(err)
	}
	return Inspection{Inspection: inspection, Compared: a.compared(ctx, s)}, nil
}
