package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Items streams a dataset's rows, filling Place, Item and HasCase.
//
// An error ends the sequence. Some, such as a name that no row has, are known
// only after the last row, so keep nothing until the sequence has ended well.
func Items(dir string, spec DatasetSpec) iter.Seq2[Row, error] { return itemsOf(dir, spec).rows() }

// Recorded streams a recorded arm's rows. Errors come as from [Items].
func Recorded(dir string, spec RecordedSpec) iter.Seq2[Row, error] {
	return recordedOf(dir, spec).rows()
}

// A request is one reading of a file.
type request struct {
	RecordedSpec
	dir string
	// executions is false if only the items are wanted.
	executions bool
}

func itemsOf(dir string, spec DatasetSpec) request {
	return request{dir: dir, RecordedSpec: RecordedSpec{Source: spec.Source, Kind: spec.Kind}}
}

func recordedOf(dir string, spec RecordedSpec) request {
	return request{dir: dir, RecordedSpec: spec, executions: true}
}

func (req request) rows() iter.Seq2[Row, error] {
	return stream(func(emit func(Row) error) error {
		return req.eachKept(func(m *mapper, detail traces.Detail) error {
			mapped, err := m.mapped(detail)
			if err != nil {
				return err
			}
			return emit(mapped)
		})
	})
}

// eachKept visits the mapper at each row that where keeps.
func (req request) eachKept(visit func(*mapper, traces.Detail) error) error {
	return req.withFile(req.dir, func(file io.Reader, format string) error {
		m, err := newMapper(req, format)
		if err != nil {
			return err
		}
		return m.eachKept(file, func(detail traces.Detail) error { return visit(m, detail) })
	})
}

func (m *mapper) eachKept(file io.Reader, visit func(traces.Detail) error) error {
	err := m.eachRecord(file, m.executions, func(record tabular.Record, detail traces.Detail) error {
		if keep, err := m.scan(record); err != nil || !keep {
			return err
		}
		return visit(detail)
	})
	if err != nil {
		return err
	}
	return m.checkWholeFile()
}

// eachRecord visits the records of a table or of traces. A trace becomes the row
// that an import would keep, so filters, labels and fields work on both alike.
// A fault's place is given as a [tabular.Error], and the caller names the file.
func (m *mapper) eachRecord(file io.Reader, withSteps bool, visit func(tabular.Record, traces.Detail) error) error {
	switch {
	case m.Format == Imported:
		return readImported(file, withSteps, visit)
	case m.HoldsTraces():
		return readTraces(file, m.Format, func(t traces.Trace) error { return visit(recordOf(t, m.scanned+1), t.Detail()) })
	}
	options := m.tableOptions(m.Format, m.reserved...)
	options.OnBadRow = m.onBadRow
	if m.OnSkipped != nil {
		options.OnSkipped = func(at tabular.Position) { m.OnSkipped(at.String()) }
	}
	for record, err := range tabular.Read(file, options) {
		if err == nil {
			err = visit(record, traces.Detail{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// format returns the name of a format of tables or of traces.
func (s Source) format() (string, error) {
	if s.Format == "" {
		return tabular.FormatOf(s.Path)
	}
	name := strings.ToLower(s.Format)
	if known := slices.Sorted(slices.Values(slices.Concat(tabular.Formats(), traceFormats))); !slices.Contains(known, name) {
		return "", fmt.Errorf("%q is not a format%s: use one of %s", s.Format, yamlfile.Nearest(name, known), strings.Join(known, ", "))
	}
	return name, nil
}

// ErrFolder is the fault of a path that names a folder, as that of a table in several parts does.
var ErrFolder = errors.New("it is a folder: name one file in it, or save its parts as one file")

// withFile opens the file for use, and names it in any error.
func (s Source) withFile(dir string, use func(file io.Reader, format string) error) error {
	name, err := s.format()
	if err != nil {
		return s.inFile(err)
	}
	file, err := os.Open(disk.Resolve(dir, s.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w: check the path; paths start at the project folder, %s", s.Path, fs.ErrNotExist, dir)
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return s.inFile(ErrFolder)
	}
	return s.inFile(use(file, name))
}

func (s Source) inFile(err error) error {
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*tabular.Error](err); placed {
		return fmt.Errorf("%s, %w", s.Path, err)
	}
	return fmt.Errorf("%s: %w", s.Path, err)
}

// headerWords tell a header from a title. Other fields' names, such as error,
// are too often a cell's value.
var headerWords = []string{"id", "input", "output", "messages"}

func (s Source) tableOptions(format string, mapped ...string) tabular.Options {
	expected := slices.Concat(headerWords, mapped)
	return tabular.Options{
		Format: format, Encoding: s.Encoding, Separator: s.Separator,
		Sheet: s.Sheet, HeaderRow: s.HeaderRow, RowsUnder: s.RowsUnder, Expected: expected,
	}
}

// Preview is the start of a file, before any mapping.
type Preview struct {
	// Columns are those of Rows, in the order in which they first appear.
	Columns []string
	Rows    []tabular.Record
}

// Preview reads at most n of the file's first rows. It ignores Where and Fields.
func (s Source) Preview(dir string, n int) (Preview, error) {
	var preview Preview
	err := s.withFile(dir, func(file io.Reader, format string) error {
		listed := make(map[string]bool)
		for record, err := range tabular.Read(file, s.tableOptions(format)) {
			if err != nil {
				return err
			}
			for _, name := range record.Names {
				if !listed[name] {
					preview.Columns, listed[name] = append(preview.Columns, name), true
				}
			}
			preview.Rows = append(preview.Rows, record)
			if len(preview.Rows) >= n {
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
