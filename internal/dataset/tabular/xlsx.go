package tabular

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/assay-eval/assay/notice"
)

// sheetRow is a row that is not blank, with its cells as text.
type sheetRow struct {
	number int
	cells  []string
	// fault is that of a cell. It does not matter in a row above the header.
	fault error
}

// readXLSX gives the records that the sheet would give as a CSV file.
func readXLSX(r io.Reader, options Options, emit func(Record) bool) error {
	book, err := openWorkbook(r)
	if err != nil {
		return err
	}
	defer book.Close()
	sheet, err := book.chooseSheet(options)
	if err != nil || sheet == "" {
		return err
	}
	notes, err := book.survey(sheet)
	if err != nil {
		return err
	}
	headerRow, err := book.findHeader(sheet, notes.merges, options)
	if err != nil {
		return err
	}
	var h header
	merged := mergedCells{ahead: notes.merges}
	for row, err := range book.rows(sheet, notes.cells) {
		if err != nil {
			return err
		}
		merged.reach(row)
		here := Position{Row: row.number, Line: row.number}
		switch {
		case row.number < headerRow:
			continue
		case row.fault != nil:
			return &Error{here, row.fault}
		case h.names == nil:
			if h, err = newHeader(row.number, merged.fill(row.cells, nil)); err != nil {
				return &Error{here, err}
			}
			continue
		case h.isRepeatedBy(row.cells), merged.isHeading(row, h.names):
			continue
		}
		record, err := h.sheetRecord(merged.fill(row.cells, h.names))
		if err != nil {
			return &Error{here, err}
		}
		record.Position = here
		if !emit(record) {
			break
		}
	}
	return nil
}

// sheetRecord takes a row of any width, since a sheet leaves no doubt of a cell's column.
func (h header) sheetRecord(cells []string) (Record, error) {
	if extra := filled(cells) - len(h.names); extra > 0 {
		h.names = slices.Concat(h.names, make([]string, extra))
	}
	record, err := h.record(padded(cells, len(h.names)))
	record.Separator, record.DecimalPoint = ',', true
	return record, err
}

func padded(cells []string, width int) []string {
	return append(cells, make([]string, max(width-len(cells), 0))...)
}

// rows yields the rows of a sheet that are not blank. Without notes, a cell's text is what the file stores.
func (b *workbook) rows(sheet string, notes []cellNote) iter.Seq2[sheetRow, error] {
	return func(yield func(sheetRow, error) bool) {
		stored, err := b.Rows(sheet)
		if err != nil {
			yield(sheetRow{}, damagedWorkbook(err))
			return
		}
		defer stored.Close()
		for number := 1; stored.Next(); number++ {
			row, size := sheetRow{number: number}, 0
			if row.cells, err = stored.Columns(); err != nil {
				yield(row, damagedWorkbook(err))
				return
			}
			for ; len(notes) > 0 && int(notes[0].row) <= number; notes = notes[1:] {
				b.convert(&row, notes[0])
			}
			for _, cell := range row.cells {
				size += len(cell)
			}
			if size > MaxRecord {
				row.fault = fmt.Errorf("the row is over the limit of %d MiB: shorten it", MaxRecord>>20)
			}
			if (filled(row.cells) > 0 || row.fault != nil) && !yield(row, nil) {
				return
			}
		}
		if err := stored.Error(); err != nil {
			yield(sheetRow{}, damagedWorkbook(err))
		}
	}
}

// sample returns a sheet's first rows that are not blank, from the given one on, at one width.
func (b *workbook) sample(sheet string, from int) (rows []sampledRow, _ error) {
	width := 0
	for row, err := range b.rows(sheet, nil) {
		if err != nil {
			return nil, err
		}
		if row.number >= from {
			rows, width = append(rows, sampledRow{cells: row.cells, row: row.number}), max(width, len(row.cells))
		}
		if len(rows) == sampleRows {
			break
		}
	}
	for i := range rows {
		rows[i].cells = padded(rows[i].cells, width)
	}
	return rows, nil
}

// findHeader returns the header's row. Of a header that merged cells spread over
// several, it is the last, as those above only name groups of columns.
func (b *workbook) findHeader(sheet string, merges []merge, options Options) (int, error) {
	rows, err := b.sample(sheet, options.HeaderRow)
	if err != nil {
		return 0, err
	}
	first := strongestRow(rows, options).row
	if first == 0 && options.HeaderRow > 0 {
		return 0, fmt.Errorf("header_row is %d, but that row is empty or past the end", options.HeaderRow)
	}
	last := first
	for _, m := range merges {
		for _, r := range rows {
			if options.HeaderRow == 0 && m.top == first && r.row <= m.bottom {
				last = max(last, r.row)
			}
		}
	}
	return last, nil
}

// ChosenSheet returns the name of the sheet that [Read] would read, or "" if the file has no other.
func ChosenSheet(r io.Reader, options Options) (string, error) {
	if options.Format != XLSX {
		return "", CheckSheet(options.Format, options.Sheet)
	}
	book, err := openWorkbook(r)
	if err != nil {
		return "", err
	}
	defer book.Close()
	sheet, err := book.chooseSheet(options)
	if len(book.GetSheetList()) == 1 {
		return "", err
	}
	return sheet, err
}

// chooseSheet returns the sheet that is named, or else the only visible one that could be
// meant. It returns "" if all are empty.
func (b *workbook) chooseSheet(options Options) (string, error) {
	sheets := b.GetSheetList()
	if options.Sheet != "" {
		if i := Index(sheets, options.Sheet); i >= 0 {
			return sheets[i], nil
		}
		return "", fmt.Errorf("there is no sheet %q: choose one of %s", options.Sheet, quotedList(sheets))
	}
	var used, likely []string
	for _, sheet := range sheets {
		if visible, _ := b.GetSheetVisible(sheet); !visible {
			continue
		}
		rows, err := b.sample(sheet, 0)
		if err != nil {
			return "", err
		}
		if len(rows) > 0 {
			used = append(used, sheet)
		}
		if strongestRow(rows, options).expected {
			likely = append(likely, sheet)
		}
	}
	switch {
	case len(used) == 0:
		return "", nil
	case len(used) == 1:
		return used[0], nil
	case len(likely) == 1:
		return likely[0], nil
	}
	return "", severalSheets(used)
}

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, ", ")
}

func severalSheets(names []string) error {
	return notice.Errorf(notice.InvalidFile, "the workbook has several sheets (%s)", quotedList(names)).
		Advise("choose one, with %s NAME or, in assay.yaml, sheet: NAME", notice.Sheet)
}
