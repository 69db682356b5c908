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

// packInputs counts all that can change a complete run's table. A result is never
// changed, so that is its rows, the executions that they link, and [rowInputs].
const packInputs = rowInputs + ` || ' ' || (SELECT COUNT(*) || ' ' || COALESCE(SUM(execution), 0) FROM run_rows WHERE run = $1)`

func packStamp(run store.Run, inputs store.Scanner) (evidence.ID, error) {
	var counts string
	err := inputs.Scan(&counts)
	return evidence.Hash("packed run", []any{version.String(), partLayout, evidence.Rules, counts, run.Manifest.Criteria, run.Manifest.Metrics}), err
}

// loadResults returns a run's table without its clusters, samples and derived criteria.
func loadResults(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	// A run that has nothing graded is about to be judged.
	if m := run.Manifest; run.State != store.RunComplete || len(m.Criteria)+len(m.Metrics) == 0 {
		return scan(ctx, st, run)
	}
	stamp, err := packStamp(run, st.Get(ctx, packInputs, run.Row))
	if err != nil {
		return nil, err
	}
	t, err := unpack(ctx, st, run, stamp)
	if !errors.Is(err, store.ErrNotFound) && !errors.Is(err, errDamagedPart) {
		return t, err
	}
	if t, err = scan(ctx, st, run); err == nil && t.allFinished() {
		// A store that cannot be written is still read, only more slowly.
		_ = st.Write(func(tx *store.Tx) error { return t.pack(tx, stamp) })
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

// pack stores the table, unless the evidence has changed since the stamp was taken.
func (t *Table) pack(tx *store.Tx, stamp evidence.ID) error {
	if now, err := packStamp(t.Run, tx.Get(packInputs, t.Run.Row)); err != nil || now != stamp {
		return err
	}
	// The arm's earlier runs are seldom read again, and would take room for ever.
	if err := tx.Exec(`DELETE FROM packed_runs WHERE run IN (SELECT id FROM runs WHERE id = $1 OR arm = $2 AND id < $1 AND scope <> $3)`,
		t.Run.Row, t.Run.Manifest.Arm, t.Run.Scope); err != nil {
		return err
	}
	for from := 0; from < len(t.Rows); from += partRows {
		body, err := t.encodePart(from)
		if err == nil {
			err = tx.Exec(`INSERT INTO packed_runs (run, stamp, part, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, t.Run.Row, stamp[:], from, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const selectParts = `SELECT body FROM packed_runs WHERE run = $1 AND stamp = $2 ORDER BY part`

// unpack gives [store.ErrNotFound] unless the whole table is there under the stamp.
func unpack(ctx context.Context, st *store.Store, run store.Run, stamp evidence.ID) (*Table, error) {
	u := newUnpacker(run)
	for row, err := range st.Query(ctx, selectParts, run.Row, stamp[:]) {
		if err == nil {
			err = row.Scan(store.ScanBytes(u.add))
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
	stamp, err := packStamp(run, st.Get(ctx, packInputs, run.Row))
	if err != nil {
		return false, err
	}
	var t *Table
	from := 0
	for row, err := range st.Query(ctx, selectParts, run.Row, stamp[:]) {
		var stored, now []byte
		if err == nil {
			err = row.Scan(&stored)
		}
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
