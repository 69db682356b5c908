package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

func readCSV(text io.Reader, options Options, emit func(Record) bool) error {
	w, err := newWindow(text)
	if err != nil {
		return err
	}
	d, header, err := readHeader(w, options)
	if err != nil || header.names == nil {
		return err
	}
	var cells []string
	for row := header.row + 1; len(w.data) > 0 || !w.atEOF; row++ {
		here := Position{Row: row, Line: w.line}
		var size int
		cells, size, err = nextRow(w, d, cells[:0])
		if err != nil {
			return &Error{here, fmt.Errorf("%s: %w", header.describe(len(cells)), err)}
		}
		if err := checkText(w.data[:size], w.line); err != nil {
			return err
		}
		w.advance(size)
		if filled(cells) == 0 || header.isRepeatedBy(cells) {
			continue
		}
		record, err := header.record(cells)
		if err != nil && options.OnBadRow != nil && options.OnBadRow(&Error{here, err}) {
			continue
		}
		if err != nil {
			return &Error{here, err}
		}
		record.Position, record.Separator = here, d.separator
		if !emit(record) {
			break
		}
	}
	return nil
}

// nextRow splits the row at the start of w, growing w until it holds all of it.
func nextRow(w *window, d dialect, buffer []string) (cells []string, size int, err error) {
	for {
		cells, size, err = d.split(buffer, w.data, w.atEOF)
		if !errors.Is(err, errNeedMore) {
			return cells, size, err
		}
		if err := w.grow(); err != nil {
			return nil, 0, err
		}
	}
}

func isBlank(cell string) bool {
	return strings.TrimSpace(cell) == "" || cell == "\x1a" // DOS ends a file with it
}

// filled returns the number of cells without the blank ones at the end.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}

// A header names a file's columns.
type header struct {
	row int
	// names is "" for a column with no name, but never ends in one.
	names []string
}

func newHeader(row int, cells []string) (header, error) {
	h := header{row: row}
	columns := make(map[string]int)
	for i, cell := range cells[:filled(cells)] {
		name := strings.TrimSpace(cell)
		if first, twice := columns[Fold(name)]; twice && name != "" {
			return h, fmt.Errorf("columns %d and %d are both called %q: rename or remove one", first+1, i+1, name)
		}
		columns[Fold(name)] = i
		h.names = append(h.names, name)
	}
	return h, nil
}

func (h header) describe(column int) string {
	if column >= len(h.names) || h.names[column] == "" {
		return "column " + strconv.Itoa(column+1)
	}
	return fmt.Sprintf("column %d (%q)", column+1, h.names[column])
}

// isRepeatedBy reports whether cells are the header again, as in joined files.
func (h header) isRepeatedBy(cells []string) bool {
	return len(h.names) > 1 && slices.EqualFunc(h.names, cells[:filled(cells)], func(name, cell string) bool {
		return name == strings.Trim(strings.TrimSpace(cell), "\ufeff\"")
	})
}

// record names a row's cells. A row of another width is refused: nothing says
// which cell was lost or split, and the rest would land in the wrong columns.
func (h header) record(cells []string) (Record, error) {
	switch width := len(h.names); {
	case filled(cells) > width:
		return Record{}, fmt.Errorf("the row has %d cells, but the header in row %d has %d: put quotes round a cell that holds the separator, or name the extra column",
			filled(cells), h.row, width)
	case len(cells) < width:
		return Record{}, fmt.Errorf("the row has only %d of the %d cells that the header in row %d has: add a separator for each empty cell, put quotes round a cell that holds a line break, or remove the row",
			len(cells), width, h.row)
	}
	record := Record{Names: h.names, Values: make([]evidence.Value, 0, len(h.names)), Untyped: true}
	if !slices.Contains(h.names, "") {
		for _, cell := range cells[:len(h.names)] {
			record.Values = append(record.Values, evidence.Text(cell))
		}
		return record, nil
	}
	record.Names = nil
	for i, name := range h.names {
		if name == "" && isBlank(cells[i]) {
			continue
		}
		if name == "" {
			name = h.describe(i)
		}
		record.Names, record.Values = append(record.Names, name), append(record.Values, evidence.Text(cells[i]))
	}
	return record, nil
}
