package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestPagesAreCurrent(t *testing.T) {
	for path, want := range generate() {
		got, err := os.ReadFile(filepath.Join(testenv.Root(t), path))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(got), want); diff != "" {
			t.Errorf("%s is out of date; run: go run ./internal/dev/reference\n%s", path, diff)
		}
	}
}
