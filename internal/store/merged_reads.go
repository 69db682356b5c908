package store

import (
	"context"
	"time"
)

// MergeReadsFor is how long one entry in the log of test reads stays open to a reader
// who is browsing.
const MergeReadsFor = time.Hour

type mergedReadsKey struct{}

// WithMergedReads marks ctx as that of someone browsing. Their reads of one run for
// one purpose share an entry in the log, for as long as [MergeReadsFor]. It counts the
// largest of those reads, or their sum for the purposes given, which read a few
// cases at a time.
func WithMergedReads(ctx context.Context, summed ...string) context.Context {
	return context.WithValue(ctx, mergedReadsKey{}, summed)
}

// mergeRead notes a read in the reader's open entry, if there is one.
func (tx *Tx) mergeRead(reader, purpose, run string, cases int, sum bool) (bool, error) {
	count := `CASE WHEN cases < $1 THEN $1 ELSE cases END`
	if sum {
		count = `cases + $1`
	}
	changed, err := tx.Change(`UPDATE test_reads SET cases = `+count+` WHERE id = (
		SELECT MAX(id) FROM test_reads WHERE reader = $2 AND purpose = $3 AND run = $4 AND at_ms > $5)`,
		cases, reader, purpose, run, time.Now().Add(-MergeReadsFor).UnixMilli())
	return changed > 0, err
}

type firstReadsKey struct{}

// WithFirstReadsOnly marks ctx as that of a summary which comes unasked, such as the report that
// ends an evaluation. It logs a read of a run only if the reader has not yet read as much of it.
func WithFirstReadsOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, firstReadsKey{}, true)
}

// hasRead reports whether the log has a read by reader of at least so many cases of a run.
func (tx *Tx) hasRead(reader, run string, cases int) (bool, error) {
	reads, err := ScanOne[int](tx.Get(`SELECT COUNT(*) FROM test_reads WHERE reader = $1 AND run = $2 AND cases >= $3`, reader, run, cases))
	return reads > 0, err
}

// Ping returns an error if the database cannot be reached.
func (s *Store) Ping(ctx context.Context) error { return s.read.PingContext(ctx) }
