package store

import (
	"context"
	"maps"
	"slices"
)

// Revision counts the commits that may have changed something. What was computed
// from the store holds for as long as the revision that was read before it.
//
// Every statement in a [Tx] that changes a row advances the revision of the
// evidence and that of every run, in the same commit. A writer that knows better
// says so, with [Tx.NoEvidence], [Tx.besideRuns] or [Tx.withinRun].
type Revision int64

// scope is what a statement may change: the rows of the run with that number, or
// one of the constants below.
type scope int64

const (
	// everyRun is the zero value, so it is what a writer gets who says nothing.
	everyRun scope = 0
	// anyEvidence advances with every scope but noEvidence.
	anyEvidence scope = -1
	noEvidence  scope = -2
)

// NoEvidence returns the transaction for statements that change nothing from which
// a result is computed, such as the log of reads. They advance no revision.
func (tx *Tx) NoEvidence() *Tx { return tx.scoped(noEvidence) }

// besideRuns returns the transaction for statements that leave each run's rows as
// [Store.RunRows] gives them, and each result that is already stored.
func (tx *Tx) besideRuns() *Tx { return tx.scoped(anyEvidence) }

// withinRun is [Tx.besideRuns] for statements that may change the rows of one run.
func (tx *Tx) withinRun(run Row) *Tx { return tx.scoped(scope(run)) }

func (tx *Tx) scoped(to scope) *Tx {
	narrowed := *tx
	narrowed.scope = to
	return &narrowed
}

// noteChange has the commit advance the revisions of the transaction's scope.
func (tx *Tx) noteChange() {
	if tx.scope != noEvidence {
		tx.changed[tx.scope], tx.changed[anyEvidence] = true, true
	}
}

// A revision is the sum of several counters. Whoever has the store alone advances
// counter 0. Workers each advance one of their own, so that none waits for the lock
// on another's row; the few who share a number wait only for each other's COMMIT.
const (
	advanceAlone = `
		INSERT INTO revisions (scope, counter, commits) VALUES ($1, 0, 1)
		ON CONFLICT (scope, counter) DO UPDATE SET commits = revisions.commits + 1`
	advanceAsWorker = `
		INSERT INTO revisions (scope, counter, commits) VALUES ($1, 1 + pg_backend_pid() % 1024, 1)
		ON CONFLICT (scope, counter) DO UPDATE SET commits = revisions.commits + 1`
)

// advanceRevisions ends a group of writes.
func (tx *Tx) advanceRevisions(worker bool) error {
	advance := advanceAlone
	if worker {
		advance = advanceAsWorker
	}
	// Writers that lock the same rows in the same order cannot deadlock.
	for _, changed := range slices.Sorted(maps.Keys(tx.changed)) {
		if err := tx.NoEvidence().Exec(advance, int64(changed)); err != nil {
			return err
		}
	}
	return nil
}

const selectRevision = `SELECT CAST(COALESCE(SUM(commits), 0) AS BIGINT) FROM revisions WHERE scope IN ($1, $2)`

// Revision returns the revision of all the evidence.
func (s *Store) Revision(ctx context.Context) (Revision, error) {
	return ScanOne[Revision](s.Get(ctx, selectRevision, int64(anyEvidence), int64(anyEvidence)))
}

// RunRevision returns the revision of a run's rows and of the results that they
// already have. Labels, reviews and the work of other runs leave it as it is. For
// run 0 it counts only what may have changed every run, as forgetting a case does.
func (s *Store) RunRevision(ctx context.Context, run Row) (Revision, error) {
	return ScanOne[Revision](s.Get(ctx, selectRevision, int64(everyRun), run))
}

// RunRevision is [Store.RunRevision] inside the transaction, before its own writes.
func (tx *Tx) RunRevision(run Row) (Revision, error) {
	return ScanOne[Revision](tx.Get(selectRevision, int64(everyRun), run))
}
