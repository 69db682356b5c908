package store

import (
	"context"
	"os/user"
	"slices"
	"time"
)

// TestRead records that cases of the test split were looked at. Each look
// makes the split a little less held out.
type TestRead struct {
	At      time.Time `json:"at"`
	Reader  string    `json:"reader"`
	Purpose string    `json:"purpose"`
	Dataset string    `json:"dataset"`
	Run     string    `json:"run,omitempty"`
	Cases   int       `json:"cases"`
}

type actorKey struct{}

// WithActor names the person on whose behalf the work in ctx is done.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, name)
}

// Actor returns the name set by [WithActor], else that of the system's user.
func Actor(ctx context.Context) string {
	if name, ok := ctx.Value(actorKey{}).(string); ok {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "unknown"
}

// LogTestRead records that some test cases of a run were read. It does nothing
// if there were none. In a store that cannot be written it warns instead, since
// whoever can read the file could as well copy it.
func (s *Store) LogTestRead(ctx context.Context, purpose string, run Run, cases int) error {
	if cases == 0 {
		return nil
	}
	reader := Actor(ctx)
	err := s.Write(func(tx *Tx) error {
		tx = tx.NoEvidence()
		if ctx.Value(firstReadsKey{}) != nil {
			if known, err := tx.hasRead(reader, run.Name, cases); known || err != nil {
				return err
			}
		}
		if summed, browsing := ctx.Value(mergedReadsKey{}).([]string); browsing {
			if extended, err := tx.mergeRead(reader, purpose, run.Name, cases, slices.Contains(summed, purpose)); extended || err != nil {
				return err
			}
		}
		return tx.Exec(`INSERT INTO test_reads (at_ms, reader, purpose, dataset, run, cases) VALUES ($1, $2, $3, $4, $5, $6)`,
			time.Now().UnixMilli(), reader, purpose, run.Manifest.Dataset, run.Name, cases)
	})
	if !isReadOnly(err) {
		return err
	}
	if s.warn != nil {
		s.warning.Do(func() { s.warn("The store cannot be written, so this read of the test split is not logged.") })
	}
	return nil
}

// CountTestReads counts the entries of the log for the dataset with a name.
func (s *Store) CountTestReads(ctx context.Context, dataset string) (int, error) {
	return ScanOne[int](s.Get(ctx, `SELECT COUNT(*) FROM test_reads WHERE dataset = $1`, dataset))
}

// TestReads returns the log, oldest first.
func (s *Store) TestReads(ctx context.Context) ([]TestRead, error) {
	rows := s.Query(ctx, `SELECT at_ms, reader, purpose, dataset, run, cases FROM test_reads ORDER BY id`)
	return Collect(rows, func(row Scanner) (read TestRead, err error) {
		var at int64
		err = row.Scan(&at, &read.Reader, &read.Purpose, &read.Dataset, &read.Run, &read.Cases)
		read.At = time.UnixMilli(at).UTC()
		return read, err
	})
}
