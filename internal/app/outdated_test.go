package app_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAnOlderLargeFileMovedIntoPlacePutsARunOutOfDate(t *testing.T) {
	testenv.Long(t)
	testenv.Unix(t, "the time at which a file was moved")
	padding := strings.Repeat(strings.Repeat(" ", 1<<20)+"\n", 33)
	r := &rivals{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml":  "arms: {prod: {recorded: {path: log.jsonl}}}\ncriteria: {polite: {judge: {contains: please}}}",
		"log.jsonl":   `{"input": "a", "output": "please"}` + padding,
		"older.jsonl": `{"input": "a", "output": "go now"}` + padding,
	})}
	r.open()
	testenv.Must(r.Evaluate(t.Context(), app.EvaluateRequest{}))
	outdated := func() int { return len(testenv.Must(r.Report(t.Context(), app.Selection{})).OutOfDate) }
	if n := outdated(); n != 0 {
		t.Fatalf("%d runs are out of date at first", n)
	}
	older, yesterday := filepath.Join(r.dir, "older.jsonl"), time.Now().AddDate(0, 0, -1)
	if err := errors.Join(os.Chtimes(older, yesterday, yesterday), os.Rename(older, filepath.Join(r.dir, "log.jsonl"))); err != nil {
		t.Fatal(err)
	}
	if n := outdated(); n != 1 {
		t.Errorf("%d runs are out of date, and one should be", n)
	}
}
