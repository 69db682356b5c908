package store

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
)

// Unreturned is a label key that the first release handed out, to a sheet or a
// labeller that answered nothing.
type Unreturned struct {
	Criterion evidence.ID `json:"criterion"`
	Key       evidence.ID `json:"key"`
}

// Validate checks a record that was read from a file.
func (u *Unreturned) Validate() error {
	if u.Criterion.IsZero() || u.Key.IsZero() {
		return errors.New("an unreturned item needs a criterion and a key")
	}
	return nil
}

// PutUnreturned stores a record, unless it is there.
func (tx *Tx) PutUnreturned(u *Unreturned) error {
	return tx.besideRuns().Exec(`INSERT INTO unreturned (hash, criterion) VALUES ($1, $2) ON CONFLICT DO NOTHING`, u.Key[:], u.Criterion[:])
}

// AllUnreturned lists every record, by key.
func (s *Store) AllUnreturned(ctx context.Context) ([]Unreturned, error) {
	return list(s.Query(ctx, `SELECT criterion, hash FROM unreturned ORDER BY hash`),
		func(u *Unreturned) []any { return []any{ScanID(&u.Criterion), ScanID(&u.Key)} })
}

// UnreturnedKeys lists the keys of a criterion's records.
func (s *Store) UnreturnedKeys(ctx context.Context, criterion evidence.ID) ([]evidence.ID, error) {
	return list(s.Query(ctx, `SELECT hash FROM unreturned WHERE criterion = $1`, criterion[:]), idColumn)
}
