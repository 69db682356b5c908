package results

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Store is a store whose runs are read as tables. It is safe for concurrent use.
type Store struct {
	*store.Store

	addLabels Labeller
	// cache is nil if nothing is kept between readings.
	cache *Cache
}

// Labeller sets the labels and the sample of each of a table's criteria.
type Labeller func(context.Context, *store.Store, *Table) error

// NewStore reads the tables of st. The cache may be nil; with one, what the
// Store returns is shared, and must not be changed.
func NewStore(st *store.Store, addLabels Labeller, cache *Cache) *Store {
	return &Store{Store: st, addLabels: addLabels, cache: cache}
}

// Load reads the rows of a run that pass the filter. If any are in the test
// split, it logs the read under the purpose, such as "compare".
func (s *Store) Load(ctx context.Context, run store.Run, filter Filter, purpose string) (*Table, error) {
	t, err := s.filtered(ctx, run, filter)
	if err != nil {
		return nil, err
	}
	read := fmt.Sprintf("%q %q %q %q", store.Actor(ctx), purpose, run.Name, filter)
	if s.cache.loggedLately(read) {
		return t, nil
	}
	if err := LogRead(ctx, s.Store, run, purpose, t.TestCases()); err != nil {
		return nil, err
	}
	s.cache.noteLogged(read)
	return t, nil
}

func (s *Store) filtered(ctx context.Context, run store.Run, filter Filter) (*Table, error) {
	if filter.IsZero() {
		return s.Whole(ctx, run)
	}
	return remember(ctx, s, s.ofEvidence, fmt.Sprintf("table %q", filter), []store.Run{run}, func(ctx context.Context) (*Table, error) {
		t, err := s.Whole(ctx, run)
		if err != nil {
			return nil, err
		}
		return t.Filter(filter), nil
	})
}

// Whole returns a run's whole table and logs nothing. It is for a caller that
// chooses some rows, and logs those that it reads.
func (s *Store) Whole(ctx context.Context, run store.Run) (*Table, error) {
	runs := []store.Run{run}
	return remember(ctx, s, s.ofEvidence, "table", runs, func(ctx context.Context) (*Table, error) {
		unlabelled, err := s.unlabelled(ctx, run)
		if err != nil {
			return nil, err
		}
		t := unlabelled.withOwnColumns()
		if err := s.addLabels(ctx, s.Store, t); err != nil {
			return nil, fmt.Errorf("reading the labels of run %s: %w", run.Name, err)
		}
		return t, nil
	})
}

// unlabelled returns a run's rows and verdicts. They are kept apart from its labels,
// since a new label leaves them as they were.
func (s *Store) unlabelled(ctx context.Context, run store.Run) (*Table, error) {
	var fresh *Table
	kept, err := remember(ctx, s, s.ofRows, "stored", []store.Run{run}, func(ctx context.Context) (_ *Table, err error) {
		// A missing result may be added by any run, which leaves this one's revision.
		if fresh, err = loadStored(ctx, s.Store, run); err != nil || !fresh.allFinished() {
			return nil, err
		}
		return fresh, nil
	})
	if t := cmp.Or(kept, fresh); t != nil || err != nil {
		return t, err
	}
	return loadStored(ctx, s.Store, run)
}

// withOwnColumns returns a table that shares all with t, but whose labels can be set.
func (t *Table) withOwnColumns() *Table {
	own := *t
	own.Criteria = make([]*CriterionColumn, len(t.Criteria))
	for i, c := range t.Criteria {
		own.Criteria[i] = new(*c)
	}
	return &own
}

// LogRead is the one place where reads of the test split are recorded.
func LogRead(ctx context.Context, st *store.Store, run store.Run, purpose string, cases int) error {
	if err := st.LogTestRead(ctx, purpose, run, cases); err != nil {
		return fmt.Errorf("logging a read of the test split: %w", err)
	}
	return nil
}

// TestCases counts the distinct cases in the test split.
func (t *Table) TestCases() int {
	return t.CountCases(func(row int) bool { return t.Rows[row].Split == evidence.Test })
}
