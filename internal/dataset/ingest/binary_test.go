package ingest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// tableOf writes one row, from pairs of a name and a value in JSON.
func tableOf(format string, pairs ...string) string {
	var columns []tabular.Column
	var row []evidence.Value
	for i := 0; i < len(pairs); i += 2 {
		value, column := testenv.Must(evidence.ParseValue([]byte(pairs[i+1]))), tabular.Column{Name: pairs[i]}
		column.Admit(value)
		columns, row = append(columns, column), append(row, value)
	}
	var file bytes.Buffer
	testenv.Must(0, tabular.Write(&file, format, columns, func(yield func([]evidence.Value, error) bool) { yield(row, nil) }))
	return file.String()
}

func TestEveryFormatGivesTheSameItem(t *testing.T) {
	for _, format := range []string{"csv", tabular.XLSX, tabular.Parquet} {
		file := tableOf(format, "id", "7", "input", `{"q":"Hi"}`, "contexts", `["a","b"]`, "reference", `["x"]`, "score", "1.234", "done", "true")
		rows, err := items(t, "a."+format, file, "")
		if err != nil {
			t.Fatal(format, err)
		}
		wantJSON(t, rows[0].Item, `{"name":"7","case":{"input":{"q":"Hi"},"contexts":[{"text":"a"},{"text":"b"}]},"reference":["x"],"metadata":{"done":true,"score":1.234}}`)
	}
}

func TestTheDigestOfABinaryFileCoversItsAttachments(t *testing.T) {
	for _, format := range []string{tabular.XLSX, tabular.Parquet} {
		source := ingest.Source{Path: "a." + format}
		dir := folder(t, source.Path, tableOf(format, "input", `"Hi"`, "Attachments", `["a.txt"]`), "a.txt", "one")
		before := testenv.Must(source.Digest(dir))
		testenv.Must(0, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("two"), 0o600))
		if testenv.Must(source.Digest(dir)) == before {
			t.Errorf("%s: an edited attachment left the digest as it was", format)
		}
	}
}

func TestSheetsOfOneWorkbookAreNotTheSameFile(t *testing.T) {
	cases := ingest.Source{Path: "a.xlsx", Sheet: "Cases"}
	if cases.SameFile(ingest.Source{Path: "a.xlsx", Sheet: "v1"}) || !cases.SameFile(ingest.Source{Path: "a.xlsx", Sheet: "cases"}) {
		t.Error("the sheet does not settle it")
	}
}
