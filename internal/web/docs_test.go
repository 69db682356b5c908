package web_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// Every command in the manual runs, but for ui, which would not end: its flags are checked.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "ui.md"))
	check(t, err)
	s := newShop(t, 10)
	t.Chdir(s.dir)
	for _, found := range regexp.MustCompile("(?m)^assay ([^`\n]+)$").FindAllStringSubmatch(string(manual), -1) {
		args := strings.Fields(found[1])
		if args[0] == "ui" {
			args = append(args, "--help")
		}
		s.assay(args...)
	}
	holds(t, readCatalog(t, "site"), "Where is parcel")
}
