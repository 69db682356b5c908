package project_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDocumentedProjectsLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/project.md")
	if err != nil {
		t.Fatal(err)
	}
	var arms []string
	for _, example := range regexp.MustCompile("(?s)```yaml(.*?)```").FindAllStringSubmatch(string(page), -1) {
		arms = append(arms, mustLoad(t, example[1]).Arms.Names()...)
	}
	same(t, "arms", strings.Join(arms, ", "), "v1, qa-short-0, qa-short-0.7, qa-long-0, qa-long-0.7")
}
