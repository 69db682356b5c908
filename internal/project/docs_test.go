package project_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/manual"
)

func TestDocumentedProjectsLoad(t *testing.T) {
	var arms []string
	for _, example := range manual.Read(t, "docs/project.md").Code("yaml") {
		arms = append(arms, mustLoad(t, example).Arms.Names()...)
	}
	same(t, "arms", strings.Join(arms, ", "), "v1, qa-short-0, qa-short-0.7, qa-long-0, qa-long-0.7")
}
