package store

import (
	"context"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// Sightings and sheets are kept as JSON, like draws.

// PutSighting stores a record of what a labeller saw, unless an equal one is there.
func (tx *Tx) PutSighting(criterion evidence.ID, body any) error {
	id := evidence.Hash("sighting", body)
	return tx.besideRuns().Exec(`INSERT INTO sightings (hash, criterion, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id[:], criterion[:], evidence.Canonical(body))
}

// Sighting is a stored sighting with its row.
type Sighting[T any] struct {
	Row  Row
	Body T
}

// SightingsAfter yields a criterion's sightings whose rows come after one.
func SightingsAfter[T any](ctx context.Context, s *Store, criterion evidence.ID, after Row) iter.Seq2[Sighting[T], error] {
	return stream(s.Query(ctx, `SELECT id, body FROM sightings WHERE id > $1 AND criterion = $2`, after, criterion[:]),
		func(seen *Sighting[T]) []any { return []any{&seen.Row, ScanJSON(&seen.Body)} })
}

// AllSightings lists every sighting, in the order stored.
func AllSightings[T any](ctx context.Context, s *Store) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM sightings ORDER BY id`), jsonColumn[*T])
}

// PutSheet stores the layout of a sheet, unless an equal one is there.
func (tx *Tx) PutSheet(body any) error {
	id := evidence.Hash("sheet", body)
	return tx.besideRuns().Exec(`INSERT INTO sheets (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id[:], evidence.Canonical(body))
}

// AllSheets lists the layout of every sheet, in the order stored.
func AllSheets[T any](ctx context.Context, s *Store) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM sheets ORDER BY id`), jsonColumn[*T])
}
