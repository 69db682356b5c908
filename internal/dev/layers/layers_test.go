package layers

import (
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const module = "github.com/assay-eval/assay"

// nameOf returns what the table calls a package, given its folder in the repository.
func nameOf(folder string) string {
	if folder == "." {
		return "assay"
	}
	return strings.TrimPrefix(folder, "internal/")
}

// readPackages returns every package by its name.
func readPackages(t *testing.T) map[string]*build.Package {
	root, packages := testenv.Root(t), map[string]*build.Package{}
	testenv.Check(t, fs.WalkDir(os.DirFS(root), ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); folder != "." && (name[0] == '.' || name == "testdata" || name == "examples") {
			return fs.SkipDir
		}
		found, err := build.ImportDir(filepath.Join(root, folder), 0)
		if _, empty := errors.AsType[*build.NoGoError](err); empty {
			return nil
		}
		packages[nameOf(folder)] = found
		return err
	}))
	return packages
}

// ownImports names the packages of this module that a package imports outside its tests.
func ownImports(p *build.Package) (names []string) {
	for _, imported := range p.Imports {
		if rest, ours := strings.CutPrefix(imported, module); ours {
			names = append(names, nameOf(path.Join(".", rest)))
		}
	}
	return names
}

var quoted = regexp.MustCompile("`([^`]+)`")

// readTable returns the names in backticks in each cell of the table under a heading of ARCHITECTURE.md.
func readTable(t *testing.T, heading string) (rows [][][]string) {
	page := testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "ARCHITECTURE.md")))
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(line, "|") || !quoted.MatchString(line) {
			continue
		}
		var row [][]string
		for _, cell := range strings.Split(line, "|")[1:] {
			var names []string
			for _, match := range quoted.FindAllStringSubmatch(cell, -1) {
				names = append(names, match[1])
			}
			row = append(row, names)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		t.Fatalf("ARCHITECTURE.md has no table under %q", heading)
	}
	return rows
}

// listedAs returns the nearest name at or above a package's that is among those listed, or "".
func listedAs[T any](listed map[string]T, name string) string {
	for ; name != "."; name = path.Dir(name) {
		if _, ok := listed[name]; ok {
			return name
		}
	}
	return ""
}

func TestImportsPointDownTheLayers(t *testing.T) {
	packages, depth := readPackages(t), map[string]int{}
	for i, row := range readTable(t, "Layers") {
		for _, name := range row[0] {
			depth[name] = i
		}
	}
	unused := maps.Clone(depth)
	for name, p := range packages {
		from := listedAs(depth, name)
		delete(unused, from)
		if from == "" {
			t.Errorf("%s is not in the table of layers", name)
			continue
		}
		for _, imported := range ownImports(p) {
			if to := listedAs(depth, imported); to != from && depth[to] <= depth[from] {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
	for name := range unused {
		t.Errorf("the table of layers names %s, which does not exist", name)
	}
}

func TestFrontEndsGoThroughApp(t *testing.T) {
	packages := readPackages(t)
	for _, name := range []string{"cli", "web", "view", "assay"} {
		for _, imported := range ownImports(packages[name]) {
			if top, _, _ := strings.Cut(imported, "/"); slices.Contains([]string{"store", "runner"}, top) {
				t.Errorf("%s imports %s: give app an operation for it", name, imported)
			}
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	const most = 25
	if entries := testenv.Must(os.ReadDir(filepath.Join(testenv.Root(t), "internal"))); len(entries) > most {
		t.Errorf("internal has %d folders, and may have %d: put a helper beneath what it serves", len(entries), most)
	}
}
