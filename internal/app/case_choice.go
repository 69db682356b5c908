package app

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// MostBeside bounds the runs that are read beside the first.
const MostBeside = 3

// CaseChoice chooses a page of a run's rows.
type CaseChoice struct {
	// Beside names other runs to read with it. A row is kept if it is chosen in any of the runs.
	Beside []string
	// States keeps the rows in any of them. None keeps all.
	States []cases.State
	// Criterion confines States to one criterion.
	Criterion string
	// AsJudged has the judge decide what is won or lost, even where labels could.
	AsJudged bool
	// Search keeps the rows whose name, input or output holds it, in any letter case.
	Search string
	// Metric, Min, Max and Sort are those of [cases.ByMetric], as they were typed.
	Metric, Min, Max, Sort string
	// Gate and Requirement keep the rows that weighed against a requirement, when the run was
	// last gated on the contract with that ID.
	Gate, Requirement string
	// Offset rows are skipped, and at most Limit read. A zero Limit reads all.
	Offset, Limit int
}

// query checks a choice, and applies it to the cases of a selection.
func (c CaseChoice) query(s Selection) (q cases.Query, err error) {
	if err := checkPage(c.Offset, c.Limit); err != nil {
		return q, err
	}
	if (c.Gate == "") != (c.Requirement == "") {
		return q, notice.Errorf(notice.InvalidRequest, "a requirement is named with its contract").Advise("give both %s and %s", notice.Gated, notice.Requirement)
	}
	q = cases.Query{States: c.States, Criterion: c.Criterion, Search: c.Search, Offset: c.Offset, Limit: c.Limit}
	for _, state := range c.States {
		if known := cases.States(); !slices.Contains(known, string(state)) {
			return q, notice.Errorf(notice.InvalidRequest, "there is no state %q: use %s", state, prose.List(known))
		}
		if q.Contrasts() && !state.Contrasts() {
			return q, notice.Errorf(notice.InvalidRequest, "%s traces cannot be listed with cases that were won or lost: ask for one kind", state)
		}
	}
	if q.ByMetric, err = c.byMetric(); err != nil {
		return q, err
	}
	q.Filter, err = s.filter()
	return q, err
}

func (c CaseChoice) byMetric() (b cases.ByMetric, err error) {
	b = cases.ByMetric{Metric: c.Metric, Sort: cases.Order(strings.ToLower(c.Sort))}
	switch {
	case c.Metric == "" && c.Min+c.Max+c.Sort != "":
		return b, notice.Errorf(notice.InvalidRequest, "a bound or an order needs a metric").Advise("name one with %s", notice.Metric)
	case b.Sort != "" && b.Sort != cases.Highest && b.Sort != cases.Lowest:
		return b, notice.Errorf(notice.InvalidRequest, "there is no order %q: use %s or %s", c.Sort, cases.Highest, cases.Lowest)
	}
	if b.Min, err = parseBound(c.Min, notice.Min); err != nil {
		return b, err
	}
	b.Max, err = parseBound(c.Max, notice.Max)
	return b, err
}

// parseBound returns nil for no text.
func parseBound(text string, option notice.Option) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) {
		return nil, notice.Errorf(notice.InvalidRequest, "%q is not a plain number, such as 1500 or 0.02: latency is in milliseconds and cost in dollars", text).In(option)
	}
	return &value, nil
}

func checkPage(offset, limit int) error {
	if offset < 0 || limit < 0 {
		return notice.Errorf(notice.InvalidRequest, "the limit and the offset cannot be negative")
	}
	return nil
}

// Action returns the action that lists the same rows of some runs, on any page.
func (c CaseChoice) Action(runs []Run, filter results.Filter) notice.Action {
	action := notice.Show.On(runs[0].Name)
	for _, run := range runs[1:] {
		action = action.With(notice.With, run.Name)
	}
	for _, state := range c.States {
		action = action.Set(notice.Option(state)) // each state is also the name of an option
	}
	if len(c.States) == 0 {
		action = action.Set(notice.All)
	}
	if c.AsJudged {
		action = action.Set(notice.AsJudged)
	}
	return action.With(notice.Gated, c.Gate).With(notice.Requirement, c.Requirement).With(notice.Criterion, c.Criterion).
		With(notice.Metric, c.Metric).With(notice.Min, c.Min).With(notice.Max, c.Max).With(notice.Sort, c.Sort).
		With(notice.Search, c.Search).With(notice.Split, string(filter.Split)).With(notice.Tag, filter.Tags...)
}

// withBeside returns a run and then the others that are named, each once.
func (a *App) withBeside(ctx context.Context, first Run, names []string) ([]Run, error) {
	runs := []Run{first}
	for _, name := range names {
		if name == "" {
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
	if len(runs) > 1+MostBeside {
		return nil, notice.Errorf(notice.InvalidRequest, "at most %d runs can be set beside one", MostBeside)
	}
	return runs, nil
}

func hasRun(runs []Run, run Run) bool {
	return slices.ContainsFunc(runs, func(other Run) bool { return other.Row == run.Row })
}

// rowChooser finds the rows of a [CaseChoice], for the command and the page alike.
type rowChooser struct {
	CaseChoice
	query cases.Query
	// offenders is nil unless a requirement is named.
	offenders contract.RowSet
}

func (c CaseChoice) chooser(ctx context.Context, st *store.Store, runs []Run, query cases.Query) (chooser rowChooser, err error) {
	chooser = rowChooser{CaseChoice: c, query: query}
	if query.Contrasts() && len(runs) == 1 {
		return chooser, notice.Errorf(notice.InvalidRequest, "it takes a second run to say which cases were won, lost or different").
			Advise("set one beside this with %s", notice.With)
	}
	if c.Gate != "" {
		chooser.offenders, err = contract.Offending(ctx, st, c.Gate, c.Requirement, runs[0])
	}
	return chooser, err
}

// name covers all that decides the rows, besides the runs and the filter.
func (c rowChooser) name() string {
	return fmt.Sprintf("rows %q %t %q", c.States, c.AsJudged, []string{c.Criterion, c.Search, c.Metric, c.Min, c.Max, c.Sort, c.Gate, c.Requirement})
}

// rows returns, in order, all that are chosen of the first of some filtered tables.
func (c rowChooser) rows(ctx context.Context, st *store.Store, tables []*results.Table) ([]int32, error) {
	rows, err := cases.SideBySide(ctx, st, tables, c.query)
	if err != nil {
		return nil, err
	}
	if c.Gate != "" {
		rows = slices.DeleteFunc(rows, func(row int32) bool { return !c.offenders.Has(tables[0].Rows[row]) })
	}
	if !c.query.Contrasts() {
		return rows, nil
	}
	contrasted, err := compare.Contrast(tables, c.query, c.AsJudged)
	if notice.CodeOf(err) == notice.Mismatch {
		judge := notice.Judge.On()
		for _, t := range tables {
			judge = judge.With(notice.Arm, t.Run.Name)
		}
		return nil, notice.Errorf(notice.Mismatch, "%w", err).
			Advise("choose a criterion that did not change, or judge them alike with %s, which does not call the application", judge)
	}
	marked := cases.Marked(tables[0], contrasted)
	return slices.DeleteFunc(rows, func(row int32) bool { return !marked[row] }), err
}

// among counts what the rows are chosen from: cases if runs are contrasted, and else traces.
func (c rowChooser) among(first *results.Table) int {
	if c.query.Contrasts() {
		return first.CaseCount()
	}
	return len(first.Rows)
}
