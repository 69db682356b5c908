package app

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// ShowRequest asks for a list of one run's cases, or for one case.
type ShowRequest struct {
	Selection
	// Subject is an item's id, or six or more digits of a trace's ID, to look for in the
	// selected runs. If the selection has no names, it is first tried as the name of a run.
	Subject string
	// CaseChoice applies to a list.
	CaseChoice
	Period
}

// Shown has either a list or the cases that were found.
type Shown struct {
	List  *CaseList
	Found *FoundCases
}

// CaseList is a page of one run's cases.
type CaseList struct {
	cases.CaseList
	// Query and Requirement are what chose them.
	Query       cases.Query `json:"-"`
	Requirement string      `json:"-"`
	// Complete is false if some of any run is still to be run or judged.
	Complete bool `json:"-"`
	Freshness
}

// FoundCases holds every row that has the name that was asked for. There is at least one.
type FoundCases struct {
	Cases []cases.Case `json:"cases"`
	Freshness
}

const showing = "show"

// Show reads cases with their text. Only those that it reads enter the log of test reads.
func (a *App) Show(ctx context.Context, request ShowRequest) (Shown, error) {
	query, err := request.query(request.Selection)
	if err != nil {
		return Shown{}, err
	}
	if request.Subject != "" && len(request.Names) == 0 {
		runs, err := a.runsNamed(ctx, request.Subject, request.Evaluation)
		if err == nil {
			return a.listCases(ctx, runs, request, query)
		}
		if !errors.Is(err, errNoSuchRun) {
			return Shown{}, err
		}
	}
	runs, err := a.selectRuns(ctx, request.Selection)
	if err != nil {
		return Shown{}, err
	}
	if request.Subject != "" {
		return a.findCases(ctx, runs, request.Subject)
	}
	return a.listCases(ctx, runs, request, query)
}

func (a *App) listCases(ctx context.Context, named []Run, request ShowRequest, query cases.Query) (Shown, error) {
	choice := request.CaseChoice
	period, err := request.parse()
	if err != nil {
		return Shown{}, err
	}
	if len(named) > 1 {
		return Shown{}, chooseOne(named, notice.Show.On())
	}
	runs, err := a.withBeside(ctx, named[0], choice.Beside)
	if err != nil {
		return Shown{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return Shown{}, err
	}
	chooser, err := choice.chooser(ctx, st.Store, runs, query)
	if err != nil {
		return Shown{}, err
	}
	list := &CaseList{Query: query, Requirement: choice.Requirement, Complete: true, Freshness: a.freshness(ctx, runs...)}
	var tables []*results.Table
	for _, run := range runs {
		whole, err := st.Whole(ctx, run)
		if err != nil {
			return Shown{}, err
		}
		table, err := st.During(ctx, whole.Filter(query.Filter), period)
		if err != nil {
			return Shown{}, err
		}
		tables = append(tables, table)
		list.Complete = list.Complete && run.State == store.RunComplete
	}
	if tables[0].Len() == 0 && !period.IsZero() {
		return Shown{}, notice.Errorf(notice.Incomplete, "no trace of %q started in that period", runs[0].Manifest.Arm).
			Advise("see which days it has with %s", notice.Report.On(runs[0].Name).With(notice.By, "day"))
	}
	rows, err := chooser.rows(ctx, st.Store, tables)
	if err != nil {
		return Shown{}, err
	}
	names, err := earlierNames(ctx, st.Store, runs)
	if err != nil {
		return Shown{}, err
	}
	list.CaseList, err = cases.ListAcross(ctx, st.Store, tables, query.Page(rows), showing)
	list.Name = names[list.Run]
	for i, beside := range list.With {
		list.With[i].Name = names[beside.Run]
	}
	list.Rows, list.Matching, list.Offset = chooser.among(tables[0]), len(rows), query.Offset
	return Shown{List: list}, err
}

func (a *App) findCases(ctx context.Context, runs []Run, name string) (Shown, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return Shown{}, err
	}
	found, err := cases.Find(ctx, st, runs, name, showing)
	if err != nil {
		return Shown{}, err
	}
	if len(found) == 0 {
		var arms []string
		for _, run := range runs {
			arms = append(arms, run.Manifest.Arm)
		}
		return Shown{}, notice.Errorf(notice.NotFound, "nothing is called %q in %s%s", name, runsInWords(runs), yamlfile.Nearest(name, arms)).
			Advise("give an arm, a run, an item's id, or six or more digits of a trace's ID")
	}
	return Shown{Found: &FoundCases{Cases: found, Freshness: a.freshness(ctx, runs...)}}, nil
}
