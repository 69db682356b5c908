package results

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Cache keeps the tables of complete runs, and what is computed from them, for
// a process that serves many readers. Every use first asks the store for its
// [store.Revision], so no value is stale. It is safe for
// concurrent use, and what it returns must not be changed.
type Cache struct {
	mu      sync.Mutex
	entries map[string]*cached
	// logged says when each reader's use of a run's results was last logged.
	logged map[string]time.Time
}

type cached struct {
	stamp evidence.ID
	value func() (any, error)
	// rows is the value's size. Values with the same first row share their rows.
	rows  int
	first *Row
	used  time.Time
}

// A Cache drops what was used longest ago to stay within these.
const (
	cachedRows    = 2_500_000
	cachedEntries = 1000
)

// NewCache returns an empty cache, for the runs of one store.
func NewCache() *Cache {
	return &Cache{entries: map[string]*cached{}, logged: map[string]time.Time{}}
}

// loggedLately reports whether a read is still covered by its entry in the log.
// A nil Cache knows of none.
func (c *Cache) loggedLately(read string) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.logged[read]) < store.MergeReadsFor
}

func (c *Cache) noteLogged(read string) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.logged) > 10*cachedEntries {
		clear(c.logged)
	}
	c.logged[read] = time.Now()
}

// revisionOf reads the revision that a value computed from some runs rests on.
type revisionOf func(ctx context.Context, runs []store.Run) (store.Revision, error)

// ofEvidence is for a value that may rest on anything in the store.
func (s *Store) ofEvidence(ctx context.Context, _ []store.Run) (store.Revision, error) {
	return s.Revision(ctx)
}

// ofRows is for a value that rests only on the runs' rows and the results that they have.
func (s *Store) ofRows(ctx context.Context, runs []store.Run) (store.Revision, error) {
	if len(runs) == 0 {
		return s.RunRevision(ctx, 0)
	}
	// Revisions only rise, so their sum changes with any of them.
	var sum store.Revision
	for _, run := range runs {
		revision, err := s.RunRevision(ctx, run.Row)
		if err != nil {
			return 0, err
		}
		sum += revision
	}
	return sum, nil
}

// Stamp changes whenever what is stored of some runs' rows does, apart from
// labels. It is zero if a run is unfinished.
func (s *Store) Stamp(ctx context.Context, runs ...store.Run) (evidence.ID, error) {
	return s.stamp(ctx, s.ofRows, runs)
}

// Derive keeps what compute makes of some runs' tables, under a name that must
// cover its other arguments. It may also read labels, reviews and other runs.
func Derive[T any](ctx context.Context, s *Store, name string, runs []store.Run, filter Filter, purpose string,
	compute func(context.Context, []*Table) (T, error),
) (value T, err error) {
	// The stamp is taken first, so that a value is never older than its stamp.
	stamp, err := s.stamp(ctx, s.ofEvidence, runs)
	if err != nil {
		return value, err
	}
	tables := make([]*Table, len(runs))
	for i, run := range runs {
		if tables[i], err = s.Load(ctx, run, filter, purpose); err != nil {
			return value, err
		}
	}
	return keep(ctx, s.cache, stamp, fmt.Sprintf("%s %q", name, filter), runs, func(ctx context.Context) (T, error) { return compute(ctx, tables) })
}

// Keep is [Derive] for a value whose compute reads, and logs, for itself.
func Keep[T any](ctx context.Context, s *Store, name string, runs []store.Run, compute func(context.Context) (T, error)) (T, error) {
	return remember(ctx, s, s.ofEvidence, name, runs, compute)
}

// Progress counts a run's planned rows.
type Progress = store.RunSize

// Progress says how far a run has come, and reads none of its results.
func (s *Store) Progress(ctx context.Context, run store.Run) (Progress, error) {
	return remember(ctx, s, s.ofRows, "progress", []store.Run{run}, func(ctx context.Context) (Progress, error) {
		return s.RunSize(ctx, run.Row)
	})
}

func remember[T any](ctx context.Context, s *Store, restsOn revisionOf, name string, runs []store.Run, compute func(context.Context) (T, error)) (value T, err error) {
	stamp, err := s.stamp(ctx, restsOn, runs)
	if err != nil {
		return value, err
	}
	return keep(ctx, s.cache, stamp, name, runs, compute)
}

// stamp is zero if nothing may be kept: there is no cache, or a run is unfinished
// and so may change at any time.
func (s *Store) stamp(ctx context.Context, restsOn revisionOf, runs []store.Run) (evidence.ID, error) {
	if s.cache == nil {
		return evidence.ID{}, nil
	}
	for _, run := range runs {
		if run.State != store.RunComplete {
			return evidence.ID{}, nil
		}
	}
	revision, err := restsOn(ctx, runs)
	return evidence.Hash("cache", []any{revision, runs}), err
}

func keep[T any](ctx context.Context, c *Cache, stamp evidence.ID, key string, runs []store.Run, compute func(context.Context) (T, error)) (T, error) {
	if stamp.IsZero() {
		return compute(ctx)
	}
	for _, run := range runs {
		key += " " + run.Name
	}
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil || entry.stamp != stamp {
		// Others may come to wait for the value, so it outlives this reader's interest.
		entry = &cached{stamp: stamp, value: sync.OnceValues(func() (any, error) { return compute(context.WithoutCancel(ctx)) })}
		c.entries[key] = entry
	}
	entry.used = time.Now()
	c.mu.Unlock()

	value, err := entry.value()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		delete(c.entries, key)
	}
	switch large := value.(type) {
	case *Table:
		if large != nil && len(large.Rows) > 0 {
			entry.rows, entry.first = len(large.Rows), &large.Rows[0]
		}
	case []int32:
		// A row's number takes far less room than a row.
		entry.rows = len(large) / 32
	case Times:
		entry.rows = len(large) / 2
	}
	c.trim(entry)
	result, _ := value.(T)
	return result, err
}

// trim drops only large values to make room, as the small ones are dear to
// compute. The value that was used last is kept, whatever its size.
func (c *Cache) trim(last *cached) {
	for {
		tooMany, rows, oldest, counted := len(c.entries) > cachedEntries, 0, "", map[*Row]bool{}
		for key, entry := range c.entries {
			if entry.first == nil || !counted[entry.first] {
				rows, counted[entry.first] = rows+entry.rows, true
			}
			if entry != last && (tooMany || entry.rows > 0) && (oldest == "" || entry.used.Before(c.entries[oldest].used)) {
				oldest = key
			}
		}
		if oldest == "" || !tooMany && rows <= cachedRows {
			return
		}
		delete(c.entries, oldest)
	}
}
