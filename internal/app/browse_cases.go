package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// CaseTableRequest chooses a page of a run's cases, with other runs' answers beside them.
type CaseTableRequest struct {
	RunRequest
	CaseChoice
}

// CaseTable is a page of cases as some runs answered them.
type CaseTable struct {
	// Runs has the run that was asked for, and then those beside it.
	Runs []Run
	// Query is what chose the rows.
	Query cases.Query
	// Period is nil unless the rows are those that started in one.
	Period *summary.Period
	// Unit is that of the query's metric.
	Unit estimate.Unit
	// Action lists the same rows in a terminal.
	Action notice.Action
	// Of, Matching and NotRun are the Rows, Matching and NotRun of a [cases.CaseList].
	Of, Matching, NotRun int
	// Rows has a case for each run, which is nil where a run beside the first lacks it.
	Rows [][]*cases.Keyed

	// Criteria, Metrics and Tags are all that the first run has, and Repeated is true if it repeats a case.
	Criteria, Metrics, Tags []string
	Repeated                bool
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
	period, err := request.parse()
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
	chooser, err := request.chooser(ctx, st.Store, runs, query)
	if err != nil {
		return CaseTable{}, err
	}
	tables, rows, err := chooser.keptRows(ctx, st, runs, period)
	if err != nil {
		return CaseTable{}, err
	}
	result := CaseTable{
		Runs: runs, Query: query, Action: request.Action(runs, query.Filter).With(notice.Since, request.Since).With(notice.Until, request.Until),
		Of: chooser.among(tables[0]), Matching: len(rows), NotRun: cases.NotRun(tables[0]), Freshness: a.freshness(ctx, runs...),
	}
	if result.Rows, err = cases.ReadAcross(ctx, st.Store, tables, query.Page(rows), browsingCases); err != nil {
		return CaseTable{}, err
	}

	if column := tables[0].Metric(query.Metric); column != nil {
		result.Unit = column.Unit
	}
	whole := tables[0]
	if !period.IsZero() {
		result.Period = &summary.Period{Since: period.Since.UTC(), Until: period.Until.UTC()}
	}
	if !query.IsZero() || !period.IsZero() {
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
	return a.withBeside(ctx, first, request.Beside)
}

// keptRows is [rowChooser.rows] through the cache, with the tables that they were chosen from.
func (c rowChooser) keptRows(ctx context.Context, st *results.Store, runs []Run, period results.Period) (tables []*results.Table, rows []int32, err error) {
	name := fmt.Sprintf("%s during %v", c.name(), period)
	rows, err = results.Derive(ctx, st, name, runs, c.query.Filter, BrowsingResults, func(ctx context.Context, loaded []*results.Table) ([]int32, error) {
		for _, whole := range loaded {
			t, err := st.During(ctx, whole, period)
			if err != nil {
				return nil, err
			}
			tables = append(tables, t)
		}
		return c.rows(ctx, st.Store, tables)
	})
	if err != nil {
		return nil, nil, err
	}
	// Rows that were kept are those of complete runs, whose order is fixed.
	for _, run := range runs[len(tables):] {
		t, err := st.Load(ctx, run, c.query.Filter, BrowsingResults)
		if err == nil {
			t, err = st.During(ctx, t, period)
		}
		if err != nil {
			return nil, nil, err
		}
		tables = append(tables, t)
	}
	return tables, rows, nil
}

// offerChoices notes what a run's whole table can be narrowed by.
func (c *CaseTable) offerChoices(t *results.Table) {
	for _, column := range t.Criteria {
		c.Criteria = append(c.Criteria, column.Name())
	}
	for _, column := range t.Metrics {
		if !column.Values.IsEmpty() && !slices.Contains(c.Metrics, column.Name) {
			c.Metrics = append(c.Metrics, column.Name)
		}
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
	// Beside is as in [CaseChoice].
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
	runs, err := a.runsSideBySide(ctx, CaseTableRequest{RunRequest: RunRequest{Name: request.Run, Evaluation: request.Evaluation}, CaseChoice: CaseChoice{Beside: request.Beside}})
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
