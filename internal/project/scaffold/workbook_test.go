package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project/scaffold"
)

func TestTheProjectNamesTheSheetThatWasRead(t *testing.T) {
	const book = "../../dataset/tabular/testdata/openpyxl.xlsx"
	for _, sheet := range []string{"", "cases"} {
		dir := t.TempDir()
		testenv.Must(scaffold.From(dir, book, scaffold.Options{Sheet: sheet}))
		if config := string(testenv.Must(os.ReadFile(filepath.Join(dir, "assay.yaml")))); !strings.Contains(config, "sheet: Cases\n") {
			t.Errorf("with the sheet %q, it wrote\n%s", sheet, config)
		}
	}
}

func TestADataFramesIndexIsNoMetric(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "rows.csv")
	testenv.Check(t, os.WriteFile(path, []byte("input,output,__index_level_0__\na,b,3\nc,d,7\n"), 0o600))
	for _, guess := range testenv.Must(scaffold.From(dir, path, scaffold.Options{})).Guesses {
		if guess.Role == "metric" {
			t.Errorf("it guessed %+v", guess)
		}
	}
}
