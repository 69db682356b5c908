package manual_test

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/manual"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// pages reads every page that people are meant to read.
func pages(t *testing.T) (all []manual.Page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		paths, err := fs.Glob(os.DirFS(testenv.Root(t)), pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, each := range paths {
			all = append(all, manual.Read(t, each))
		}
	}
	return all
}

// TestLinks checks the links within the repository. It fetches nothing.
func TestLinks(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		for _, link := range page.Links {
			to, err := url.Parse(link)
			testenv.Check(t, err)
			if to.IsAbs() {
				continue
			}
			target := page.Path
			if to.Path != "" {
				target = path.Join(path.Dir(page.Path), to.Path)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Path, link)
			} else if to.Fragment != "" && !slices.Contains(manual.Read(t, target).Anchors, to.Fragment) {
				t.Errorf("%s links to %s, but there is no such heading", page.Path, link)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	links := manual.Read(t, "README.md").Links
	for _, page := range pages(t) {
		if strings.HasPrefix(page.Path, "docs/") && !slices.Contains(links, page.Path) {
			t.Errorf("add %s to the table in README.md", page.Path)
		}
	}
}
