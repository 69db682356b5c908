package tabular

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

// Writer writes CSV that a spreadsheet opens as UTF-8 without running a cell
// as a formula. [Read] gives the cells back unchanged, but skips a row that is
// blank or repeats the header.
type Writer struct {
	out     *bufio.Writer
	started bool
}

// NewWriter returns a Writer to w. Write the header first, and Flush at the end.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriter(w)} }

// Write writes one row.
func (w *Writer) Write(cells []string) error {
	row := w.out.AvailableBuffer()
	if !w.started {
		row, w.started = append(row, "\ufeff"...), true
	}
	for i, cell := range cells {
		if i > 0 {
			row = append(row, ',')
		}
		switch {
		case needsGuard(cell):
			row = appendQuoted(row, "'"+cell)
		case strings.ContainsAny(cell, ",;|\"\t\r\n") || strings.HasPrefix(cell, " "):
			row = appendQuoted(row, cell)
		default:
			row = append(row, cell...)
		}
	}
	_, err := w.out.Write(append(row, "\r\n"...))
	return err
}

// Flush writes out what is buffered, and returns the first error met.
func (w *Writer) Flush() error { return w.out.Flush() }

func appendQuoted(row []byte, cell string) []byte {
	return append(append(append(row, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

var signedNumber = regexp.MustCompile(`^[-+]\d+(\.\d+)?([eE][-+]?\d+)?$`)

// needsGuard reports whether the cell must be written after an apostrophe: it
// could be taken for a formula, or for a cell that has been guarded.
func needsGuard(cell string) bool {
	rest := strings.TrimLeft(cell, "' \n")
	return rest != "" && strings.IndexByte("=+-@\t\r", rest[0]) >= 0 && !signedNumber.MatchString(rest)
}

// unguard removes the apostrophe that Writer put before a quoted cell.
func unguard(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(rest) {
		return rest
	}
	return cell
}
