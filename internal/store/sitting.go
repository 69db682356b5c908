package store

import (
	"context"
	"time"
)

// Sitting is how long one entry in the log of test reads stays open to a reader
// who is browsing.
const Sitting = time.Hour

type sittingKey struct{}

// WithSitting marks ctx as that of someone browsing. Their reads of one run for
// one purpose are added to one entry in the log, for as long as [Sitting].
func WithSitting(ctx context.Context) context.Context {
	return context.WithValue(ctx, sittingKey{}, true)
}

// extendSitting adds cases to the reader's open entry, if there is one.
func (tx *Tx) extendSitting(reader, purpose, run string, cases int) (bool, error) {
	changed, err := tx.Change(`UPDATE test_reads SET cases = cases + $1 WHERE id = (
		SELECT MAX(id) FROM test_reads WHERE reader = $2 AND purpose = $3 AND run = $4 AND at_ms > $5)`,
		cases, reader, purpose, run, time.Now().Add(-Sitting).UnixMilli())
	return changed > 0, err
}

// Ping returns an error if the database cannot be reached.
func (s *Store) Ping(ctx context.Context) error { return s.read.PingContext(ctx) }
