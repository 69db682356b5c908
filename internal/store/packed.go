package store

import (
	"context"
	"database/sql"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// DropPacked deletes a run's packed copy, and those of its arm's runs by earlier
// commands, which are seldom read again and would take room for ever.
func (tx *Tx) DropPacked(run Run) error {
	return tx.NoEvidence().Exec(`DELETE FROM packed_runs WHERE run IN (SELECT id FROM runs WHERE id = $1 OR arm = $2 AND id < $1 AND scope <> $3)`,
		run.Row, run.Manifest.Arm, run.Scope)
}

// PutPackedPart stores a part of a run's packed copy.
func (tx *Tx) PutPackedPart(run Row, stamp evidence.ID, part int, body []byte) error {
	return tx.NoEvidence().Exec(`INSERT INTO packed_runs (run, stamp, part, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, run, stamp[:], part, body)
}

// PackedParts yields the parts of a run's packed copy under a stamp, in order. The
// bytes hold only until the next part.
func (s *Store) PackedParts(ctx context.Context, run Row, stamp evidence.ID) iter.Seq2[sql.RawBytes, error] {
	return stream(s.Query(ctx, `SELECT body FROM packed_runs WHERE run = $1 AND stamp = $2 ORDER BY part`, run, stamp[:]),
		func(body *sql.RawBytes) []any { return []any{body} })
}
