package review

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Query chooses reviews. The zero Query chooses all that stand on train and dev
// traces: those of the test split come only when Split asks for them.
type Query struct {
	results.Filter
	Verdict evidence.ReviewVerdict
	Source  evidence.Source
	// Basis is a name, which takes in every version of the basis.
	Basis string
}

func (q Query) keeps(r evidence.Review) bool {
	return (q.Verdict == "" || r.Verdict == q.Verdict) && (q.Source == "" || r.Source == q.Source) && (q.Basis == "" || r.BasisName == q.Basis)
}

// Entry is a review with where its trace was found. One that is a FAIL is an incident.
type Entry struct {
	ID evidence.ID `json:"id"`
	evidence.Review
	Run string `json:"run"`
	Arm string `json:"arm"`
	// Name is the item's own id, or else the start of the trace's ID.
	Name      string                   `json:"name"`
	Split     evidence.Split           `json:"split"`
	Tags      []string                 `json:"tags,omitempty"`
	Execution evidence.ExecutionStatus `json:"execution"`
	Capture   evidence.CaptureStatus   `json:"capture"`
	// Steps counts the trace's steps, and Cited is the one that a FAIL names.
	Steps int            `json:"steps"`
	Cited *evidence.Step `json:"cited,omitempty"`
	// ItemRow and ExecutionRow locate the text, for [store.Store.View].
	ItemRow      store.Row `json:"-"`
	ExecutionRow store.Row `json:"-"`
}

// List returns the reviews that stand on the traces of some runs, oldest first.
// A trace that several runs share is listed under the first of them, and one
// whose evidence was deleted is left out.
func List(ctx context.Context, st *results.Store, runs []store.Run, q Query) ([]Entry, error) {
	var entries []Entry
	listed := map[evidence.ID]bool{}
	for _, run := range runs {
		t, rows, err := reviewedRows(ctx, st, run, q, listed)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 {
			continue
		}
		next := 0
		for c, err := range cases.Read(ctx, t, st.Store, rows, "review") {
			if err != nil {
				return nil, err
			}
			row := t.Rows[rows[next]]
			next++
			for _, r := range c.Reviews {
				if id := r.ID(); q.keeps(r) && !listed[id] {
					listed[id] = true
					entries = append(entries, newEntry(id, r, &c, row))
				}
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries, nil
}

// reviewedRows loads no table for a run that has no review left to list.
func reviewedRows(ctx context.Context, st *results.Store, run store.Run, q Query, listed map[evidence.ID]bool) (t *results.Table, rows []int32, err error) {
	reviews, err := st.RunReviews(ctx, run.Row)
	wanted := map[store.Row]bool{}
	for _, r := range reviews {
		if q.keeps(r.Review) && !listed[r.ID()] {
			wanted[r.Execution] = true
		}
	}
	if err != nil || len(wanted) == 0 {
		return nil, nil, err
	}
	if t, _, err = cases.ReadRun(ctx, st, run, q.Filter, "review"); err != nil {
		return nil, nil, err
	}
	for i, row := range t.Rows {
		if wanted[row.ExecutionRow] && (row.Split != evidence.Test || q.Split == evidence.Test) {
			rows = append(rows, int32(i))
		}
	}
	return t, rows, nil
}

func newEntry(id evidence.ID, r evidence.Review, c *cases.Case, row results.Row) Entry {
	entry := Entry{
		ID: id, Review: r, Run: c.Run, Arm: c.Arm, Name: c.Name, Split: c.Split, Tags: c.Item.Tags,
		Execution: c.Trace.Execution, Capture: c.Trace.Capture, Steps: len(c.Trace.Steps),
		ItemRow: row.ItemRow, ExecutionRow: row.ExecutionRow,
	}
	if r.Step > 0 && r.Step <= len(c.Trace.Steps) {
		entry.Cited = new(c.Trace.Steps[r.Step-1])
	}
	return entry
}
