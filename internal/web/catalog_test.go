package web_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// readCatalog returns all of a site's pages, having checked that every link leads to a file.
func readCatalog(t *testing.T, folder string) string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*.html"))
	check(t, err)
	var all strings.Builder
	for _, name := range names {
		content, err := os.ReadFile(name)
		check(t, err)
		all.Write(content)
	}
	for _, found := range regexp.MustCompile(`(?:href|src|action)="([^"#]+)`).FindAllStringSubmatch(all.String(), -1) {
		if _, err := os.Stat(filepath.Join(folder, found[1])); err != nil && !strings.HasPrefix(found[1], "https://") && !strings.HasPrefix(found[1], "data:") {
			t.Fatalf("a link leads to %s", found[1])
		}
	}
	return all.String()
}

func TestCatalog(t *testing.T) {
	t.Parallel()
	s := newShop(t, 50)
	folder := filepath.Join(s.dir, "catalog")
	s.assay("catalog", "--with-text")
	holds(t, readCatalog(t, folder), "Where is parcel 49?", "The sly 44 answer", "JUDGE-WHY", "Raw JSON")

	s.assay("catalog")
	pages := readCatalog(t, folder)
	holds(t, pages, "zebra-new leads", "zebra-new against zebra-old", "Slices")
	lacks(t, pages, "parcel", "answer, from", "Depot", "JUDGE-WHY", "order-", "<form", "page.js", s.dir)

	s.url = "file://" + filepath.ToSlash(folder)
	b := newBrowser(s)
	b.open("/index.html")
	b.follow("zebra-old")
	holds(t, b.text(".lead"), "zebra-old passes")
	if b.eval("getComputedStyle(document.querySelector('.top')).display") != "flex" {
		t.Error("the stylesheet does not apply to a page opened from disk")
	}
	b.shoot("shop-catalog")

	if code, _, stderr := runAssay(s.dir, "catalog", "--out", s.dir); code != 2 || !strings.Contains(stderr, "is not a catalog") {
		t.Errorf("writing into the project's folder exits %d: %s", code, stderr)
	}
}
