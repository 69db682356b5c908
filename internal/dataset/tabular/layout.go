package tabular

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// sampleRows is how many rows are looked at to find the separator and the header.
const sampleRows = 50

// separatorLine is how Excel is told a file's separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n ])"?[,;\t]*(\r\n|\r|\n)`)

// readHeader finds the file's dialect, and reads up to the end of its header.
// The header has no names if the file is empty.
func readHeader(w *window, options Options) (dialect, header, error) {
	separators := []byte(",;\t|")
	if options.Format == "tsv" {
		separators = []byte("\t,;")
	}
	if line := separatorLine.FindSubmatch(w.data); line != nil {
		separators = bytes.Clone(line[1])
		w.advance(len(line[0]))
	}
	if options.Separator != "" {
		separator, err := ParseSeparator(options.Separator)
		if err != nil {
			return dialect{}, header{}, err
		}
		separators = []byte{separator}
	}
	var best guess
	for _, separator := range separators {
		if g := guessHeader(w, separator, options); best.row == 0 || g.beats(best) {
			best = g
		}
	}
	if best.row == 0 && options.HeaderRow > 0 {
		return dialect{}, header{}, fmt.Errorf("header_row is %d, but that row is empty, unreadable or past the end", options.HeaderRow)
	}
	if best.row == 0 {
		best.separator = separators[0] // reading on finds the end, or the fault
	}
	w.advance(best.offset)
	return readHeaderRow(w, dialect{separator: best.separator}, max(best.row, 1))
}

// readHeaderRow takes the first row of w that is not blank for the header.
func readHeaderRow(w *window, d dialect, row int) (dialect, header, error) {
	for ; len(w.data) > 0 || !w.atEOF; row++ {
		here := Position{Row: row, Line: w.line}
		cells, size, err := nextRow(w, d, nil)
		if err != nil {
			return d, header{}, &Error{here, fmt.Errorf("column %d: %w", len(cells)+1, err)}
		}
		line := w.data[:size]
		if err := checkText(line, w.line); err != nil {
			return d, header{}, err
		}
		w.advance(size)
		if filled(cells) == 0 {
			continue
		}
		d.width = len(cells)
		d.padded = d.width > 1 && bytes.Count(line, []byte{d.separator, ' '}) >= d.width-1
		if d.width == 1 {
			d.separator = oneColumn
		}
		h, err := newHeader(row, cells)
		if err != nil {
			return d, h, &Error{here, err}
		}
		return d, h, nil
	}
	return d, header{}, nil
}

// A guess takes one row, split at one separator, for the header.
type guess struct {
	separator   byte
	row, offset int
	// expected is true if the row names a column that the caller expects.
	expected bool
	// spans is true if the row is as wide as those below, which a title is not.
	spans bool
	// matching counts the rows below that have as many cells, if that is several.
	matching int
	width    int
}

func (g guess) strength() int {
	strength := 0
	if g.expected {
		strength += 2
	}
	if g.spans {
		strength++
	}
	return strength
}

// beats compares guesses with different separators.
func (g guess) beats(other guess) bool {
	return g.row > 0 && slices.Compare(
		[]int{g.strength(), -g.row, g.matching, g.width},
		[]int{other.strength(), -other.row, other.matching, other.width}) > 0
}

type sampledRow struct {
	cells       []string
	row, offset int
}

// sample splits the first rows of w that are not blank, from the given one on.
func sample(w *window, separator byte, from int) []sampledRow {
	var rows []sampledRow
	for row, offset := 1, 0; offset < len(w.data) && len(rows) < sampleRows; row++ {
		cells, size, err := dialect{separator: separator}.split(nil, w.data[offset:], w.atEOF)
		if err != nil {
			break // if the separator is right, reading the row reports this
		}
		if row >= from && filled(cells) > 0 {
			rows = append(rows, sampledRow{cells, row, offset})
		}
		offset += size
	}
	return rows
}

// guessHeader returns the first of the strongest rows. Its row is 0 if there is none.
func guessHeader(w *window, separator byte, options Options) guess {
	best := strongestRow(sample(w, separator, options.HeaderRow), options)
	best.separator = separator
	return best
}

func strongestRow(rows []sampledRow, options Options) guess {
	var best guess
	for i, r := range rows {
		if options.HeaderRow > 0 && r.row != options.HeaderRow {
			break
		}
		g := guess{row: r.row, offset: r.offset, width: filled(r.cells)}
		named, wider := 0, 0
		for _, cell := range r.cells {
			if !isBlank(cell) {
				named++
				g.expected = g.expected || len(cell) < 200 && Index(options.Expected, cell) >= 0
			}
		}
		below := rows[i+1:]
		for _, other := range below {
			if filled(other.cells) > g.width {
				wider++
			} else if g.width > 1 && len(other.cells) >= g.width {
				g.matching++
			}
		}
		// The last row spans nothing: with no rows below, it is hardly a header.
		g.spans = named > 1 && g.matching > wider && 2*g.matching >= len(below)
		if best.row == 0 || g.strength() > best.strength() {
			best = g
		}
	}
	return best
}
