// Package cases adds the text of single cases to a run's table, to list, search
// and export them.
package cases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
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
		for _, row := range rows {
			c, err := readCase(ctx, t, st, row, labelled)
			if err != nil {
				err = fmt.Errorf("reading a case of run %s: %w", t.Run.Name, err)
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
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

func readCase(ctx context.Context, t *results.Table, st *store.Store, at int32, labelled map[string]evidence.ID) (Case, error) {
	row := t.Rows[at]
	c := Case{Run: t.Run.Name, Arm: t.Run.Manifest.Arm, Split: row.Split, Repeat: int(row.Repeat), row: at}
	err := c.readText(ctx, st, row, t.Run.Manifest.Reported())
	c.Forgotten = errors.Is(err, store.ErrForgotten)
	if err != nil && !c.Forgotten {
		return c, err
	}
	if c.Trace != nil {
		if c.Reviews, err = st.TraceReviews(ctx, c.TraceID); err != nil {
			return c, err
		}
	}
	for _, column := range t.Criteria {
		if len(column.Parts) > 0 {
			continue
		}
		v := CaseVerdict{Criterion: column.Name(), Judge: column.Judge, Label: column.LabelAt(at)}
		v.Outcome = column.Outcomes[at]
		if estimate.Answered(v.Outcome) {
			if v.Verdict, err = st.Verdict(ctx, column.GradingRow, row.ExecutionRow, row.ItemRow); err != nil {
				return c, err
			}
		}
		if criterion, ok := labelled[v.Criterion]; ok && c.Trace != nil {
			trace := c.TraceID
			if row.OwnTrace != 0 && !judge.IsAboutTools(column.GradedCriterion) {
				trace = c.ownTrace
			}
			if err := v.readLabels(ctx, st, evidence.LabelKey(criterion, trace, c.Item.Reference)); err != nil {
				return c, err
			}
		}
		c.Verdicts = append(c.Verdicts, v)
	}
	for _, m := range t.Metrics {
		if value, ok := m.Values.At(int(at)); ok {
			c.Metrics = append(c.Metrics, CaseMetric{m.Name, m.Unit, value})
		}
	}
	if t.Finished(int(at)) {
		return c, nil
	}
	c.Errors, err = st.RowErrors(ctx, t.Run.Row, store.RowKey{Item: row.ItemRow, Slot: row.Slot})
	return c, err
}

// readLabels adds the notes under a key, and the label too if the run has none of its own.
func (v *CaseVerdict) readLabels(ctx context.Context, st *store.Store, key evidence.ID) (err error) {
	if v.labels, err = st.StandingLabels(ctx, key); err != nil || len(v.labels) == 0 {
		return err
	}
	v.LabelNotes = sampling.WithNotes(v.labels)
	if v.Label == 0 {
		v.Label, v.Undrawn, err = sampling.LabelOf(ctx, st, key)
	}
	return err
}

func (c *Case) readText(ctx context.Context, st *store.Store, row results.Row, reported evidence.Activity) (err error) {
	if c.Item, err = st.Item(ctx, row.ItemRow); err != nil {
		return err
	}
	// What an earlier assay stored was not scrubbed.
	c.Item.Metadata = secret.ScrubColumns(c.Item.Metadata, c.Item.Case)
	if row.ExecutionRow == 0 {
		c.CaseID, c.Repeat = c.Item.Case.ID(), int(row.Slot)
		c.Name = cmp.Or(c.Item.Name, c.CaseID.Short())
		return nil
	}
	execution, err := st.Execution(ctx, row.ExecutionRow)
	if err != nil {
		return err
	}
	c.Trace, c.Record, c.CaseID, c.TraceID = &execution.Trace, execution.Record, execution.Trace.Case, execution.Trace.ID()
	if execution.Facts.Has(evidence.FactUnstated) {
		c.Record = secret.ScrubColumns(c.Record, c.Item.Case)
		if c.TraceID, err = st.TraceID(ctx, row.ExecutionRow); err != nil {
			return err
		}
	}
	c.Leaked, c.ownTrace = execution.Facts.Leaked(), execution.Relayed.OwnTrace
	c.Name, c.Unseen = cmp.Or(c.Item.Name, c.TraceID.Short()), execution.Facts.Given(reported).Unseen()
	return nil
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
