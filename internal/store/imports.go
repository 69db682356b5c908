package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// PutDatasetImport records that the reading of a file, under a key, gave a dataset.
func (tx *Tx) PutDatasetImport(key evidence.ID, dataset Row) error {
	return tx.besideRuns().Exec(`
		INSERT INTO imports (hash, dataset, summary) VALUES ($1, $2, $3)
		ON CONFLICT (hash) DO UPDATE SET dataset = excluded.dataset`, key[:], dataset, []byte("{}"))
}

// ImportedDataset returns the dataset that a reading gave and decodes its summary,
// or returns [ErrNotFound].
func (s *Store) ImportedDataset(ctx context.Context, key evidence.ID, summary any) (dataset Row, digest evidence.ID, err error) {
	err = s.Get(ctx, `SELECT d.id, d.digest, d.summary FROM imports i JOIN datasets d ON d.id = i.dataset WHERE i.hash = $1`, key[:]).
		Scan(&dataset, ScanID(&digest), ScanJSON(summary))
	return dataset, digest, err
}

// ImportRow links an item to a row of a recorded file. The execution is 0 if the
// file has no row for the item.
type ImportRow struct {
	ItemRef
	Slot      int64
	Execution Row
}

var internImport = Intern{
	Insert: `INSERT INTO imports (hash, dataset, summary) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM imports WHERE hash = $1`,
	Keys:   1,
}

// PutRecording stores the reading of a recorded file with its summary as JSON, unless the key is there.
func (tx *Tx) PutRecording(key evidence.ID, dataset Row, summary any, rows []ImportRow) (Row, error) {
	tx = tx.besideRuns()
	imported, added, err := tx.Intern(internImport, key[:], dataset, evidence.Canonical(summary))
	if !added {
		return imported, err
	}
	return imported, tx.InsertAll(`import_rows (import, case_id, slot, item, execution)`, len(rows), func(i int) []any {
		row := rows[i]
		return []any{int64(imported), int64(row.Case), row.Slot, int64(row.Item), row.Execution.OrNull()}
	})
}

// Recording returns the row of a recorded file's reading and decodes its summary,
// or returns [ErrNotFound].
func (s *Store) Recording(ctx context.Context, key evidence.ID, summary any) (imported Row, err error) {
	err = s.Get(ctx, `SELECT id, summary FROM imports WHERE hash = $1`, key[:]).Scan(&imported, ScanJSON(summary))
	return imported, err
}

// PutSavedFile records that a file of saved labels has been read.
func (tx *Tx) PutSavedFile(digest evidence.ID) error {
	return tx.NoEvidence().Exec(`INSERT INTO saved_files (hash) VALUES ($1) ON CONFLICT DO NOTHING`, digest[:])
}

// HasSavedFile reports whether a file of saved labels has been read.
func (s *Store) HasSavedFile(ctx context.Context, digest evidence.ID) (bool, error) {
	return exists(s.Get(ctx, `SELECT id FROM saved_files WHERE hash = $1`, digest[:]))
}
