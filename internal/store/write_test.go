package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

func openIn(t *testing.T, dir string) *store.Store {
	t.Helper()
	s, err := store.OpenSQLite(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func putItem(n int) func(*store.Tx) error {
	item := store.EncodeItem(evidence.Item{Case: evidence.Case{Input: evidence.Text(strconv.Itoa(n))}})
	return func(tx *store.Tx) error {
		_, err := tx.PutItems(&item)
		return err
	}
}

func countItems(t *testing.T, s *store.Store) (n int) {
	t.Helper()
	if err := s.Get(t.Context(), `SELECT COUNT(*) FROM item_texts`).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestAFailedWriteLeavesNothingAndSparesItsGroup(t *testing.T) {
	s, refusal := openIn(t, t.TempDir()), errors.New("refused")
	var writers sync.WaitGroup
	for n := range 200 {
		writers.Go(func() {
			var want error
			if n%10 == 0 {
				want = refusal
			}
			if err := s.Write(func(tx *store.Tx) error { return errors.Join(putItem(n)(tx), want) }); !errors.Is(err, want) {
				t.Errorf("write %d ended with %v", n, err)
			}
		})
	}
	writers.Wait()
	if got := countItems(t, s); got != 180 {
		t.Errorf("%d items are stored, want 180", got)
	}

	s.WriteBehind(func(*store.Tx) error { return refusal })
	if err := s.Flush(); !errors.Is(err, refusal) {
		t.Errorf("Flush gave %v", err)
	}
}

func TestSeveralOpenersShareANewStoreWithoutLockErrors(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder? #1 100%")
	var openers sync.WaitGroup
	for range 4 {
		openers.Go(func() {
			s, err := store.OpenSQLite(t.Context(), dir)
			for n := 0; n < 30 && err == nil; n++ {
				err = s.Write(putItem(n))
			}
			if s != nil {
				err = errors.Join(err, s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
	if got := countItems(t, openIn(t, dir)); got != 30 {
		t.Errorf("%d items are stored, want 30", got)
	}
}

func TestAStoreThatCannotBeReadIsRefusedAndLeftAlone(t *testing.T) {
	for want, spoil := range map[string]func(s *store.Store, path string) error{
		"upgrade assay": func(s *store.Store, _ string) error {
			return errors.Join(s.Write(func(tx *store.Tx) error {
				return tx.Exec(`INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, true)`)
			}), s.Close())
		},
		"it is damaged": func(s *store.Store, path string) error { return errors.Join(s.Close(), os.Truncate(path, 20_000)) },
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, store.Folder, "assay.db")
		s, err := store.OpenSQLite(t.Context(), dir)
		if err == nil {
			err = spoil(s, path)
		}
		if err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(path)
		if _, err := store.OpenSQLite(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if after, err := os.ReadFile(path); err != nil || string(after) != string(before) {
			t.Errorf("the file was changed (%v)", err)
		}
	}
}
