package cluster

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTableHasAVectorForEachStem(t *testing.T) {
	stems, packed := meaningTable()
	if !slices.IsSorted(stems) || len(packed) != len(stems)*packedSize {
		t.Errorf("%d stems, sorted %t, and %d bytes of vectors", len(stems), slices.IsSorted(stems), len(packed))
	}
}

func TestNotesThatShareNoWordAreGroupedByMeaning(t *testing.T) {
	texts := []string{"rude insulting remark", "offensive, disrespectful comment", "incorrect price", "wrong cost"}
	want := []string{"incorrect price | wrong cost", "offensive, disrespectful comment | rude insulting remark"}
	if diff := cmp.Diff(want, sets(texts, Texts(texts))); diff != "" {
		t.Error(diff)
	}
}
