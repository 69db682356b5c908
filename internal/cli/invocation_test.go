package cli

import (
	"strings"
	"testing"
)

func TestProgram(t *testing.T) {
	t.Chdir("../..")
	t.Setenv("PATH", t.TempDir())
	for started, want := range map[string]string{
		"assay":                           "assay",
		"/usr/local/bin/assay":            "assay",
		"./assay":                         "./assay",
		"/tmp/go-build123/b001/exe/assay": "go run ./cmd/assay",
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/assay": "go run ./cmd/assay",
	} {
		if got := programName(started); got != want {
			t.Errorf("started as %s, it suggests %q, want %q", started, got, want)
		}
	}
}
