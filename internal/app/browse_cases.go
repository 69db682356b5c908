package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
)

// MostBeside bounds the runs that are read beside the first. Any more are left out.
const MostBeside = 3

// CaseTableRequest chooses a page of a run's cases, with other runs' answers beside them.
type CaseTableRequest struct {
	RunRequest
	// Beside names runs on the same evaluation.
	Beside []string
	// CaseChoice keeps a case if it chooses it in any of the runs.
	CaseChoice
}

// CaseTable is a page of cases as some runs answered them.
type CaseTable struct {
	// Runs has the run that was asked for, and then those beside it.
	Runs []Run
	// Query is what chose the rows.
	Query cases.Query
	// Of counts the first run's rows that pass the split and the tags, and Matching
	// those of them that were chosen, on all pages.
	Of, Matching int
	// Rows has a case for each run, which is nil where a run beside the first lacks it.
	Rows [][]*cases.Keyed

	// Criteria and Tags are all that the first run has, and Repeated is true if it repeats a case.
	Criteria, Tags []string
	Repeated       bool
	// Peers are the runs that could be added beside these.
	Peers []Run
	Freshness
}

// CaseTable is the list of [App.Show] for someone who browses.
func (a *App) CaseTable(ctx context.Context, request CaseTableRequest) (CaseTable, error) {
	query, err := request.query(request.selection())
	if err != nil {
		return CaseTable{}, err
	}
	runs, err := a.runsSideBySide(ctx, request)
	if err != nil {
		return CaseTable{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return CaseTable{}, err
	}
	tables, rows, err := cases.SideBySide(ctx, st, runs, query, BrowsingResults)
	if err != nil {
		return CaseTable{}, err
	}
	result := CaseTable{Runs: runs, Query: query, Of: len(tables[0].Rows), Matching: len(rows), Freshness: a.freshness(ctx, runs...)}
	if result.Rows, err = cases.ReadAcross(ctx, st.Store, tables, query.Page(rows), browsingCases); err != nil {
		return CaseTable{}, err
	}

	whole := tables[0]
	if !query.IsZero() {
		if whole, err = st.Whole(ctx, runs[0]); err != nil {
			return CaseTable{}, err
		}
	}
	result.offerChoices(whole)
	if len(runs) <= MostBeside {
		result.Peers, err = a.peersOf(ctx, runs[0])
		result.Peers = slices.DeleteFunc(result.Peers, func(peer Run) bool { return hasRun(runs, peer) })
	}
	return result, err
}

func (a *App) runsSideBySide(ctx context.Context, request CaseTableRequest) ([]Run, error) {
	first, err := a.runNamed(ctx, request.Name, request.Evaluation)
	if err != nil {
		return nil, err
	}
	runs := []Run{first}
	for _, name := range request.Beside {
		if name == "" || len(runs) > MostBeside {
			continue
		}
		other, err := a.runPreferring(ctx, name, first.Manifest.Evaluation)
		if err != nil {
			return nil, err
		}
		if !hasRun(runs, other) {
			runs = append(runs, other)
		}
	}
	return runs, nil
}

func hasRun(runs []Run, run Run) bool {
	return slices.ContainsFunc(runs, func(other Run) bool { return other.Row == run.Row })
}

// offerChoices notes what a run's whole table can be narrowed by.
func (c *CaseTable) offerChoices(t *results.Table) {
	for _, column := range t.Criteria {
		c.Criteria = append(c.Criteria, column.Name())
	}
	seen := map[*results.Traits]bool{}
	for i, row := range t.Rows {
		c.Repeated = c.Repeated || i > 0 && row.Case == t.Rows[i-1].Case
		if len(row.Tags) > 0 && !seen[row.Traits] {
			seen[row.Traits] = true
			c.Tags = append(c.Tags, row.Tags...)
		}
	}
	slices.Sort(c.Tags)
	c.Tags = slices.Compact(c.Tags)
}

// TraceRequest names one trace of a run.
type TraceRequest struct {
	// Run and Evaluation are as in [Selection].
	Run, Evaluation string
	// Trace is six or more digits of the trace's ID.
	Trace string
	// Key is the [cases.Keyed.Key] of one among rows that have equal traces. The default is the first.
	Key string
	// Beside is as in [CaseTableRequest].
	Beside []string
}

// TracedCase is one row of a [CaseTable].
type TracedCase struct {
	// Runs has the run that was asked for, and then those beside it.
	Runs []Run
	// Row has a case for each run, which is nil where a run beside the first lacks it.
	Row []*cases.Keyed
	Freshness
}

// Trace is the single case of [App.Show] for someone who browses.
func (a *App) Trace(ctx context.Context, request TraceRequest) (TracedCase, error) {
	runs, err := a.runsSideBySide(ctx, CaseTableRequest{RunRequest: RunRequest{Name: request.Run, Evaluation: request.Evaluation}, Beside: request.Beside})
	if err != nil {
		return TracedCase{}, err
	}
	run := runs[0]
	_, st, err := a.open(ctx)
	if err != nil {
		return TracedCase{}, err
	}
	t, rows, err := cases.WithTrace(ctx, st, run, request.Trace)
	if err != nil {
		return TracedCase{}, err
	}
	if len(rows) == 0 {
		return TracedCase{}, notice.Errorf(notice.NotFound, "run %s has no trace %q", run.Name, request.Trace)
	}
	at := max(slices.IndexFunc(rows, func(row int32) bool { return cases.KeyOf(t.Rows[row]) == request.Key }), 0)
	tables := []*results.Table{t}
	for _, other := range runs[1:] {
		beside, err := st.Whole(ctx, other)
		if err != nil {
			return TracedCase{}, err
		}
		tables = append(tables, beside)
	}
	read, err := cases.ReadAcross(ctx, st.Store, tables, rows[at:at+1], browsingCases)
	if err != nil {
		return TracedCase{}, err
	}
	return TracedCase{Runs: runs, Row: read[0], Freshness: a.freshness(ctx, runs...)}, nil
}
