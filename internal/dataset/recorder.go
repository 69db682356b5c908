package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// recorder is one reading of a recorded file.
type recorder struct {
	store     *store.Store
	spec      ingest.RecordedSpec
	criteria  []evidence.Criterion
	started   time.Time
	behaviour store.Row
	columns   []*labelColumn

	survey       Survey
	occurrences  map[int64]int32
	hasher       rowHasher
	content      contentSum
	rows, strays int
	skipped      []string
	links        []store.ImportRow
}

// skip notes a row that is no case. The file may be read twice.
func (r *recorder) skip(place string) {
	if !slices.Contains(r.skipped, place) {
		r.skipped = append(r.skipped, place)
	}
}

// link is one row of import_rows.
// recordedRow is a row on its way to the store.
type recordedRow struct {
	slot      int64
	execution store.NewExecution
	items     []store.ItemRef
	labels    []rowLabel
	stored    store.Row
}

func (row *recordedRow) size() int { return rowOverhead + row.execution.Size() }

func (r *recorder) declare(tx *store.Tx) error {
	// A slot covers all that an execution holds, so recorded arms share one behaviour.
	behaviour, err := tx.PutBehaviour(evidence.Hash("behaviour", "recorded"), "")
	if err != nil {
		return err
	}
	r.behaviour, r.columns = behaviour.Row, nil
	for _, criterion := range r.criteria {
		column, err := declareLabels(tx, criterion, r.spec)
		if err != nil {
			return err
		}
		r.columns = append(r.columns, column)
	}
	return nil
}

// link notes a row once it is stored.
func (r *recorder) link(row *recordedRow) {
	for _, ref := range row.items {
		r.links = append(r.links, store.ImportRow{ItemRef: ref, Slot: row.slot, Execution: row.stored})
	}
}

func (r *recorder) encode(row ingest.Row, owners []owner, shadowed []string) *recordedRow {
	r.rows++
	r.survey.note(row)
	execution := row.Execution
	execution.Trace.Case = owners[0].caseID
	if execution.Trace.Count(evidence.StepUser) == 0 {
		asked := evidence.Step{Kind: evidence.StepUser, Text: owners[0].item.Case.Input.String()}
		execution.Trace.Steps = slices.Insert(execution.Trace.Steps, 0, asked)
	}
	var leaks evidence.Facts
	execution.Trace.Steps, leaks = new(secret.Watch).ScrubSteps(execution.Trace.Steps, owners[0].item.Case)
	execution.Facts |= leaks
	row.Item.Metadata = secret.ScrubColumns(row.Item.Metadata, owners[0].item.Case)
	execution.Record = record(row, owners, shadowed)
	encoded := &recordedRow{execution: store.EncodeExecution(execution)}

	// Equal rows are still separate executions, told apart by their count.
	content := r.hasher.content(row.Key, &encoded.execution, execution)
	encoded.slot = r.hasher.slot(content, r.occurrences[content.Key()])
	r.occurrences[content.Key()]++
	r.content.add(r.hasher.output(encoded.execution.TraceID, execution.Repeat))

	for _, o := range owners {
		encoded.items = append(encoded.items, o.ItemRef)
	}
	for _, column := range r.columns {
		encoded.labels = append(encoded.labels, column.of(row, encoded.execution.TraceID, owners)...)
	}
	return encoded
}

func (r *recorder) put(tx *store.Tx, rows []*recordedRow) (err error) {
	var added []*store.NewLabel
	for _, row := range rows {
		if row.stored, _, err = tx.PutExecution(r.behaviour, row.items[0].Case, row.slot, row.execution); err != nil {
			return err
		}
		for i := range row.labels {
			label := &row.labels[i]
			label.Execution, label.Item, label.At = row.stored, row.items[label.owner].Item, r.started
			isNew, err := tx.PutResult(store.Result{Grading: label.grading, Execution: label.Execution, Item: label.Item, Outcome: label.Outcome})
			if err != nil {
				return err
			}
			if isNew {
				added = append(added, &label.NewLabel)
			}
		}
	}
	return tx.PutLabels(added)
}

func (r *recorder) describe(of ingest.DatasetSpec) (Recording, error) {
	if r.rows == 0 {
		return Recording{}, fmt.Errorf("no row of %s belongs to a case of %s: give both files the same id column, or the same inputs", r.spec.Path, of.Path)
	}
	recording := Recording{
		Summary: r.survey.Summary(), Content: r.content.id(), Behaviour: r.behaviour,
		Rows: r.rows, Strays: r.strays, Skipped: r.skipped, Labels: map[string]*evidence.LabelColumn{},
	}
	for _, column := range r.columns {
		if column.Sampling == "" && column.labelled > 0 && column.labelled < r.rows {
			return Recording{}, fmt.Errorf("%s: %d of %d rows have a label in %s, so say how they were chosen: add sampling: random, or sampling: handpicked, under recorded. Only a random sample can correct a rate",
				r.spec.Path, column.labelled, r.rows, column.Labeller)
		}
		// With every row labelled, how they were chosen does not matter.
		if column.Sampling == "" || column.labelled == r.rows {
			column.Sampling = evidence.Random
		}
		recording.Labels[column.criterion.Name] = &column.LabelColumn
	}
	return recording, nil
}

// addMissing gives a row with no execution to each item of a case that the
// file left out. Dropping them would hide the cases that the application lost.
func (r *recorder) addMissing(members itemIndex) {
	slices.SortFunc(r.links, func(a, b store.ImportRow) int {
		return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(a.Slot, b.Slot))
	})
	answered := r.links
	for _, member := range members {
		_, found := slices.BinarySearchFunc(answered, member.Case, func(l store.ImportRow, of store.Row) int { return cmp.Compare(l.Case, of) })
		if !found {
			r.links = append(r.links, store.ImportRow{ItemRef: member.ItemRef})
		}
	}
}
