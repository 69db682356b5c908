// Package cases adds the text of single cases to a run's table, to list, search
// and export them.
package cases

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// Case is one row of a run with its text.
type Case struct {
	Run string `json:"run"`
	Arm string `json:"arm"`
	// Name is the item's own id, or else the start of its trace's or case's ID.
	Name    string         `json:"name"`
	CaseID  evidence.ID    `json:"case_id,omitzero"`
	TraceID evidence.ID    `json:"trace_id,omitzero"`
	Split   evidence.Split `json:"split"`
	Repeat  int            `json:"repeat"`
	Item    evidence.Item  `json:"item"`
	// Trace is nil if the case has not run, or was Forgotten.
	Trace *evidence.Trace `json:"trace"`
	// Unseen is the activity that the application did not report, and that the
	// trace therefore says nothing about.
	Unseen evidence.Activity `json:"unseen,omitzero"`
	// Leaked says where the application sent out a secret, which was scrubbed.
	Leaked    evidence.Leaked `json:"leaked,omitzero"`
	Forgotten bool            `json:"forgotten,omitzero"`
	// Record holds a recorded row's columns that its item does not.
	Record   map[string]evidence.Value `json:"record,omitempty"`
	Verdicts []CaseVerdict             `json:"verdicts"`
	Metrics  []CaseMetric              `json:"metrics"`
	// Reviews are those that stand, against any basis.
	Reviews []evidence.Review `json:"reviews"`
	// Errors says why the row is unfinished.
	Errors []summary.ErrorMessage `json:"errors"`

	// ownTrace is [evidence.Relayed.OwnTrace].
	ownTrace evidence.ID
	// row is its place in the table that it was read from.
	row int32
}

// CaseVerdict is what the judge and the labels say of one case and criterion.
type CaseVerdict struct {
	Criterion string `json:"criterion"`
	Judge     string `json:"judge"`
	// Verdict has no Outcome while it is still to be made.
	evidence.Verdict
	Label evidence.Outcome `json:"label,omitzero"`
	// Undrawn is set for a label that the run neither drew nor brought with it, such
	// as one of a pair or of another arm's equal output. It says who made it.
	Undrawn evidence.Source `json:"label_not_drawn,omitempty"`
	// LabelNotes has the standing labels that were given with a note.
	LabelNotes []evidence.Label `json:"label_notes,omitempty"`

	// labels has all that stand.
	labels []evidence.Label
}

// Answer is the verdict, or the label where there is no judge.
func (v CaseVerdict) Answer() evidence.Outcome {
	return results.AnswerOf(v.Judge != "" || v.Undrawn != "", v.Outcome, v.Label)
}

// CaseMetric is one value of a metric.
type CaseMetric struct {
	Metric string        `json:"metric"`
	Unit   estimate.Unit `json:"unit,omitempty"`
	Value  float64       `json:"value"`
}

// Metric returns the case's value of a metric, or false if it has none.
func (c *Case) Metric(name string) (float64, bool) {
	for _, m := range slices.Backward(c.Metrics) {
		if m.Metric == name {
			return m.Value, true
		}
	}
	return 0, false
}

// Read yields the given rows with their text, one at a time. It first logs the
// test cases among them under the purpose.
func Read(ctx context.Context, t *results.Table, st *store.Store, rows []int32, purpose string) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		held := map[int64]bool{}
		for _, row := range rows {
			if t.Rows[row].Split == evidence.Test {
				held[t.Rows[row].Case] = true
			}
		}
		if err := results.LogRead(ctx, st, t.Run, purpose, len(held)); err != nil {
			yield(Case{}, err)
			return
		}
		labelled, err := sampling.LabelledCriteria(ctx, t, st)
		if err != nil {
			yield(Case{}, err)
			return
		}
		reader{table: t, store: st, labelled: labelled}.each(ctx, rows, yield)
	}
}

// inFileOrder sorts rows as their items were first imported, which is how
// people know them.
func inFileOrder(t *results.Table, rows []int32) []int32 {
	slices.SortFunc(rows, func(a, b int32) int {
		x, y := &t.Rows[a], &t.Rows[b]
		return cmp.Or(cmp.Compare(x.ItemRow, y.ItemRow), cmp.Compare(x.Repeat, y.Repeat), cmp.Compare(x.Slot, y.Slot))
	})
	return rows
}

// ReadRun streams every row of a run that passes the filter, with its text.
func ReadRun(ctx context.Context, st *results.Store, run store.Run, filter results.Filter, purpose string) (*results.Table, iter.Seq2[Case, error], error) {
	return ReadDuring(ctx, st, run, filter, results.Period{}, purpose)
}

// ReadDuring is [ReadRun] of the rows that started in a period.
func ReadDuring(ctx context.Context, st *results.Store, run store.Run, filter results.Filter, period results.Period, purpose string) (*results.Table, iter.Seq2[Case, error], error) {
	t, err := st.Whole(ctx, run)
	if err != nil {
		return nil, nil, err
	}
	if t, err = st.During(ctx, t.Filter(filter), period); err != nil {
		return nil, nil, err
	}
	// Putting the rows in order waits until they are wanted, as some callers pick their own.
	return t, func(yield func(Case, error) bool) {
		if rows, err := Select(t, Query{}); err != nil {
			yield(Case{}, err)
		} else {
			Read(ctx, t, st.Store, rows, purpose)(yield)
		}
	}, nil
}
