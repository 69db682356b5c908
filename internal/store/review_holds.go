package store

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// HoldForReview keeps a trace, given by its key, from a source's other reviewers
// against a basis. It reports false if one of them has it.
func (tx *Tx) HoldForReview(basis evidence.ID, trace int64, hold Hold) (granted bool, err error) {
	changed, err := tx.NoEvidence().Change(`
		INSERT INTO review_holds (basis, source, trace, reviewer, until_ms) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (basis, source, trace) DO UPDATE SET reviewer = excluded.reviewer, until_ms = excluded.until_ms
		WHERE review_holds.reviewer = excluded.reviewer OR review_holds.until_ms < $6`,
		basis[:], string(hold.Source), trace, hold.Labeller, hold.Until.UnixMilli(), time.Now().UnixMilli())
	return changed > 0, err
}

// HeldFromReviewer lists the keys of the traces that the source's other reviewers hold.
func (s *Store) HeldFromReviewer(ctx context.Context, basis evidence.ID, source evidence.Source, reviewer string) ([]int64, error) {
	return Collect(s.Query(ctx, `SELECT trace FROM review_holds WHERE basis = $1 AND source = $2 AND reviewer <> $3 AND until_ms >= $4`,
		basis[:], string(source), reviewer, time.Now().UnixMilli()), ScanOne[int64])
}
