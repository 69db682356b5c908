package results

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/version"
)

// Joining a run's rows takes ten times as long as reading the outcome, so the
// first reading of a complete run packs its table into the store for the rest.

// packStamp covers all that can change the table of a run whose rows are finished.
func packStamp(run store.Run, revision store.Revision) evidence.ID {
	return evidence.Hash("packed run", []any{version.String(), partLayout, evidence.Rules, revision, run.Manifest.Criteria, run.Manifest.Metrics})
}

// loadResults returns a run's table without its clusters, samples and derived criteria.
func loadResults(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	// A run that has nothing graded is about to be judged.
	if m := run.Manifest; run.State != store.RunComplete || len(m.Criteria)+len(m.Metrics) == 0 {
		return scan(ctx, st, run)
	}
	revision, err := st.RunRevision(ctx, run.Row)
	if err != nil {
		return nil, err
	}
	t, err := unpack(ctx, st, run, packStamp(run, revision))
	if !errors.Is(err, store.ErrNotFound) && !errors.Is(err, errDamagedPart) {
		return t, err
	}
	if t, err = scan(ctx, st, run); err == nil && t.allFinished() {
		// A store that cannot be written is still read, only more slowly.
		_ = st.Write(func(tx *store.Tx) error { return t.pack(tx, revision) })
	}
	return t, err
}

func (t *Table) allFinished() bool {
	for row := range t.Rows {
		if !t.Finished(row) {
			return false
		}
	}
	return true
}

// pack stores the table, unless the run has changed since the revision at which it was scanned.
func (t *Table) pack(tx *store.Tx, scanned store.Revision) error {
	if now, err := tx.RunRevision(t.Run.Row); err != nil || now != scanned {
		return err
	}
	stamp := packStamp(t.Run, scanned)
	if err := tx.DropPacked(t.Run); err != nil {
		return err
	}
	for from := 0; from < len(t.Rows); from += partRows {
		body, err := t.encodePart(from)
		if err == nil {
			err = tx.PutPackedPart(t.Run.Row, stamp, from, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unpack gives [store.ErrNotFound] unless the whole table is there under the stamp.
func unpack(ctx context.Context, st *store.Store, run store.Run, stamp evidence.ID) (*Table, error) {
	u := newUnpacker(run)
	for part, err := range st.PackedParts(ctx, run.Row, stamp) {
		if err == nil {
			err = u.add(part)
		}
		if err != nil {
			return nil, err
		}
	}
	if rows := u.table.Rows; len(rows) == 0 || len(rows) < cap(rows) {
		return nil, store.ErrNotFound
	}
	return u.table, nil
}

// CheckPacked reports whether a run's rows and results are still what they were
// when it was first read. It is true of a run that has not been packed.
func CheckPacked(ctx context.Context, st *store.Store, run store.Run) (bool, error) {
	revision, err := st.RunRevision(ctx, run.Row)
	if err != nil {
		return false, err
	}
	var t *Table
	from := 0
	for stored, err := range st.PackedParts(ctx, run.Row, packStamp(run, revision)) {
		var now []byte
		if err == nil && t == nil {
			t, err = scan(ctx, st, run)
		}
		if err == nil && from < len(t.Rows) {
			now, err = t.encodePart(from)
		}
		if err != nil || !samePart(stored, now) {
			return false, err
		}
		from += partRows
	}
	return true, nil
}
