package store_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// revisions reads the revision of the evidence, and those of runs 1 and 2.
func revisions(t *testing.T, s *store.Store) [3]store.Revision {
	return [3]store.Revision{
		testenv.Must(s.Revision(t.Context())), testenv.Must(s.RunRevision(t.Context(), 1)), testenv.Must(s.RunRevision(t.Context(), 2)),
	}
}

func TestWritesAdvanceTheRevisionsUnlessTheySayOtherwise(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) { testWritesAdvance(t, store.Location{Dir: t.TempDir()}) })
	t.Run("PostgreSQL", func(t *testing.T) { testWritesAdvance(t, onServer(t)) })
}

func testWritesAdvance(t *testing.T, at store.Location) {
	writer, reader := openAt(t, at), openAt(t, at)
	everything, nothing := [3]store.Revision{1, 1, 1}, [3]store.Revision{}
	failure := errors.New("given up")
	for _, c := range []struct {
		name  string
		write func(*store.Tx) error
		want  [3]store.Revision
	}{
		{"Exec", func(tx *store.Tx) error { return tx.Exec(`INSERT INTO replays VALUES (1, 0)`) }, everything},
		{"Change", func(tx *store.Tx) error {
			_, err := tx.Change(`UPDATE replays SET mismatches = 1`)
			return err
		}, everything},
		{"Get of a write", func(tx *store.Tx) error {
			return tx.Get(`DELETE FROM replays RETURNING execution`).Scan(new(int))
		}, everything},
		{"Intern", func(tx *store.Tx) error {
			_, _, err := tx.Intern(store.Intern{Insert: `INSERT INTO gradings (hash) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id`}, []byte("g"))
			return err
		}, everything},
		{"a label", func(tx *store.Tx) error {
			_, err := tx.PutLabel(store.NewLabel{Label: evidence.Label{Outcome: evidence.Pass}})
			return err
		}, [3]store.Revision{1, 0, 0}},
		{"a run's row", func(tx *store.Tx) error { return tx.PutRunRow(2, store.Place{Case: 1}, 1, 0) }, [3]store.Revision{1, 0, 1}},
		{"filling a full run", func(tx *store.Tx) error { return tx.FillRun(2, store.RowsOfRun(2)) }, nothing},
		{"a read", func(tx *store.Tx) error { return tx.Get(`SELECT 1`).Scan(new(int)) }, nothing},
		{"no evidence", func(tx *store.Tx) error { return tx.PutPackedPart(1, evidence.ID{}, 0, []byte("part")) }, nothing},
		{"a statement after one of no evidence", func(tx *store.Tx) error {
			return errors.Join(tx.DropPacked(store.Run{Row: 1}), tx.Exec(`INSERT INTO replays VALUES (2, 0)`))
		}, everything},
		{"a write that fails", func(tx *store.Tx) error {
			return errors.Join(tx.Exec(`INSERT INTO replays VALUES (3, 0)`), failure)
		}, nothing},
	} {
		before := revisions(t, reader)
		if err := writer.Write(c.write); !errors.Is(err, failure) {
			succeed(t, err)
		}
		advanced := revisions(t, reader)
		for i := range advanced {
			advanced[i] -= before[i]
		}
		if advanced != c.want {
			t.Errorf("%s advanced the revisions by %v, want %v", c.name, advanced, c.want)
		}
	}
}

func TestFindingARowAdvancesNoRevisionOnSQLite(t *testing.T) {
	s := openIn(t, t.TempDir())
	put := func(tx *store.Tx) error {
		_, err := tx.PutGrading(evidence.HashBytes([]byte("g")))
		return err
	}
	succeed(t, s.Write(put))
	before := revisions(t, s)
	succeed(t, s.Write(put))
	if after := revisions(t, s); after != before {
		t.Errorf("the revisions went from %v to %v", before, after)
	}
}

func TestEachCommitOfEachWorkerAdvancesTheRevision(t *testing.T) {
	const workers, commits = 4, 25
	at := onServer(t)
	reader := openAt(t, at)
	at.Worker = true
	var group sync.WaitGroup
	for worker := range workers {
		s := openAt(t, at)
		group.Go(func() {
			for slot := range commits {
				place := store.Place{Case: store.Row(worker), Slot: int64(slot)}
				if err := s.Write(func(tx *store.Tx) error { return tx.PutRunRow(1, place, 1, 0) }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if got, want := revisions(t, reader), [3]store.Revision{workers * commits, workers * commits, 0}; got != want {
		t.Errorf("the revisions are %v, want %v", got, want)
	}
	// Workers that all advanced one row would commit one at a time.
	var counters int
	succeed(t, reader.Get(t.Context(), `SELECT COUNT(DISTINCT counter) FROM revisions`).Scan(&counters))
	if counters < 2 {
		t.Errorf("%d workers shared %d counter", workers, counters)
	}
}
