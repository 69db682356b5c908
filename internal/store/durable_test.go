package store_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/store"
)

func TestEveryConnectionFlushesTheDrivesCache(t *testing.T) {
	s := openIn(t, t.TempDir())
	for _, pragma := range []string{"PRAGMA fullfsync", "PRAGMA checkpoint_fullfsync"} {
		var reader, writer bool
		if err := s.Get(t.Context(), pragma).Scan(&reader); err != nil {
			t.Fatal(err)
		}
		if err := s.Write(func(tx *store.Tx) error { return tx.Get(pragma).Scan(&writer) }); err != nil {
			t.Fatal(err)
		}
		if !reader || !writer {
			t.Errorf("%s is %v for a reader and %v for the writer", pragma, reader, writer)
		}
	}
}
