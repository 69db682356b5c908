package tabular_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// readSample reads a file that testdata/write_samples.py wrote.
func readSample(name string, options tabular.Options) (rows, error) {
	file := testenv.Must(os.Open(filepath.Join("testdata", name)))
	defer file.Close()
	options.Format = testenv.Must(tabular.FormatOf(name))
	return readAll(file, options)
}

func TestFilesOfOtherPrograms(t *testing.T) {
	pandas := testenv.Must(readSample("pandas.csv", tabular.Options{}))
	nulls := func(row map[string]string) map[string]string {
		for name := range strings.FieldsSeq("id lists chat grades day local zoned clock price key bytes kind ratio nothing") {
			row[name] += ""
		}
		return row
	}
	for name, test := range map[string]struct {
		options tabular.Options
		want    rows
	}{
		"pandas.xlsx":    {want: pandas},
		"pandas.parquet": {want: pandas},
		"openpyxl.xlsx": {tabular.Options{Expected: []string{"id", "input"}}, rows{
			{"id": "1234567890123456789", "topic": "billing", "input": "When?", "reference": "2026-03-01", "due": "2026-03-01 14:30:15"},
			{"id": "00042", "topic": "billing", "input": " two\nlines ", "reference": "1.234", "due": "09:05:00"},
			{"id": "7", "topic": "other", "input": "true", "reference": "0.1", "due": "36:00:00", "column 7": "aside"},
		}},
		"xlsxwriter.xlsx": {tabular.Options{Sheet: "values"}, rows{{"sum": "0.3", "text": "ab", "lookup": "", "day": "2026-03-01"}}},
		"int96.parquet":   {want: rows{{"local": "2026-03-01 14:30:15.25"}, {"local": ""}, {"local": ""}}},
		"pyarrow.parquet": {want: rows{
			nulls(map[string]string{
				"id": "18446744073709551615", "lists": `[["a",null],[],null]`, "chat": `[{"calls":[{"n":1},{"n":2}],"role":"user"},{"role":"tool"}]`,
				"grades": `{"1":0.1,"2":null}`, "day": "1969-12-31", "local": "2026-03-01 14:30:15.25", "zoned": "2026-03-01 14:30:15.25+00:00",
				"clock": "09:05:00", "price": "-12.5", "key": "00000000-0000-0000-0000-0000000000ff", "bytes": "/wA=", "kind": "a", "ratio": "1e-7",
			}),
			nulls(map[string]string{"id": "1", "lists": "[]", "chat": "[null]", "grades": "{}", "bytes": "text", "kind": "b"}),
			nulls(map[string]string{}),
		}},
	} {
		got, err := readSample(name, test.options)
		if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestWorkbookFaults(t *testing.T) {
	for _, test := range []struct{ file, sheet, want string }{
		{"openpyxl.xlsx", "", `several sheets ("Notes", "Cases", "Formula", "Rounded")`},
		{"openpyxl.xlsx", "Case", `there is no sheet "Case"`},
		{"openpyxl.xlsx", "Formula", "row 2: cell B2 has a formula that was never calculated"},
		{"openpyxl.xlsx", "Rounded", "row 2: cell B2 holds 1.234567890123457e+18, a number too long"},
		{"xlsxwriter.xlsx", "Uncalculated", "cell A2 has a formula that was never calculated"},
		{"xlsxwriter.xlsx", "Error", `cell A2 shows the error "#DIV/0!"`},
		{"pandas.csv", "Cases", "a csv file has no sheets"},
	} {
		if _, err := readSample(test.file, tabular.Options{Sheet: test.sheet}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s, %q: got %v, want %s", test.file, test.sheet, err, test.want)
		}
	}
}

func TestASheetThatIsCutShortIsRefused(t *testing.T) {
	whole := testenv.Must(zip.OpenReader("testdata/pandas.xlsx"))
	defer whole.Close()
	var file bytes.Buffer
	cut := zip.NewWriter(&file)
	for _, part := range whole.File {
		content := testenv.Must(io.ReadAll(testenv.Must(part.Open())))
		content, _, _ = bytes.Cut(content, []byte(`<row r="3"`))
		testenv.Must(testenv.Must(cut.Create(part.Name)).Write(content))
	}
	testenv.Must(0, cut.Close())
	if got, err := readAll(&file, tabular.Options{Format: tabular.XLSX}); err == nil {
		t.Errorf("it gave %v", got)
	}
}

func TestWhatUnpacksPastALimitIsRefused(t *testing.T) {
	long := bytes.Repeat([]byte("a"), tabular.MaxRecord+1)
	var longCell, huge bytes.Buffer
	archive := zip.NewWriter(&longCell)
	testenv.Must(testenv.Must(archive.Create("xl/sharedStrings.xml")).Write(long))
	testenv.Must(0, archive.Close())
	archive = zip.NewWriter(&huge)
	testenv.Must(archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 1<<30 + 1}))
	testenv.Must(0, archive.Close())
	longRow := testenv.Must(writeTable(tabular.Parquet, [][]evidence.Value{{{}, evidence.Text(string(long))}}))
	for _, test := range []struct {
		file         io.Reader
		format, want string
	}{
		{&longCell, tabular.XLSX, "a cell is over the limit of 32 MiB"},
		{&huge, tabular.XLSX, "over the limit of 1 GiB unpacked"},
		{longRow, tabular.Parquet, "its rows are over the limit of 32 MiB"},
	} {
		if _, err := readAll(test.file, tabular.Options{Format: test.format}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func writeTable(format string, table [][]evidence.Value) (*bytes.Buffer, error) {
	columns := []tabular.Column{{Name: "z"}, {Name: "a"}}
	for _, row := range table {
		columns[0].Admit(row[0])
		columns[1].Admit(row[1])
	}
	file := new(bytes.Buffer)
	return file, tabular.Write(file, format, columns, func(yield func([]evidence.Value, error) bool) {
		for _, row := range table {
			if !yield(row, nil) {
				return
			}
		}
	})
}

func TestWrittenTablesReadBack(t *testing.T) {
	samples := strings.Split(`null|true|7|-0.25|1e-7|1e21|9007199254740993|18446744073709551615|[]|["a",""]|[1]|{"a":null}|`+
		`"=1+1"|"'@x"|"007"|"2026-03-01"|"TRUE"|"#N/A"|" a\r\nb\t"|"_x0041_"|"<b>&amp;😀"`, "|")
	rapid.Check(t, func(t *rapid.T) {
		var table [][]evidence.Value
		for _, sample := range rapid.SliceOfN(rapid.SampledFrom(samples), 1, 3).Draw(t, "values") {
			table = append(table, []evidence.Value{evidence.Text("row"), testenv.Must(evidence.ParseValue([]byte(sample)))})
		}
		format, n := rapid.SampledFrom([]string{tabular.XLSX, tabular.Parquet}).Draw(t, "format"), 0
		for record, err := range tabular.Read(testenv.Must(writeTable(format, table)), tabular.Options{Format: format}) {
			want := table[n][1]
			if format == tabular.XLSX {
				want = evidence.Text(want.String())
			}
			if err != nil || record.Names[1] != "a" || record.Values[1] != want {
				t.Fatalf("got %v, %v; want %s", record, err, want.JSON())
			}
			n++
		}
		if n != len(table) {
			t.Fatalf("got %d rows of %d", n, len(table))
		}
	})
}

func TestABlankAmongNumbersIsNullInParquet(t *testing.T) {
	blank, half := evidence.Text(""), testenv.Must(evidence.ValueOf(0.5))
	var got []string
	file := testenv.Must(writeTable(tabular.Parquet, [][]evidence.Value{{blank, blank}, {evidence.Text("x"), half}}))
	for record, err := range tabular.Read(file, tabular.Options{Format: tabular.Parquet}) {
		testenv.Check(t, err)
		got = append(got, string(record.Values[0].JSON()), string(record.Values[1].JSON()))
	}
	if diff := cmp.Diff([]string{`""`, "null", `"x"`, "0.5"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAWorkbookNeverChangesText(t *testing.T) {
	for text, want := range map[string]string{strings.Repeat("😀", 16_384): "32,767 characters", "\x1b[0m": "U+001B"} {
		_, err := writeTable(tabular.XLSX, [][]evidence.Value{{{}, evidence.Text(text)}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `row 2, the column "a"`) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzBinary(f *testing.F) {
	for _, name := range []string{"pyarrow.parquet", "openpyxl.xlsx"} {
		file := testenv.Must(os.ReadFile(filepath.Join("testdata", name)))
		f.Add(file)
		f.Add(file[:len(file)/2])
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, format := range []string{tabular.XLSX, tabular.Parquet} {
			for record, err := range tabular.Read(bytes.NewReader(file), tabular.Options{Format: format, Expected: []string{"id"}}) {
				if err == nil && len(record.Names) != len(record.Values) {
					t.Errorf("%s gave %d values for %d names", format, len(record.Values), len(record.Names))
				}
			}
		}
	})
}
