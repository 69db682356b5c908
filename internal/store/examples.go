package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// PutExample stores a trace that a judge is shown, under its label's key, unless its
// case was forgotten. Of several places among the examples, the first stands.
func (tx *Tx) PutExample(key evidence.ID, caseKey int64, place int, text evidence.View) error {
	return tx.besideRuns().Exec(`
		INSERT INTO examples (hash, case_key, place, body)
		SELECT $1, CAST($2 AS BIGINT), CAST($3 AS BIGINT), $4 WHERE $2 NOT IN (SELECT case_key FROM tombstones)
		ON CONFLICT (hash) DO UPDATE SET place = excluded.place WHERE excluded.place < examples.place`,
		key[:], caseKey, place, evidence.Canonical(text))
}

// ExampleKeys lists the keys of the examples that were read from saved files.
func (s *Store) ExampleKeys(ctx context.Context) ([]evidence.ID, error) {
	return list(s.Query(ctx, `SELECT hash FROM examples`), idColumn)
}

// Example is a labelled trace that a judge may be shown.
type Example struct {
	Key evidence.ID
	Cell
	// Saved is its text if a saved file gave it, and the cell may then be zero.
	Saved *evidence.View
}

// Examples lists up to n saved examples and train traces whose latest label for a
// criterion has an outcome, the saved ones first.
func (s *Store) Examples(ctx context.Context, criterion evidence.ID, outcome evidence.Outcome, n int) ([]Example, error) {
	return list(s.Query(ctx, `
		SELECT l.hash, COALESCE(l.execution, 0), COALESCE(l.item, 0), x.body FROM labels l
		LEFT JOIN items i ON i.id = l.item LEFT JOIN examples x ON x.hash = l.hash
		WHERE l.criterion = $1 AND l.outcome = $2 AND (i.split = 'train' OR x.id IS NOT NULL)
			AND l.id = (SELECT m.id FROM labels m WHERE m.hash = l.hash ORDER BY m.created_ms DESC, m.id DESC LIMIT 1)
		ORDER BY x.id IS NULL, x.place, x.hash, l.id LIMIT $3`, criterion[:], int64(outcome), n),
		func(e *Example) []any { return []any{ScanID(&e.Key), &e.Execution, &e.Item, ScanJSON(&e.Saved)} })
}
