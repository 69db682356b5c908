package yamlfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const commented = `# About the file.

parts:
  # The first.
  a: {text: "x"} # inline

  b:
    version: 1.10 # keep me
    text: |
      one

      two

# Words follow.
words:
  - one
  # - old

count: 1
`

func TestEdit(t *testing.T) {
	tests := []struct {
		name, before string
		changes      []yamlfile.Change
		want         string
	}{
		{"nothing", commented, nil, commented},
		{"set", commented, []yamlfile.Change{yamlfile.Set("1.20", "parts", "b", "version")}, strings.Replace(commented, "1.10", `"1.20"`, 1)},
		{"add", commented, []yamlfile.Change{yamlfile.Set(true, "parts", "c", "ok")}, strings.Replace(commented, "two\n", "two\n  c:\n    ok: true\n", 1)},
		{"append", "words: []\r\ncount: 1\r\n", []yamlfile.Change{yamlfile.Append("a", "words")}, "words:\r\n  - a\r\ncount: 1\r\n"},
		{"only comments", "# Mine.\n", []yamlfile.Change{yamlfile.Set(1, "count")}, "# Mine.\ncount: 1\n"},
		{"new file", "", []yamlfile.Change{yamlfile.Append(config{Text: "a"}, "list")}, "list:\n  - text: a\n"},
		{"merge", "a: &a\n  x: 1\nb:\n  <<: *a\n", []yamlfile.Change{yamlfile.Set(2, "b", "x")}, "a: &a\n  x: 1\nb:\n  <<: *a\n  x: 2\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := writeTemp(t, test.before)
			if err := yamlfile.Edit(path, test.changes...); err != nil {
				t.Fatal(err)
			}
			got, _ := os.ReadFile(path)
			if diff := cmp.Diff(test.want, string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEditRefusalChangesNothing(t *testing.T) {
	const before = "a: &a {x: 1}\nb: *a\nc: text\ne: {f: &f 1}\ng: *f\n"
	for want, change := range map[string]yamlfile.Change{
		"f.yaml:1: b.x: the value is shared": yamlfile.Set(2, "b", "x"),
		"f.yaml:3: c: expected a list":       yamlfile.Append(2, "c"),
		"would break the file":               yamlfile.Set(2, "e"),
	} {
		path := writeTemp(t, before)
		err := yamlfile.Edit(path, yamlfile.Set(1, "d"), change)
		if got, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(got) != before {
			t.Errorf("got %v and %q, want %s", err, got, want)
		}
	}
}

func writeTemp(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	if content != "" {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return path
}
