package store

import (
	"context"
	"errors"
)

// ResplitItems runs the Go step of the migration that corrects splits.
func ResplitItems(ctx context.Context, s *Store) error {
	_, write := s.backend.pools()
	tx, err := write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return errors.Join(resplitItems(ctx, tx), tx.Commit())
}
