package ingest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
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

func TestARememberedDigestIsThatOfTheFilesAsTheyAre(t *testing.T) {
	dir, source := t.TempDir(), Source{Path: "rows.jsonl"}
	written, later := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	var digests Digests
	for _, step := range []struct {
		file, content string
		remembered    bool
	}{
		{"rows.jsonl", `{"input": "one"}`, true},
		{"rows.jsonl", `{"input": "two"}`, true},
		{"note.txt", "one", true},
		{"rows.jsonl", `{"input": "one", "attachments": ["note.txt"]}`, false},
		{"note.txt", "two", false},
	} {
		draft := filepath.Join(dir, "draft")
		err := errors.Join(os.WriteFile(draft, []byte(step.content), 0o600), os.Chtimes(draft, written, written), os.Rename(draft, filepath.Join(dir, step.file)))
		got, errGot := digests.at(later, dir, source)
		want, errWant := source.Digest(dir)
		if err := errors.Join(err, errGot, errWant); err != nil || got != want {
			t.Fatalf("after %s became %s, the digest is %s and not %s: %v", step.file, step.content, got, want, err)
		}
		remembered := false
		for _, known := range digests.known.Range {
			remembered = remembered || known.(knownDigest).digest == want
		}
		if remembered != step.remembered {
			t.Errorf("after %s became %s, remembered is %t", step.file, step.content, remembered)
		}
	}
}
