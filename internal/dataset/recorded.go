package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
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
	// Skipped has the places of the rows of totals or units, which are no cases.
	Skipped []string `json:"skipped,omitempty"`
	// Labels describes each criterion's label column, by the criterion's name.
	Labels map[string]*evidence.LabelColumn `json:"labels"`
}

// Record imports a recorded arm's rows as executions of a dataset's cases, with
// their labels for the given criteria. A file that was read before is only hashed.
// If d has no Row, Record loads the dataset into it, in the same reading if the
// file is the same. A fault that is not the dataset's is an [ingest.ArmError].
func (l *Loader) Record(ctx context.Context, spec ingest.RecordedSpec, of ingest.DatasetSpec, d *Dataset, criteria []evidence.Criterion) (_ Recording, err error) {
	spec.Kind = of.Kind
	r := &recorder{store: l.store, spec: spec, occurrences: map[int64]int32{}, started: time.Now()}
	r.spec.OnSkipped = r.skip
	r.criteria = slices.DeleteFunc(slices.Clone(criteria), func(c evidence.Criterion) bool {
		_, labelled := spec.Labels[c.Name]
		return !labelled
	})
	switch {
	case d.Row != 0:
	case !of.SameFile(spec.Source):
		*d, err = l.Load(ctx, of)
	default:
		if *d, err = l.find(ctx, of); err == nil && d.Row == 0 {
			err = l.readBoth(ctx, r, of, d)
		}
	}
	if err != nil {
		return Recording{}, err
	}
	recording, err := l.record(ctx, r, of, *d)
	if err != nil {
		return recording, ingest.ArmError{Err: err}
	}
	return recording, nil
}

// readBoth stores the rows of an arm that is in its dataset's file, each with its
// own item. It makes the dataset too, unless d is stored already.
func (l *Loader) readBoth(ctx context.Context, r *recorder, of ingest.DatasetSpec, d *Dataset) (err error) {
	if err := l.store.Write(r.declare); err != nil {
		return err
	}
	both := reading{arm: r}
	if err = both.readAll(ctx, l, ingest.Both(l.dir, of, r.spec, d.Row == 0)); err == nil && d.Row == 0 {
		*d, err = l.keep(&both, of, d.file)
	}
	return err
}

// record finds the arm's import, or else makes it, reading what r has not yet read.
func (l *Loader) record(ctx context.Context, r *recorder, of ingest.DatasetSpec, d Dataset) (recording Recording, err error) {
	// The dataset's digest will do for the same file, unless other attachments are read.
	file, same := d.file, of.SameFile(r.spec.Source)
	if !same || !r.spec.Fields.Attachments.IsZero() || d.Attachments {
		if file, err = l.Digests.Of(l.dir, r.spec.Source); err != nil {
			return recording, err
		}
	}
	key := l.importKey(file, r.spec, of.Source, d.Digest, r.criteria, evidence.Rules)
	recording.Row, err = l.store.Recording(ctx, key, &recording)
	if !errors.Is(err, store.ErrNotFound) {
		return recording, err
	}
	if same && r.behaviour == 0 {
		if err := l.readBoth(ctx, r, of, &d); err != nil {
			return recording, err
		}
	}
	// The dataset's own file counts as another if the two keep different rows of it.
	if r.rows == 0 {
		if err := l.readJoined(ctx, r, of, d); err != nil {
			return recording, err
		}
	}
	if recording, err = r.describe(of); err != nil {
		return recording, err
	}
	err = l.store.Write(func(tx *store.Tx) (err error) {
		recording.Row, err = tx.PutRecording(key, d.Row, recording, r.links)
		return err
	})
	return recording, err
}

// readJoined stores the rows of an arm's file with the items that have their ids or cases.
func (l *Loader) readJoined(ctx context.Context, r *recorder, of ingest.DatasetSpec, d Dataset) error {
	r.strays = 0
	j, err := l.newJoiner(ctx, d, r.spec)
	if err == nil {
		err = l.store.Write(r.declare)
	}
	if err != nil {
		return err
	}
	// In the dataset's own file, a trace that was left out must not stand for another.
	j.byQuestion = r.spec.HoldsTraces() && !of.SameFile(r.spec.Source)
	batch := newBatch(r.store, r.put, r.link)
	defer batch.abandon()
	for row, err := range ingest.Ahead(ingest.Recorded(l.dir, r.spec)) {
		if err != nil {
			return err
		}
		if len(row.Item.Expect) > 0 && d.Present&evidence.FieldExpect == 0 {
			return fmt.Errorf("%s: expect: the checks in an arm's file would not be applied: move them to the dataset's file, or set metadata: [expect]", row.Place)
		}
		owners, err := j.owners(ctx, row)
		if err != nil {
			return err
		}
		if len(owners) == 0 {
			r.strays++
			continue
		}
		encoded := r.encode(row, owners, j.shadowed)
		if err := batch.add(ctx, encoded, encoded.size()); err != nil {
			return err
		}
	}
	if err := batch.finish(); err != nil {
		return err
	}
	r.addMissing(j.byCase)
	return nil
}
