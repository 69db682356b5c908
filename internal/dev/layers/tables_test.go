package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// Our SQL has its keywords in capitals, which tells it from prose.
var (
	createdTable = regexp.MustCompile(`CREATE (?:UNLOGGED )?TABLE (?:IF NOT EXISTS )?([a-z_]+)`)
	usedTable    = regexp.MustCompile(`\b(?:FROM|JOIN|INTO|UPDATE|TABLE|TABLE IF NOT EXISTS)\s+"?([a-z_]+)\b`)
	statement    = regexp.MustCompile(`\b(?:SELECT\s|INSERT INTO|DELETE FROM|UPDATE\s.*\sSET\s)`)
)

func tablesIn(pattern *regexp.Regexp, text string) (tables []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		tables = append(tables, match[1])
	}
	return tables
}

// literal is a string in the code.
type literal struct {
	text  string
	place token.Position
}

// readLiterals returns the strings outside tests, by package.
func readLiterals(t *testing.T) map[string][]literal {
	literals, files := map[string][]literal{}, token.NewFileSet()
	for name, p := range readPackages(t) {
		for _, file := range p.GoFiles {
			parsed := testenv.Must(parser.ParseFile(files, filepath.Join(p.Dir, file), nil, parser.SkipObjectResolution))
			for node := range ast.Preorder(parsed) {
				if found, ok := node.(*ast.BasicLit); ok && found.Kind == token.STRING {
					literals[name] = append(literals[name], literal{testenv.Must(strconv.Unquote(found.Value)), files.Position(found.Pos())})
				}
			}
		}
	}
	return literals
}

// readOwners returns the package that owns each table.
func readOwners(t *testing.T) map[string]string {
	owners := map[string]string{}
	for _, row := range readTable(t, "Tables") {
		for _, table := range row[1] {
			if other, listed := owners[table]; listed {
				t.Errorf("%s is listed under both %s and %s", table, other, row[0][0])
			}
			owners[table] = row[0][0]
		}
	}
	return owners
}

func TestEveryTableHasAnOwner(t *testing.T) {
	var created, used []string
	for _, path := range testenv.Must(filepath.Glob(filepath.Join(testenv.Root(t), "internal/store/migrations/*.sql"))) {
		created = append(created, tablesIn(createdTable, string(testenv.Must(os.ReadFile(path))))...)
	}
	for _, literals := range readLiterals(t) {
		for _, l := range literals {
			created = append(created, tablesIn(createdTable, l.text)...)
			used = append(used, tablesIn(usedTable, l.text)...)
		}
	}
	owners := readOwners(t)
	for _, table := range created {
		if owners[table] == "" {
			t.Errorf("%s is not in the table of owners", table)
		}
	}
	// A library makes some of them.
	for table := range owners {
		if !slices.Contains(created, table) && !slices.Contains(used, table) {
			t.Errorf("the table of owners names %s, which does not exist", table)
		}
	}
}

func TestOnlyItsOwnerNamesATable(t *testing.T) {
	owners, mayWriteSQL := readOwners(t), map[string]bool{"dev/testenv": true} // it drops the schemas of tests
	for _, owner := range owners {
		mayWriteSQL[owner] = true
	}
	for name, literals := range readLiterals(t) {
		for _, l := range literals {
			// A table's name may be joined on later, so any statement counts.
			if !mayWriteSQL[name] && statement.MatchString(l.text) {
				t.Errorf("%s: %s owns no table, and holds SQL: give the owner a method for it", l.place, name)
				continue
			}
			for _, table := range tablesIn(usedTable, l.text) {
				if owner := owners[table]; owner != "" && owner != name {
					t.Errorf("%s: %s names %s, which belongs to %s", l.place, name, table, owner)
				}
			}
		}
	}
}
