package ingest

import (
	"slices"
	"strings"
	"testing"
)

func TestAWordIsFoundWhereverWritesCutIt(t *testing.T) {
	for _, text := range []string{`{"a": 1, "AttachMents": []}`, "aattachments", "attachment s, ttachments", "attachments"} {
		for size := 1; size <= len(text); size++ {
			finder := wordFinder{word: []byte("attachments")}
			for chunk := range slices.Chunk([]byte(text), size) {
				_, _ = finder.Write(chunk) // it never fails
			}
			if want := strings.Contains(strings.ToLower(text), "attachments"); finder.found != want {
				t.Errorf("%q in writes of %d: found is %t", text, size, finder.found)
			}
		}
	}
}
