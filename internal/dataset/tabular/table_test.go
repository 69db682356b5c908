package tabular_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/celltype"
)

type rows = []map[string]string

func readAll(r io.Reader, options tabular.Options) (rows, error) {
	var all rows
	for record, err := range tabular.Read(r, options) {
		if err != nil {
			return all, err
		}
		row := map[string]string{}
		for i, name := range record.Names {
			row[name] = record.Values[i].String()
		}
		all = append(all, row)
	}
	return all, nil
}

func utf16(t *testing.T, text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEverySpellingGivesTheSameRows(t *testing.T) {
	const (
		clean = "q,a\n\"Café, or tea?\",yes\nWhy,\n"
		lines = `{"q":"Café, or tea?","a":"yes"}` + "\n" + `{"q":"Why","a":null}` + "\n"
	)
	want := rows{{"q": "Café, or tea?", "a": "yes"}, {"q": "Why", "a": ""}}
	csv, tsv, jsonl := tabular.Options{Format: "csv"}, tabular.Options{Format: "tsv"}, tabular.Options{Format: "jsonl"}
	for name, test := range map[string]struct {
		file    string
		options tabular.Options
	}{
		"clean":              {clean, csv},
		"mark":               {"\ufeff\"q\"" + clean[1:], csv},
		"UTF-16LE":           {utf16(t, clean, unicode.LittleEndian, unicode.UseBOM), csv},
		"UTF-16BE":           {utf16(t, clean, unicode.BigEndian, unicode.UseBOM), csv},
		"named encoding":     {strings.Replace(clean, "é", "\xe9", 1), tabular.Options{Format: "csv", Encoding: "windows-1252"}},
		"CRLF":               {strings.ReplaceAll(clean, "\n", "\r\n"), csv},
		"CR":                 {strings.ReplaceAll(clean, "\n", "\r"), csv},
		"no last line end":   {strings.TrimSpace(clean), csv},
		"semicolons":         {"q;a\nCafé, or tea?;yes\nWhy;\n", csv},
		"sep line":           {"sep=^\r\nq^a\nCafé, or tea?^yes\nWhy^\n", csv},
		"named separator":    {"q^a\nCafé, or tea?^yes\nWhy^\n", tabular.Options{Format: "csv", Separator: "^"}},
		"tabs in a CSV":      {"q\ta\nCafé, or tea?\tyes\nWhy\t\n", csv},
		"TSV":                {"q\ta\n\"Café, or tea?\"\tyes\nWhy\t\n", tsv},
		"title":              {"Spring cases\n\n" + clean, csv},
		"padded title":       {"Spring cases,\n,\n" + clean, csv},
		"title with a comma": {"Cases, spring\n" + clean, tabular.Options{Format: "csv", Expected: []string{"Q"}}},
		"header row":         {"Cases, spring\n\n" + clean, tabular.Options{Format: "csv", HeaderRow: 3}},
		"empty rows":         {"\nq,a\n,\n\"Café, or tea?\",yes\n  \nWhy,\n,\n\n\x1a", csv},
		"empty columns":      {",q,a,,\n,\"Café, or tea?\",yes,,\n,Why,,,\n", csv},
		"spaces":             {"q , a\n \"Café, or tea?\" , yes\nWhy, \n", csv},
		"joined files":       {"q,a\n\"Café, or tea?\",yes\n\ufeffq,a\nWhy,\n", csv},
		"JSONL":              {lines, jsonl},
		"JSONL, mark and CR": {"\ufeff" + strings.ReplaceAll(lines, "\n", "\r\r"), jsonl},
		"JSONL with NaN":     {strings.Replace(lines, "null", "NaN", 1), jsonl},
		"JSONL, -Infinity":   {strings.Replace(lines, "null", "-Infinity", 1), jsonl},
		"JSON array":         {`[ {"q": "Caf\u00e9, or tea?",` + "\n" + `"a": "yes"}, {"a": "", "\u0071": "Why"} ]`, tabular.Options{Format: "json"}},
		"YAML":               {"- q: Café, or tea?\n  a: \"yes\"\n- {q: Why, a: }\n", tabular.Options{Format: "yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readAll(strings.NewReader(test.file), test.options)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, rows (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestTextIsKeptAsWritten(t *testing.T) {
	for name, test := range map[string]struct {
		format, file string
		want         rows
	}{
		"bare quotes in TSV": {"tsv", "q\ta\n\"Hi\" he said\t5\" disk\n\"open\tx\nclose\"\ty\n\"last\tz\n", rows{
			{"q": `"Hi" he said`, "a": `5" disk`}, {"q": `"open`, "a": "x"}, {"q": `close"`, "a": "y"}, {"q": `"last`, "a": "z"},
		}},
		"line break in TSV":  {"tsv", "q\ta\n1\t\"x\ny\"\n", rows{{"q": "1", "a": "x\ny"}}},
		"bare JSON in TSV":   {"tsv", "q\ta\n1\t[\"x\", \"y\"]\n", rows{{"q": "1", "a": `["x", "y"]`}}},
		"table in a cell":    {"csv", "q,a\n1,\"x\nb|c\nd|e\nf|g\"\n", rows{{"q": "1", "a": "x\nb|c\nd|e\nf|g"}}},
		"quote inside":       {"csv", "q,a\n5\" disk, b\n", rows{{"q": `5" disk`, "a": " b"}}},
		"one column":         {"csv", "q\nplain\nthis, that\n\"a\nb\"\n", rows{{"q": "plain"}, {"q": "this, that"}, {"q": "a\nb"}}},
		"data frame's index": {"csv", ",q\n0,a\n", rows{{"column 1": "0", "q": "a"}}},
		"NaN in a string":    {"jsonl", `{"q":"NaN \\\" NaN","a":[NaN,-1]}`, rows{{"q": `NaN \" NaN`, "a": "[null,-1]"}}},
		"large integer":      {"jsonl", `{"q":12345678901234567891}`, rows{{"q": "12345678901234567891"}}},
		"half a surrogate":   {"jsonl", `{"q":"a\ud83d"}`, rows{{"q": "a\ufffd"}}},
		"changing names":     {"jsonl", `{"a":1,"b":2}{"a":3}{"a":4,"c":5}`, rows{{"a": "1", "b": "2"}, {"a": "3"}, {"a": "4", "c": "5"}}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readAll(strings.NewReader(test.file), tabular.Options{Format: test.format})
			if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
				t.Errorf("error %v, rows (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, test := range []struct{ format, file, want string }{
		{"csv", "q,a\nhi,{\"k\":\"v\"}\n", `row 2: column 2 ("a"): JSON in a cell needs quoting`},
		{"csv", "q,a\n\"x\ny\",1\n\"open,2\nb,3\n", `row 3 (line 4): column 1 ("q"): a quote opens the cell and is never closed`},
		{"csv", "q,a\n1,2\n\"Hi\" there,2\n", "row 3: column 1 (\"q\"): text follows the cell's closing quote"},
		{"csv", "q,a\n1,2\n1,2,3\n4,5\n", "row 3: the row has 3 cells, but the header in row 1 has 2"},
		{"csv", "q,a,b\n1,2,3\n1,2\n", "row 3: the row has only 2 of the 3 cells"},
		{"csv", "q,a,Q\n1,2,3\n", `row 1: columns 1 and 3 are both called "Q"`},
		{"csv", "q,a\n1,2\ncaf\xe9,2\n", "line 3: byte 0xE9 is not UTF-8"},
		{"csv", utf16(t, "q,a\n1,2\n", unicode.LittleEndian, unicode.IgnoreBOM), "encoding: utf-16le"},
		{"jsonl", "{\"q\":1}\r\n\r\n{\"q\":\"caf\xe9\"}", "line 3: byte 0xE9 is not UTF-8"},
		{"jsonl", "{\"q\":1}\n{\"q\":\"open}\n{\"q\":2}\n", "line 2: not valid JSON at column 12"},
		{"jsonl", "{\"q\":1\n{\"q\":2}\n", "line 1: not valid JSON at line 2, column 1"},
		{"jsonl", "{'q': 1}\n", "line 1: not valid JSON at column 2"},
		{"jsonl", `{"q":1,"q":2}`, `the field "q" is there twice`},
		{"jsonl", "{\"q\":1}\n{\"q\":", "line 2: the record is never closed"},
		{"json", `[{"q":1},`, "the array is never closed"},
		{"json", `["a"]`, "a row must be an object"},
		{"yaml", "- q: 1\n- text\n", "line 2: a row must be an object"},
		{"yaml", "- q: 1\n- q: caf\xe9\n", "line 2: byte 0xE9 is not UTF-8"},
		{"yaml", "- q: " + strings.Repeat("[", celltype.MaxDepth) + strings.Repeat("]", celltype.MaxDepth), "200"},
		{"yaml", strings.Repeat("- q: "+strings.Repeat("x", 1000)+"\n", 400) + "- q: a: b\n", "line 401: not valid YAML"},
		{"jsonl", `{"q":` + strings.Repeat("[", celltype.MaxDepth) + strings.Repeat("]", celltype.MaxDepth) + "}", "limit of 200 levels"},
	} {
		if _, err := readAll(strings.NewReader(test.file), tabular.Options{Format: test.format}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.60q: got %v, want %q", test.file, err, test.want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("x"), len(p))), nil }

func TestAnEndlessRecordIsRefused(t *testing.T) {
	for format, start := range map[string]string{"jsonl": `{"q":"`, "csv": "q,a\n1,\"", "tsv": "q\ta\n1\t", "yaml": "- q: "} {
		_, err := readAll(io.MultiReader(strings.NewReader(start), endless{}), tabular.Options{Format: format})
		if err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

// Rows of many sizes put the end of what has been read at every kind of place.
func TestLongFilesKeepTheirRowsAndLines(t *testing.T) {
	for format, shape := range map[string][3]string{
		"csv":   {"q,a\r\n", "\"\"\"", "\",1\r\n"},
		"jsonl": {"\r\n", `{"q":"\"`, "\",\"a\":NaN}\r\n"},
	} {
		for shift := range 24 {
			sizes := append([]int{256<<10 - 40 + shift}, 1, 2, 3, 600<<10, 4)
			file := shape[0]
			for _, size := range sizes {
				file += shape[1] + strings.Repeat("x", size) + shape[2]
			}
			var got []int
			for record, err := range tabular.Read(strings.NewReader(file), tabular.Options{Format: format}) {
				if err != nil || record.Position.Line != len(got)+2 {
					t.Fatalf("%s, shift %d: record %d is at %v, error %v", format, shift, len(got), record.Position, err)
				}
				got = append(got, len(record.Values[0].String())-1)
			}
			if !slices.Equal(sizes, got) {
				t.Errorf("%s, shift %d: sizes %v, want %v", format, shift, got, sizes)
			}
		}
	}
}

func TestLongYAMLLists(t *testing.T) {
	member := "  - q: |\n      - " + strings.Repeat("x", 1000) + " &nbsp; R&D\n"
	for name, file := range map[string]string{
		"read in parts": "# cases\n  - q: first\n" + strings.Repeat(member, 600) + "  - q: first\n",
		"with an alias": "# cases\n  - q: &a first\n" + strings.Repeat(member, 600) + "  - q: *a\n",
	} {
		var last tabular.Record
		count := 0
		for record, err := range tabular.Read(strings.NewReader(file), tabular.Options{Format: "yaml"}) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			last, count = record, count+1
		}
		if q, _ := last.Get("Q"); count != 602 || last.Position.Line != 1203 || q.String() != "first" {
			t.Errorf("%s: %d records, the last being %+v", name, count, last)
		}
	}
}

func TestCSVSpectrum(t *testing.T) {
	dir := testenv.Data(t, "csv-spectrum")
	files, _ := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	if len(files) != 11 {
		t.Fatalf("found %d files, want 11", len(files))
	}
	for _, path := range files {
		name := strings.TrimSuffix(filepath.Base(path), ".csv")
		file, _ := os.ReadFile(path)
		expected, _ := os.ReadFile(filepath.Join(dir, "json", name+".json"))
		var want rows
		if err := json.Unmarshal(expected, &want); err != nil {
			t.Fatal(err)
		}
		got, err := readAll(bytes.NewReader(file), tabular.Options{Format: "csv"})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, rows (-want +got):\n%s", name, err, diff)
		}
	}
}

func write(lines ...[]string) (*bytes.Buffer, error) {
	var file bytes.Buffer
	w := tabular.NewWriter(&file)
	for _, line := range lines {
		if err := w.Write(line); err != nil {
			return nil, err
		}
	}
	return &file, w.Flush()
}

func TestFormulasStayText(t *testing.T) {
	file, err := write([]string{"=1+1", " @A1", "-2+3", "\tx", "-1.5", "'=x", "'tis"})
	if want := "\ufeff\"'=1+1\",\"' @A1\",\"'-2+3\",\"'\tx\",-1.5,\"''=x\",'tis\r\n"; err != nil || file.String() != want {
		t.Errorf("wrote %q (%v), want %q", file, err, want)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("a1é ,;|\t\r\n\"'=+-@[{")))
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"id", "a", "b", "c"}[:rapid.IntRange(1, 4).Draw(t, "width")]
		lines := [][]string{header}
		var want rows
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			line := rapid.SliceOfN(cell, len(header), len(header)).Draw(t, "row")
			line[0] += "x" // a blank row would be skipped
			row := map[string]string{}
			for i, name := range header {
				row[name] = line[i]
			}
			lines, want = append(lines, line), append(want, row)
		}
		file, _ := write(lines...)
		got, err := readAll(file, tabular.Options{Format: "csv"})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("error %v, rows (-want +got):\n%s", err, diff)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"q,a\n\"x\r\ny\",2\n", "sep=;\nTitle\nq;a\r1;2", "q\ta\n\"x\t1\ny\"\t2", `[{"a":NaN,"b":"\""},{"a":[{}]}]`, "\xff\xfeq\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		for _, format := range []string{"csv", "tsv", "jsonl"} {
			line := 1
			for record, err := range tabular.Read(strings.NewReader(file), tabular.Options{Format: format}) {
				if err != nil {
					break
				}
				if len(record.Names) != len(record.Values) || record.Position.Line < line {
					t.Fatalf("%s: %+v after line %d", format, record, line)
				}
				line = record.Position.Line
			}
		}
	})
}
