package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/disk"
	"github.com/assay-eval/assay/internal/ingest/table"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// Items streams a dataset's rows, filling Place, Item, HasCase and Key.
//
// An error ends the sequence. Some, such as a name that no row has, are known
// only after the last row, so keep nothing until the sequence has ended well.
func Items(dir string, spec DatasetSpec) iter.Seq2[Row, error] {
	return request{dir: dir, RecordedSpec: RecordedSpec{Source: spec.Source, Kind: spec.Kind}}.rows()
}

// Recorded streams a recorded arm's rows. Errors come as from [Items].
func Recorded(dir string, spec RecordedSpec) iter.Seq2[Row, error] {
	return request{dir: dir, RecordedSpec: spec, executions: true}.rows()
}

// A request is one reading of a file.
type request struct {
	RecordedSpec
	dir string
	// executions is false if only the items are wanted.
	executions bool
}

// A format passes each row of a file to emit, until emit returns false. It gives
// a fault's place as a [table.Error], and leaves naming the file to its caller.
type format func(file io.Reader, req request, emit func(Row) bool) error

var formats = map[string]format{
	"jsonl": mapTable, "json": mapTable, "csv": mapTable, "tsv": mapTable, "yaml": mapTable,
	Imported: mapTraces, "otlp": mapTraces, "langfuse": mapTraces, "inspect": mapTraces, "promptfoo": mapTraces,
}

func (req request) rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		err := req.withFile(req.dir, func(file io.Reader, name string) error {
			req := req
			req.Format = name
			return formats[name](file, req, func(row Row) bool { return yield(row, nil) })
		})
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// format returns a key of formats.
func (s Source) format() (string, error) {
	if s.Format == "" {
		return table.FormatOf(s.Path)
	}
	name := strings.ToLower(s.Format)
	if formats[name] == nil {
		known := slices.Sorted(maps.Keys(formats))
		return "", fmt.Errorf("%q is not a format%s: use one of %s", s.Format, yamlfile.Nearest(name, known), strings.Join(known, ", "))
	}
	return name, nil
}

// withFile opens the file for use, and names it in any error.
func (s Source) withFile(dir string, use func(file io.Reader, format string) error) error {
	name, err := s.format()
	if err != nil {
		return s.inFile(err)
	}
	file, err := os.Open(disk.Resolve(dir, s.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w: paths start at the project folder, %s", s.Path, fs.ErrNotExist, dir)
	} else if err != nil {
		return err
	}
	defer file.Close()
	return s.inFile(use(file, name))
}

func (s Source) inFile(err error) error {
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*table.Error](err); placed {
		return fmt.Errorf("%s, %w", s.Path, err)
	}
	return fmt.Errorf("%s: %w", s.Path, err)
}

// headerWords tell a header from a title. Other fields' names, such as error,
// are too often a cell's value.
var headerWords = []string{"id", "input", "output", "messages"}

func (s Source) tableOptions(format string, mapped ...string) table.Options {
	expected := slices.Concat(headerWords, mapped)
	return table.Options{Format: format, Encoding: s.Encoding, Separator: s.Separator, HeaderRow: s.HeaderRow, Expected: expected}
}

// Preview is the start of a file, before any mapping.
type Preview struct {
	// Columns are those of Rows, in the order in which they first appear.
	Columns []string
	Rows    []table.Record
}

// Preview reads at most n of the file's first rows. It ignores Where and Fields.
func (s Source) Preview(dir string, n int) (Preview, error) {
	var preview Preview
	err := s.withFile(dir, func(file io.Reader, format string) error {
		listed := make(map[string]bool)
		for record, err := range table.Read(file, s.tableOptions(format)) {
			if err != nil {
				return err
			}
			for _, name := range record.Names {
				if !listed[name] {
					preview.Columns, listed[name] = append(preview.Columns, name), true
				}
			}
			if preview.Rows = append(preview.Rows, record); len(preview.Rows) >= n {
				break
			}
		}
		if len(preview.Rows) == 0 {
			return errNoRows
		}
		return nil
	})
	return preview, err
}
