package cases

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// State is a kind of row to list.
type State string

// The states. A row may be in several.
const (
	// Failed rows fail a criterion, or their application failed.
	Failed State = "failed"
	// Passed rows pass every criterion that applies.
	Passed State = "passed"
	// Unknown rows have an UNKNOWN from a judge.
	Unknown State = "unknown"
	// Errored rows lack their trace or a result.
	Errored State = "errored"
	// Unstable rows are the repeats of a case that both passed and failed.
	Unstable State = "unstable"
)

// The states that set a run against one beside it. They count cases, as a comparison does,
// and are left to it: [Select] keeps every row.
const (
	// Lost cases went worse than in a run beside them, and Won cases better.
	Lost State = "lost"
	Won  State = "won"
	// Different cases were lost or won.
	Different State = "different"
)

// Contrasts reports whether the state sets a run against another.
func (s State) Contrasts() bool { return s == Lost || s == Won || s == Different }

// States lists the names of the states.
func States() []string {
	return []string{string(Failed), string(Passed), string(Unknown), string(Errored), string(Unstable), string(Lost), string(Won), string(Different)}
}

// Query chooses a page of a run's rows.
type Query struct {
	results.Filter
	// States keeps the rows in any of them. None keeps all.
	States []State
	// Criterion confines States to one criterion.
	Criterion string
	// Search keeps rows whose name, input or output holds it, in any letter case.
	Search string
	ByMetric
	// Offset and Limit choose the page. A Limit of 0 is none.
	Offset, Limit int
}

// Contrasts reports whether the query's states set a run against another.
func (q Query) Contrasts() bool { return slices.ContainsFunc(q.States, State.Contrasts) }

// Page returns those of the chosen rows that the offset and the limit leave.
func (q Query) Page(rows []int32) []int32 {
	rows = rows[min(max(q.Offset, 0), len(rows)):]
	if q.Limit > 0 {
		rows = rows[:min(q.Limit, len(rows))]
	}
	return rows
}

// CaseList is a page of a run's rows.
type CaseList struct {
	Run string `json:"run"`
	Arm string `json:"arm"`
	// Name is set for a run that its arm's name does not stand for, as in bot~1.
	Name string `json:"name,omitempty"`
	// Rows counts the run's rows that pass the filter, and Matching those of them
	// that the query chose, on all pages. Both count cases if the query [Query.Contrasts].
	Rows     int `json:"rows"`
	Matching int `json:"matching"`
	// NotRun counts the rows that pass the filter and have no trace yet.
	NotRun int    `json:"not_run,omitzero"`
	Offset int    `json:"offset"`
	Cases  []Case `json:"cases"`
	// With has the runs that are read beside this one.
	With []Beside `json:"with,omitempty"`
}

// Beside is what another run did on the cases of a [CaseList].
type Beside struct {
	Run string `json:"run"`
	Arm string `json:"arm"`
	// Name is as in [CaseList].
	Name string `json:"name,omitempty"`
	// Cases is indexed like the list's, and has nil for one that this run lacks.
	Cases []*Case `json:"cases"`
}

// ListAcross is [ReadAcross] as a list, whose Rows, Matching and Offset are left to the caller.
func ListAcross(ctx context.Context, st *store.Store, tables []*results.Table, rows []int32, purpose string) (CaseList, error) {
	list := CaseList{Run: tables[0].Run.Name, Arm: tables[0].Run.Manifest.Arm, NotRun: NotRun(tables[0])}
	for _, t := range tables[1:] {
		list.With = append(list.With, Beside{Run: t.Run.Name, Arm: t.Run.Manifest.Arm, Cases: make([]*Case, len(rows))})
	}
	across, err := ReadAcross(ctx, st, tables, rows, purpose)
	for place, row := range across {
		list.Cases = append(list.Cases, row[0].Case)
		for i, c := range row[1:] {
			if c != nil {
				list.With[i].Cases[place] = &c.Case
			}
		}
	}
	return list, err
}

// NotRun counts a table's rows that have no trace yet.
func NotRun(t *results.Table) (n int) {
	for _, row := range t.Rows {
		if row.ExecutionRow == 0 {
			n++
		}
	}
	return n
}

// List reads a page of a run. Only what it reads enters the log of reads.
func List(ctx context.Context, st *results.Store, run store.Run, q Query, purpose string) (CaseList, error) {
	t, err := st.Whole(ctx, run)
	if err != nil {
		return CaseList{}, err
	}
	return ListTable(ctx, t, st.Store, q, purpose)
}

// ListTable is [List] for a table that is already loaded.
func ListTable(ctx context.Context, t *results.Table, st *store.Store, q Query, purpose string) (CaseList, error) {
	t = t.Filter(q.Filter)
	list := CaseList{Run: t.Run.Name, Arm: t.Run.Manifest.Arm, Rows: len(t.Rows), NotRun: NotRun(t), Offset: q.Offset}
	rows, err := selectAndSearch(ctx, st, t, q)
	if err != nil {
		return list, err
	}
	list.Matching = len(rows)
	for c, err := range Read(ctx, t, st, q.Page(rows), purpose) {
		if err != nil {
			return list, err
		}
		list.Cases = append(list.Cases, c)
	}
	return list, nil
}

// Select returns the rows that a query's filter, states and bounds choose, in its order
// or else that in which their items were imported.
func Select(t *results.Table, q Query) ([]int32, error) {
	criteria, err := chosenCriteria(t, q.Criterion)
	if err != nil {
		return nil, err
	}
	metric, err := q.columnIn(t)
	if err != nil {
		return nil, err
	}
	anyState := len(q.States) == 0 || q.Contrasts()
	unstable := map[int64]bool{}
	if slices.Contains(q.States, Unstable) {
		for _, c := range criteria {
			if outcomes := results.RepeatedOutcomes(c); outcomes != nil {
				for _, rows := range t.Unstable(outcomes) {
					unstable[t.Rows[rows[0]].Case] = true
				}
			}
		}
	}
	var rows []int32
	for row := range int32(len(t.Rows)) {
		in := func(state State) bool {
			return state == Unstable && unstable[t.Rows[row].Case] || isIn(t, state, row, criteria, q.Criterion != "")
		}
		if q.Keeps(t.Rows[row]) && q.admits(metric, row) && (anyState || slices.ContainsFunc(q.States, in)) {
			rows = append(rows, row)
		}
	}
	return q.sorted(metric, inFileOrder(t, rows)), nil
}

func selectAndSearch(ctx context.Context, st *store.Store, t *results.Table, q Query) ([]int32, error) {
	rows, err := Select(t, q)
	if err != nil || q.Search == "" {
		return rows, err
	}
	return search(ctx, t, st, rows, q.Search)
}

func chosenCriteria(t *results.Table, criterion string) ([]*results.CriterionColumn, error) {
	if criterion == "" {
		return t.Criteria, nil
	}
	if c := t.Criterion(criterion); c != nil {
		return []*results.CriterionColumn{c}, nil
	}
	var names []string
	for _, c := range t.Criteria {
		names = append(names, c.Name())
	}
	return nil, notice.Errorf(notice.NotFound, "run %s has no criterion %q%s; it has: %s",
		t.Run.Name, criterion, yamlfile.Nearest(criterion, names), strings.Join(names, ", "))
}

func isIn(t *results.Table, state State, row int32, criteria []*results.CriterionColumn, confined bool) bool {
	has := func(outcome evidence.Outcome) bool {
		return slices.ContainsFunc(criteria, func(c *results.CriterionColumn) bool { return c.Answer(row) == outcome })
	}
	switch state {
	case Failed:
		// A failure of the application is none of a criterion that does not apply to the case.
		return has(evidence.Fail) || t.Rows[row].Status.Failed() && (!confined || !has(evidence.NotApplicable))
	case Passed:
		return has(evidence.Pass) && !has(evidence.Fail) && !has(evidence.Unknown) && !has(0)
	case Unknown:
		return slices.ContainsFunc(criteria, func(c *results.CriterionColumn) bool { return c.HasJudge() && c.Outcomes[row] == evidence.Unknown })
	case Errored:
		return !t.Finished(int(row))
	default:
		return false
	}
}

// shortestPrefix is the fewest hex digits that are taken for the start of an ID.
const shortestPrefix = 6

// Find reads the rows of some runs whose item has the given name, or else
// whose trace's ID starts with it.
func Find(ctx context.Context, st *results.Store, runs []store.Run, name, purpose string) ([]Case, error) {
	cases, err := findCases(ctx, st, runs, purpose, func(run store.Row) ([]store.RowKey, error) { return st.RowsNamed(ctx, run, name) })
	digits := strings.TrimPrefix(name, "sha256:")
	if err != nil || len(cases) > 0 || len(digits) < shortestPrefix || len(digits) > 2*len(evidence.ID{}) {
		return cases, err
	}
	pad := func(digit string) ([]byte, error) {
		return hex.DecodeString(digits + strings.Repeat(digit, 2*len(evidence.ID{})-len(digits)))
	}
	if first, notHex := pad("0"); notHex == nil {
		last, _ := pad("f")
		return findCases(ctx, st, runs, purpose, func(run store.Row) ([]store.RowKey, error) {
			return st.RowsWithTraceBetween(ctx, run, first, last)
		})
	}
	return nil, nil
}

func findCases(ctx context.Context, st *results.Store, runs []store.Run, purpose string, rowsOf func(run store.Row) ([]store.RowKey, error)) ([]Case, error) {
	var cases []Case
	for _, run := range runs {
		keys, err := rowsOf(run.Row)
		if err != nil {
			return nil, err
		}
		if len(keys) == 0 {
			continue
		}
		t, err := st.Whole(ctx, run)
		if err != nil {
			return nil, err
		}
		found := t.Where(func(row results.Row) bool { return slices.Contains(keys, keyOf(row)) })
		list, err := ListTable(ctx, found, st.Store, Query{}, purpose)
		if err != nil {
			return nil, err
		}
		cases = append(cases, list.Cases...)
	}
	return cases, nil
}
