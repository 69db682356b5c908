package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// CaseChoice chooses a page of a run's rows.
type CaseChoice struct {
	// States keeps the rows in any of them. None keeps all.
	States []cases.State
	// Criterion confines States to one criterion.
	Criterion string
	// Search keeps the rows whose name, input or output holds it, in any letter case.
	Search string
	// Offset rows are skipped, and at most Limit read. A zero Limit reads all.
	Offset, Limit int
}

// query checks a choice, and applies it to the cases of a selection.
func (c CaseChoice) query(s Selection) (cases.Query, error) {
	if err := checkPage(c.Offset, c.Limit); err != nil {
		return cases.Query{}, err
	}
	known := cases.States()
	for _, state := range c.States {
		if !slices.Contains(known, string(state)) {
			return cases.Query{}, notice.Errorf(notice.InvalidRequest, "there is no state %q: use %s", state, prose.List(known))
		}
	}
	filter, err := s.filter()
	return cases.Query{Filter: filter, States: c.States, Criterion: c.Criterion, Search: c.Search, Offset: c.Offset, Limit: c.Limit}, err
}

func checkPage(offset, limit int) error {
	if offset < 0 || limit < 0 {
		return notice.Errorf(notice.InvalidRequest, "the limit and the offset cannot be negative")
	}
	return nil
}

// ShowRequest asks for a list of one run's cases, or for one case.
type ShowRequest struct {
	Selection
	// Subject is an item's id, or six or more digits of a trace's ID, to look for in the
	// selected runs. If the selection has no names, it is first tried as the name of a run.
	Subject string
	// CaseChoice applies to a list.
	CaseChoice
}

// Shown has either a list or the cases that were found.
type Shown struct {
	List  *CaseList
	Found *FoundCases
}

// CaseList is a page of one run's cases.
type CaseList struct {
	cases.CaseList
	// Query is what chose them.
	Query cases.Query `json:"-"`
	// Complete is false if some of the run is still to be run or judged.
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
			return a.listCases(ctx, runs, query)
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
	return a.listCases(ctx, runs, query)
}

func (a *App) listCases(ctx context.Context, runs []Run, query cases.Query) (Shown, error) {
	run := runs[0]
	if len(runs) > 1 {
		return Shown{}, chooseOne(runs, notice.Show.On())
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return Shown{}, err
	}
	list, err := cases.List(ctx, st, run, query, showing)
	if err != nil {
		return Shown{}, err
	}
	return Shown{List: &CaseList{CaseList: list, Query: query, Complete: run.State == store.RunComplete, Freshness: a.freshness(ctx, run)}}, nil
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
