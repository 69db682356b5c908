package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// PutJudgeTry stores the JSON of a try, unless it is there.
func (tx *Tx) PutJudgeTry(body any) error {
	id := evidence.Hash("judge try", body)
	return tx.besideRuns().Exec(`INSERT INTO judge_tries (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id[:], evidence.Canonical(body))
}

// AllJudgeTries decodes every try, in an order that rests on their content.
func AllJudgeTries[T any](ctx context.Context, s *Store) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM judge_tries ORDER BY hash`), jsonColumn[*T])
}
