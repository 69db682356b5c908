package cases

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// A reader adds their text to a table's rows, several at a time.
type reader struct {
	table *results.Table
	store *store.Store
	// labelled has the ID of each criterion that has any label, by name.
	labelled map[string]evidence.ID
}

// batchSize is the bytes of text from which fewer cases are read together.
const batchSize = 1 << 20

// each starts with one case, which is all that some callers take, and reads more at a time while they are small.
func (r reader) each(ctx context.Context, rows []int32, yield func(Case, error) bool) {
	for count := 1; len(rows) > 0; {
		cases, size, err := r.read(ctx, rows[:min(count, len(rows))])
		if err != nil {
			yield(Case{}, fmt.Errorf("reading a case of run %s: %w", r.table.Run.Name, err))
			return
		}
		for _, c := range cases {
			if !yield(c, nil) {
				return
			}
		}
		rows = rows[len(cases):]
		count = max(1, min(2*count, store.KeysInQuery, count*batchSize/max(size, 1)))
	}
}

// read also returns the size of the cases' text.
func (r reader) read(ctx context.Context, rows []int32) (cases []Case, size int, err error) {
	cells := make([]store.Cell, len(rows))
	for i, at := range rows {
		cells[i] = store.Cell{Execution: r.table.Rows[at].ExecutionRow, Item: r.table.Rows[at].ItemRow}
	}
	texts, err := r.store.Texts(ctx, cells)
	if err != nil {
		return nil, 0, err
	}
	cases = make([]Case, len(rows))
	for i, at := range rows {
		cases[i] = r.caseAt(at, texts)
		if !r.table.Finished(int(at)) {
			key := store.RowKey{Item: cells[i].Item, Slot: r.table.Rows[at].Slot}
			if cases[i].Errors, err = r.store.RowErrors(ctx, r.table.Run.Row, key); err != nil {
				return nil, 0, err
			}
		}
	}
	for _, column := range r.table.Criteria {
		if len(column.Parts) > 0 {
			continue
		}
		if err := r.addVerdicts(ctx, column, cases, cells); err != nil {
			return nil, 0, err
		}
		if err := r.addLabels(ctx, column, cases); err != nil {
			return nil, 0, err
		}
	}
	return cases, texts.Size, r.addReviews(ctx, cases)
}

// caseAt returns a row with its item, trace and metrics.
func (r reader) caseAt(at int32, texts store.Texts) Case {
	run, row := &r.table.Run, &r.table.Rows[at]
	c := Case{Run: run.Name, Arm: run.Manifest.Arm, Split: row.Split, Repeat: int(row.Repeat), row: at}
	for _, m := range r.table.Metrics {
		if value, ok := m.Values.At(int(at)); ok {
			c.Metrics = append(c.Metrics, CaseMetric{m.Name, m.Unit, value})
		}
	}
	item, hasItem := texts.Items[row.ItemRow]
	execution, hasExecution := texts.Executions[row.ExecutionRow]
	c.Item = item
	// What an earlier assay stored was not scrubbed.
	c.Item.Metadata = secret.ScrubColumns(item.Metadata, item.Case)
	switch {
	case hasItem && row.ExecutionRow == 0:
		c.CaseID, c.Repeat = item.Case.ID(), int(row.Slot)
		c.Name = cmp.Or(item.Name, c.CaseID.Short())
	case hasItem && hasExecution:
		c.Trace, c.Record, c.CaseID, c.TraceID = new(execution.Trace), execution.Record, execution.Trace.Case, execution.TraceID
		if execution.Facts.Has(evidence.FactUnstated) {
			c.Record = secret.ScrubColumns(c.Record, item.Case)
		}
		c.Leaked, c.ownTrace = execution.Facts.Leaked(), execution.Relayed.OwnTrace
		c.Name, c.Unseen = cmp.Or(item.Name, c.TraceID.Short()), execution.Facts.Given(run.Manifest.Reported()).Unseen()
	default:
		c.Forgotten = true
	}
	return c
}

// addVerdicts appends a criterion to each case's verdicts.
func (r reader) addVerdicts(ctx context.Context, column *results.CriterionColumn, cases []Case, cells []store.Cell) error {
	verdicts, err := r.store.Verdicts(ctx, column.GradingRow, cells)
	if err != nil {
		return err
	}
	for i := range cases {
		c := &cases[i]
		v := CaseVerdict{Criterion: column.Name(), Judge: column.Judge, Label: column.LabelAt(c.row)}
		v.Outcome = column.Outcomes[c.row]
		if estimate.Answered(v.Outcome) {
			v.Verdict = verdicts[cells[i]]
		}
		c.Verdicts = append(c.Verdicts, v)
	}
	return nil
}

// addLabels completes each case's last verdict, which is on the column's criterion.
func (r reader) addLabels(ctx context.Context, column *results.CriterionColumn, cases []Case) error {
	criterion, ok := r.labelled[column.Name()]
	if !ok {
		return nil
	}
	keys := make([]evidence.ID, len(cases))
	for i := range cases {
		c := &cases[i]
		trace := c.TraceID
		if r.table.Rows[c.row].OwnTrace != 0 && !judge.IsAboutTools(column.GradedCriterion) {
			trace = c.ownTrace
		}
		keys[i] = evidence.LabelKey(criterion, trace, c.Item.Reference)
	}
	found, err := r.store.LabelledAmong(ctx, keys)
	for i := 0; i < len(cases) && err == nil; i++ {
		if c := &cases[i]; c.Trace != nil && slices.Contains(found, keys[i]) {
			err = c.Verdicts[len(c.Verdicts)-1].readLabels(ctx, r.store, keys[i])
		}
	}
	return err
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

func (r reader) addReviews(ctx context.Context, cases []Case) error {
	traces := make([]evidence.ID, len(cases))
	for i := range cases {
		traces[i] = cases[i].TraceID
	}
	found, err := r.store.ReviewedAmong(ctx, traces)
	for i := 0; i < len(cases) && err == nil; i++ {
		if c := &cases[i]; slices.Contains(found, c.TraceID) {
			c.Reviews, err = r.store.TraceReviews(ctx, c.TraceID)
		}
	}
	return err
}
