package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// encoding/csv is not used: it turns CRLF inside a quoted cell into LF, does not
// end lines at CR, and when it allows bare quotes it lets them join rows.

var (
	errNeedMore = errors.New("the row goes on past the data")
	errUnclosed = errors.New(`a quote opens the cell and is never closed: put the whole cell in quotes, and write "" for each quote inside`)
	errStray    = errors.New(`text follows the cell's closing quote: put the whole cell in quotes, and write "" for each quote inside`)
	errBareJSON = errors.New(`JSON in a cell needs quoting: put the whole cell in quotes, and write "" for each quote inside`)
)

// A dialect splits a CSV or TSV file's rows into cells.
type dialect struct {
	// separator is oneColumn if the file has none.
	separator byte
	// padded means that a space follows each separator.
	padded bool
	// width is the number of cells in the header, or 0 until that is known.
	width int
}

const oneColumn = '\n'

// split appends the cells of the row that starts data, and returns the row's
// size with its line end. On an error, cells are those before the faulty one.
func (d dialect) split(cells []string, data []byte, atEOF bool) ([]string, int, error) {
	end := -1 // of the line that at is on
	for at := 0; ; at++ {
		if d.padded && at > 0 && at < len(data) && data[at] == ' ' {
			at++
		}
		cell, size, err := d.quoted(data, at, atEOF)
		if err != nil {
			return cells, 0, err
		}
		if size == 0 {
			if end < at {
				end = at + lineEnd(data[at:])
			}
			bare, _, _ := bytes.Cut(data[at:end], []byte{d.separator})
			if d.separator != '\t' && d.separator != oneColumn && startsJSON(bare) {
				return cells, 0, errBareJSON
			}
			cell, size = string(bare), len(bare)
		}
		if len(cells) == maxColumns {
			return cells, 0, errTooWide
		}
		cells = append(cells, cell)
		at += size
		switch rest := data[at:]; {
		case len(rest) < len("\r\n") && !atEOF:
			return cells, 0, errNeedMore
		case len(rest) == 0:
			return cells, at, nil
		case bytes.HasPrefix(rest, []byte("\r\n")):
			return cells, at + 2, nil
		case rest[0] == '\n' || rest[0] == '\r':
			return cells, at + 1, nil
		}
	}
}

// quoted reads the cell at row[at:] if it is in quotes, and else returns size 0.
// TSV is often written with no quoting at all, so there a quote that does not
// enclose the cell is part of it.
func (d dialect) quoted(row []byte, at int, atEOF bool) (cell string, size int, err error) {
	data := row[at:]
	open := len(data) - len(bytes.TrimLeft(data, " "))
	if open == len(data) || data[open] != '"' {
		return "", 0, nil
	}
	mayBeBare := d.separator == '\t' || open > 0
	end := closingCellQuote(data, open)
	switch {
	case d.separator == '\t' && end > lineEnd(data) && d.startsTwoWholeRows(row):
		return "", 0, nil
	case end == len(data) && !atEOF:
		return "", 0, errNeedMore
	case end == len(data) && mayBeBare:
		return "", 0, nil
	case end == len(data):
		return "", 0, errUnclosed
	}
	rest := bytes.TrimLeft(data[end+1:], " ")
	switch closes := len(rest) == 0 || rest[0] == d.separator || rest[0] == '\n' || rest[0] == '\r'; {
	case open > 0 && d.separator == '\t', !closes && mayBeBare:
		return "", 0, nil
	case !closes:
		return "", 0, errStray
	}
	return unguard(strings.ReplaceAll(string(data[open+1:end]), `""`, `"`)), len(data) - len(rest), nil
}

// closingCellQuote returns the position of the first quote after data[open]
// that is not doubled, or len(data).
func closingCellQuote(data []byte, open int) int {
	for i := open + 1; ; i += 2 {
		next := bytes.IndexByte(data[i:], '"')
		if next < 0 {
			return len(data)
		}
		i += next
		if i+1 == len(data) || data[i+1] != '"' {
			return i
		}
	}
}

// startsTwoWholeRows reports whether the first two lines of data each have as
// many cells as the header when quotes are taken as text.
func (d dialect) startsTwoWholeRows(data []byte) bool {
	for range 2 {
		end := lineEnd(data)
		if d.width < 2 || bytes.Count(data[:end], []byte{d.separator}) != d.width-1 {
			return false
		}
		data = bytes.TrimLeft(data[end:], "\r\n")
	}
	return true
}

func startsJSON(cell []byte) bool {
	inner := bytes.TrimLeft(cell, "[{ ")
	return len(inner) > 0 && inner[0] == '"' && bytes.ContainsAny(cell[:len(cell)-len(inner)], "[{")
}

// lineEnd returns the position of the first CR or LF, or len(data). It looks in
// stretches, so that a file with only one of the two is not searched to its end.
func lineEnd(data []byte) int {
	const stretch = 1024
	for start := 0; start < len(data); start += stretch {
		whole := data[start:min(start+stretch, len(data))]
		line, _, _ := bytes.Cut(whole, []byte("\n"))
		line, _, _ = bytes.Cut(line, []byte("\r"))
		if len(line) < len(whole) {
			return start + len(line)
		}
	}
	return len(data)
}

// ParseSeparator reads a separator as users name it: the character, or "tab".
func ParseSeparator(name string) (byte, error) {
	switch {
	case name == "tab" || name == `\t`:
		return '\t', nil
	case len(name) == 1 && !strings.ContainsAny(name, "\"\r\n "):
		return name[0], nil
	default:
		return 0, fmt.Errorf(`%q is not a separator: write one character, such as ";", or tab`, name)
	}
}
