package store_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// putRegrouped stores one case under many groups, and returns the split that each item has alone.
func putRegrouped(t *testing.T, s *store.Store) map[store.Row]evidence.Split {
	t.Helper()
	want := map[store.Row]evidence.Split{}
	err := s.Write(func(tx *store.Tx) error {
		for group := range 20 {
			item := evidence.Item{Case: evidence.Case{Input: evidence.Text("same")}, Group: strconv.Itoa(group)}
			refs, err := tx.PutItems(new(store.EncodeItem(item)))
			if err != nil {
				return err
			}
			want[refs[0].Item] = evidence.SplitOf(evidence.GroupID(item.Group), item.Case.ID())
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func checkSplits(t *testing.T, s *store.Store, want map[store.Row]evidence.Split) {
	t.Helper()
	for item, split := range want {
		var got string
		if err := s.Get(t.Context(), `SELECT split FROM items WHERE id = $1`, item).Scan(&got); err != nil || got != string(split) {
			t.Errorf("item %d is in %s, want %s (%v)", item, got, split, err)
		}
	}
}

func TestASplitDoesNotDependOnWhatWasStoredBefore(t *testing.T) {
	s := openIn(t, t.TempDir())
	checkSplits(t, s, putRegrouped(t, s))
}

func TestSplitsThatFollowedTheFirstGroupAreCorrected(t *testing.T) {
	s := openIn(t, t.TempDir())
	want := putRegrouped(t, s)
	err := s.Write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE items SET split = (SELECT split FROM cases WHERE cases.id = items.case_id)`)
	})
	if err := errors.Join(err, store.ResplitItems(t.Context(), s)); err != nil {
		t.Fatal(err)
	}
	checkSplits(t, s, want)
}
