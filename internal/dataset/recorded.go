package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// Recording is a recorded arm's file, imported and joined to a dataset.
type Recording struct {
	Row store.Row `json:"-"`
	Summary
	// Content identifies the outputs, whatever their order and the file's format.
	Content evidence.ID `json:"content"`
	// Behaviour is the row that the executions are stored under.
	Behaviour store.Row `json:"behaviour"`
	// Rows counts the rows that found an item, and Strays those that did not.
	Rows   int `json:"rows"`
	Strays int `json:"strays"`
	// Labels describes each criterion's label column, by the criterion's name.
	Labels map[string]*evidence.LabelColumn `json:"labels"`
}

// Record imports a recorded arm's rows as executions of a dataset's cases, with
// their labels for the given criteria. A file that was read before is only hashed.
func (l *Loader) Record(ctx context.Context, spec ingest.RecordedSpec, of ingest.DatasetSpec, d Dataset, criteria []evidence.Criterion) (Recording, error) {
	spec.Kind = of.Kind
	criteria = slices.DeleteFunc(slices.Clone(criteria), func(c evidence.Criterion) bool {
		_, labelled := spec.Labels[c.Name]
		return !labelled
	})
	// The dataset's digest will do for the same file, unless other attachments are read.
	file, err := d.file, error(nil)
	if !sameFile(of.Source, spec.Source) || !spec.Fields.Attachments.IsZero() || d.Attachments {
		if file, err = spec.Digest(l.dir); err != nil {
			return Recording{}, err
		}
	}
	key := l.importKey(file, spec, of.Source, d.Digest, criteria)
	var recording Recording
	err = l.store.Get(ctx, `SELECT id, summary FROM imports WHERE hash = $1`, key[:]).Scan(&recording.Row, store.ScanJSON(&recording))
	if !errors.Is(err, store.ErrNotFound) {
		return recording, err
	}

	r := &recorder{store: l.store, spec: spec, occurrences: map[int64]int32{}, started: time.Now()}
	if err := l.store.Write(func(tx *store.Tx) error { return r.declare(tx, criteria) }); err != nil {
		return Recording{}, err
	}
	if err := l.join(ctx, r, of, d); err != nil {
		return Recording{}, err
	}
	if recording, err = r.describe(of); err != nil {
		return Recording{}, err
	}
	r.addMissing()
	err = l.store.Write(func(tx *store.Tx) (err error) {
		recording.Row, err = r.putImport(tx, key, d, recording)
		return err
	})
	return recording, err
}

// join stores the file's rows with their items. The dataset's own file counts as
// another if the dataset and the arm keep different rows of it.
func (l *Loader) join(ctx context.Context, r *recorder, of ingest.DatasetSpec, d Dataset) (err error) {
	if sameFile(of.Source, r.spec.Source) {
		if r.joiner, err = l.ownJoiner(ctx, of, d); err != nil {
			return err
		}
		if err := r.readAll(ctx, l.dir); err != nil || r.rows > 0 {
			return err
		}
		r.strays = 0
	}
	if r.joiner, err = l.keyJoiner(ctx, d, r.spec); err != nil {
		return err
	}
	return r.readAll(ctx, l.dir)
}

// recorder is one reading of a recorded file.
type recorder struct {
	store     *store.Store
	spec      ingest.RecordedSpec
	joiner    *joiner
	started   time.Time
	behaviour store.Row
	columns   []*labelColumn

	survey       Survey
	occurrences  map[int64]int32
	hasher       rowHasher
	content      contentSum
	rows, strays int
	links        []link
}

// link is one row of import_rows.
type link struct {
	store.ItemRef
	slot      int64
	execution store.Row
}

// recordedRow is a row on its way to the store.
type recordedRow struct {
	slot      int64
	execution store.NewExecution
	items     []store.ItemRef
	labels    []rowLabel
	stored    store.Row
}

func (r *recorder) declare(tx *store.Tx, criteria []evidence.Criterion) error {
	// A slot covers all that an execution holds, so recorded arms share one behaviour.
	behaviour, err := tx.PutBehaviour(evidence.Hash("behaviour", "recorded"), "")
	if err != nil {
		return err
	}
	r.behaviour, r.columns = behaviour.Row, nil
	for _, criterion := range criteria {
		column, err := declareLabels(tx, criterion, r.spec)
		if err != nil {
			return err
		}
		r.columns = append(r.columns, column)
	}
	return nil
}

func (r *recorder) readAll(ctx context.Context, dir string) error {
	batch := newBatch(r.store, r.put, func(row recordedRow) {
		for _, ref := range row.items {
			r.links = append(r.links, link{ref, row.slot, row.stored})
		}
	})
	defer batch.abandon()
	for row, err := range readAhead(ingest.Recorded(dir, r.spec)) {
		if err != nil {
			return err
		}
		owners, err := r.joiner.owners(ctx, row)
		if err != nil {
			return err
		}
		if len(owners) == 0 {
			r.strays++
			continue
		}
		r.rows++
		if err := r.survey.Add(row, evidence.ID{}); err != nil {
			return err
		}
		encoded := r.encode(row, owners)
		if err := batch.add(ctx, encoded, encoded.execution.Size()); err != nil {
			return err
		}
	}
	return batch.finish()
}

func (r *recorder) encode(row ingest.Row, owners []owner) recordedRow {
	execution := row.Execution
	execution.Trace.Case = owners[0].caseID
	if execution.Trace.Count(evidence.StepUser) == 0 {
		asked := evidence.Step{Kind: evidence.StepUser, Text: owners[0].item.Case.Input.String()}
		execution.Trace.Steps = slices.Insert(execution.Trace.Steps, 0, asked)
	}
	execution.Record = r.joiner.record(row, owners)
	encoded := recordedRow{execution: store.EncodeExecution(execution)}

	// Equal rows are still separate executions, told apart by their count.
	content := r.hasher.content(row.Key, encoded.execution, execution)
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

func (r *recorder) put(tx *store.Tx, rows []recordedRow) (err error) {
	var added []rowLabel
	for i := range rows {
		row := &rows[i]
		if row.stored, _, err = tx.PutExecution(r.behaviour, row.items[0].Case, row.slot, row.execution); err != nil {
			return err
		}
		for _, label := range row.labels {
			label.execution = row.stored
			if isNew, err := label.putResult(tx); err != nil {
				return err
			} else if isNew {
				added = append(added, label)
			}
		}
	}
	return putByKey(tx, added, r.started)
}

func (r *recorder) describe(of ingest.DatasetSpec) (Recording, error) {
	if r.rows == 0 {
		return Recording{}, fmt.Errorf("no row of %s belongs to a case of %s: give both files the same id column, or the same inputs", r.spec.Path, of.Path)
	}
	recording := Recording{
		Summary: r.survey.Summary(), Content: r.content.id(), Behaviour: r.behaviour,
		Rows: r.rows, Strays: r.strays, Labels: map[string]*evidence.LabelColumn{},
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
func (r *recorder) addMissing() {
	slices.SortFunc(r.links, func(a, b link) int { return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(a.slot, b.slot)) })
	answered := r.links
	for _, member := range r.joiner.byCase {
		_, found := slices.BinarySearchFunc(answered, member.Case, func(l link, of store.Row) int { return cmp.Compare(l.Case, of) })
		if !found {
			r.links = append(r.links, link{ItemRef: member.ItemRef})
		}
	}
}

var internImport = store.Intern{
	Insert: `INSERT INTO imports (hash, dataset, summary) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM imports WHERE hash = $1`,
	Keys:   1,
}

func (r *recorder) putImport(tx *store.Tx, key evidence.ID, d Dataset, recording Recording) (store.Row, error) {
	row, added, err := tx.Intern(internImport, key[:], d.Row, evidence.Canonical(recording))
	if !added {
		return row, err
	}
	return row, tx.InsertAll(`import_rows (import, case_id, slot, item, execution)`, len(r.links), func(i int) []any {
		link := r.links[i]
		return []any{row, link.Case, link.slot, link.Item, link.execution.OrNull()}
	})
}
