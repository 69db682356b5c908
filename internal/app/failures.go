package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/notice"
)

// analysis reads what the project knows of its failures, for one operation.
func (a *App) analysis(ctx context.Context) (*failure.Analysis, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	return failure.Open(ctx, p, st)
}

// FailureOverview is where the analysis of failures stands.
type FailureOverview struct {
	failure.Overview
	Freshness
}

// Failures counts what reviews have found, and measures the modes that have a criterion.
func (a *App) Failures(ctx context.Context) (FailureOverview, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return FailureOverview{}, err
	}
	overview, err := analysis.Overview(ctx)
	if err != nil {
		return FailureOverview{}, err
	}
	return FailureOverview{overview, a.freshness(ctx, analysis.DrawnOn()...)}, nil
}

// CaptureGaps is what the traces that could not be reviewed lack.
type CaptureGaps struct {
	Gaps []failure.Gap `json:"gaps"`
}

// CaptureGaps groups the NOT JUDGEABLE reviews by their reasons.
func (a *App) CaptureGaps(ctx context.Context) (CaptureGaps, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return CaptureGaps{}, err
	}
	return CaptureGaps{analysis.Gaps()}, nil
}

// Paging chooses one page of a list.
type Paging struct {
	// Size is the most members on a page. With 0 there is one page.
	Size int
	// Page counts from 1. Before the first is the first, and past the end is the last.
	Page int
}

func pageOf[T any](list []T, p Paging) ([]T, error) {
	if p.Size < 0 {
		return nil, notice.Errorf(notice.InvalidRequest, "the limit cannot be negative")
	}
	if p.Size == 0 || len(list) <= p.Size {
		return list, nil
	}
	last := (len(list) + p.Size - 1) / p.Size
	start := (min(max(p.Page, 1), last) - 1) * p.Size
	return list[start:min(start+p.Size, len(list))], nil
}

// IncidentsRequest chooses incidents. The zero request takes all that were reviewed or coded.
type IncidentsRequest struct {
	failure.Query
	// Names, if there are any, choose the incidents in place of the query: by the
	// start of a trace's ID, or by an item's id.
	Names []string
	Paging
}

// IncidentList is one page of the incidents that were chosen.
type IncidentList struct {
	// Matching counts those of all pages.
	Matching  int                 `json:"matching"`
	Incidents []*failure.Incident `json:"incidents"`
	// Codes and Arms are those to choose from.
	Codes []failure.Code `json:"-"`
	Arms  []string       `json:"-"`
	Freshness
}

// Incidents lists incidents in the order in which they were found.
func (a *App) Incidents(ctx context.Context, request IncidentsRequest) (IncidentList, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return IncidentList{}, err
	}
	return a.incidentsIn(ctx, analysis, request)
}

func (a *App) incidentsIn(ctx context.Context, analysis *failure.Analysis, request IncidentsRequest) (IncidentList, error) {
	if name := request.Arm; name != "" && !slices.Contains(analysis.Arms(), name) {
		runs, err := a.runsNamed(ctx, name, "")
		if err == nil {
			request.Arm, request.Runs = "", runs
		} else if !errors.Is(err, errNoSuchRun) {
			return IncidentList{}, err
		}
	}
	all, err := analysis.Incidents(ctx, request.Query)
	if err == nil && len(request.Names) > 0 {
		all, err = analysis.Find(ctx, request.Names...)
	}
	if err != nil {
		return IncidentList{}, err
	}
	page, err := pageOf(all, request.Paging)
	if err != nil {
		return IncidentList{}, err
	}
	list := IncidentList{Matching: len(all), Incidents: page, Codes: analysis.Codes(), Arms: analysis.Arms()}
	list.Freshness = a.freshness(ctx, analysis.DrawnOn()...)
	return list, analysis.Detail(ctx, page)
}

// Excerpts is one page of incidents, each with the steps around its first failure.
type Excerpts struct {
	Incidents []failure.Excerpt `json:"incidents"`
	// Matching and Codes are as in [IncidentList].
	Matching int            `json:"-"`
	Codes    []failure.Code `json:"-"`
	Freshness
}

// CompareIncidents reads incidents to be shown side by side.
func (a *App) CompareIncidents(ctx context.Context, request IncidentsRequest) (Excerpts, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return Excerpts{}, err
	}
	return a.excerptsIn(ctx, analysis, request)
}

func (a *App) excerptsIn(ctx context.Context, analysis *failure.Analysis, request IncidentsRequest) (Excerpts, error) {
	list, err := a.incidentsIn(ctx, analysis, request)
	if err != nil {
		return Excerpts{}, err
	}
	excerpts, err := analysis.Excerpts(ctx, list.Incidents)
	return Excerpts{excerpts, list.Matching, list.Codes, list.Freshness}, err
}
