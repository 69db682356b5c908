// Package tabular streams the rows of JSONL, JSON, CSV, TSV, YAML, Excel and Parquet files,
// in the forms that people and spreadsheets save them, and writes CSV, Excel and Parquet.
package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
)

// The limits on one record.
const (
	MaxRecord = 32 << 20
	// maxColumns is well above what a spreadsheet holds. Each costs far more memory than its separator.
	maxColumns = 100_000
)

var errTooWide = errors.New("the row is over the limit of 100,000 columns: put its values in a list or an object under one")

// Record is one row of a file.
type Record struct {
	Position Position
	// Names holds the name of each of Values. Records share it: do not change it.
	Names []string
	// Values has the zero Value for JSON's null, and empty text for an empty cell.
	Values []evidence.Value
	// Untyped means that the format has only text, whatever a cell spells.
	Untyped bool
	// Separator is what stands between the cells of an Untyped record.
	Separator byte
	// DecimalPoint means that a point in a number of an Untyped record never groups its digits.
	DecimalPoint bool
}

// Get returns the value in the column that [Index] finds.
func (r Record) Get(name string) (evidence.Value, bool) {
	i := Index(r.Names, name)
	if i < 0 {
		return evidence.Value{}, false
	}
	return r.Values[i], true
}

// Index returns the position of name in names or, failing that, of a name with
// the same [Fold]. It returns -1 if there is none.
func Index(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := Fold(name)
	return slices.IndexFunc(names, func(other string) bool { return Fold(other) == folded })
}

// Fold makes "Group ID", "group-id" and "group_id" the same name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '\u00a0' || r == '\n' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// Position is where a record starts. Both numbers count from 1.
type Position struct {
	// Row is a spreadsheet's row or an array's member, and 0 in other formats.
	Row  int
	Line int
}

// String returns "row 3", "line 3", or "row 3 (line 7)" where they differ.
func (p Position) String() string {
	switch p.Row {
	case 0:
		return "line " + strconv.Itoa(p.Line)
	case p.Line:
		return "row " + strconv.Itoa(p.Row)
	default:
		return "row " + strconv.Itoa(p.Row) + " (line " + strconv.Itoa(p.Line) + ")"
	}
}

// Error is a fault at a known place in a file.
type Error struct {
	Position Position
	Err      error
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Err.Error() }

// ErrorCode makes the error a [notice.Coded].
func (*Error) ErrorCode() notice.Code { return notice.InvalidFile }

// Unwrap returns the fault without its place.
func (e *Error) Unwrap() error { return e.Err }

// Options say how to read a file. Only Format is required.
type Options struct {
	// Format is one of [Formats].
	Format string
	// Encoding is that of a file with no byte-order mark. The default is UTF-8.
	Encoding string
	// Separator is between a CSV file's cells. The default is found from the file.
	Separator string
	// Sheet names one of a workbook's. The default is the only one that could be meant.
	Sheet string
	// HeaderRow counts from 1. The default skips titles and empty rows.
	HeaderRow int
	// Expected names columns that the header may have, which tells it from a title.
	Expected []string
	// RowsUnder is the key of the list of rows, in a JSON file that is one object.
	RowsUnder string
	// OnSkipped, if set, is told of each row of units or totals that is left out of a sheet.
	OnSkipped func(Position)
	// OnBadRow, if set, is given each fault that spoils only one row, and reports whether to read on.
	OnBadRow func(error) bool
}

// A reader passes each record to emit, until emit returns false.
type reader func(content io.Reader, options Options, emit func(Record) bool) error

var (
	readers = map[string]reader{
		"jsonl": readJSON, "json": readJSON, "csv": readCSV, "tsv": readCSV, "yaml": readYAML, XLSX: readXLSX, Parquet: readParquet,
	}
	aliases = map[string]string{"ndjson": "jsonl", "jsonlines": "jsonl", "yml": "yaml", "tab": "tsv", "txt": "csv", "xlsm": XLSX, "pq": Parquet}
)

// Formats lists the formats that [Read] knows.
func Formats() []string { return slices.Sorted(maps.Keys(readers)) }

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (string, error) {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	switch {
	case readers[extension] != nil:
		return extension, nil
	case aliases[extension] != "":
		return aliases[extension], nil
	case slices.Contains([]string{"xls", "xlsb", "ods", "numbers"}, extension):
		return "", errors.New("this kind of workbook cannot be read: save it as .xlsx, or the sheet as CSV UTF-8")
	default:
		return "", fmt.Errorf("the extension does not say what the format is: set format to one of %s", strings.Join(Formats(), ", "))
	}
}

// Read streams the records of r. An error ends the sequence.
func Read(r io.Reader, options Options) iter.Seq2[Record, error] {
	return withoutTotals(withoutUnits(readAll(r, options), options.OnSkipped), options.OnSkipped)
}

func readAll(r io.Reader, options Options) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		read := readers[options.Format]
		if read == nil {
			yield(Record{}, fmt.Errorf("%q is not a format: use one of %s", options.Format, strings.Join(Formats(), ", ")))
			return
		}
		content, err := r, CheckSheet(options.Format, options.Sheet)
		if err == nil && !IsBinary(options.Format) {
			content, err = Text(r, options.Encoding)
		}
		if err == nil {
			err = read(content, options, func(record Record) bool { return yield(record, nil) })
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

// Text returns r as UTF-8, going by its byte-order mark or else by the named
// encoding. With neither, the bytes pass unchanged.
func Text(r io.Reader, name string) (io.Reader, error) {
	named := encoding.Nop
	if name != "" {
		var err error
		if named, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("%q is not an encoding: use a name such as windows-1252, shift_jis or utf-16le", name)
		}
	}
	if named == unicode.UTF8 {
		named = encoding.Nop // its decoder would hide invalid bytes
	}
	return transform.NewReader(bufio.NewReaderSize(r, windowSize), unicode.BOMOverride(named.NewDecoder())), nil
}

// checkText refuses data, which starts on the given line, unless it is UTF-8.
func checkText(data []byte, line int) error {
	if utf8.Valid(data) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		at += size
	}
	return &Error{Position{Line: line + countLines(data[:at])}, notice.Errorf(notice.InvalidFile, "byte 0x%02X is not UTF-8", data[at]).
		Advise(`save the file as UTF-8 (in Excel, "CSV UTF-8"), or name its encoding, as in %s windows-1252 or, in assay.yaml, encoding: windows-1252`, notice.Encoding)}
}

// countLines counts the line ends in data, be they LF, CRLF or CR.
func countLines(data []byte) int {
	lines := bytes.Count(data, []byte("\n"))
	if returns := bytes.Count(data, []byte("\r")); returns > 0 {
		lines += returns - bytes.Count(data, []byte("\r\n"))
	}
	return lines
}
