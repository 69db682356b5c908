package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/notice"
)

const (
	writtenSheet = "Sheet1"
	defaultWidth = 18
	// textFormat is the built-in format that keeps a cell text even when it is edited.
	textFormat = 49
)

// A sheetWriter streams rows to a workbook's only sheet.
type sheetWriter struct {
	*excelize.StreamWriter
	columns []Column
	// styles has the style of each column's text.
	styles []int
	// written counts the bytes of text, and row the rows.
	written, row int
}

func writeXLSX(w io.Writer, columns []Column, rows Rows) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	if len(columns) > excelize.MaxColumns {
		return tooMuchForExcel("a sheet holds at most 16,384 columns")
	}
	sheet, err := newSheetWriter(book, columns)
	if err != nil {
		return err
	}
	for row, err := range rows {
		if err == nil {
			err = sheet.write(row, sheet.styles)
		}
		if err != nil {
			return err
		}
	}
	for i, column := range columns {
		if err := offerChoices(book, i+1, sheet.row, column.Choices); err != nil {
			return err
		}
	}
	if err := cmp.Or(sheet.Flush(), book.SetDocProps(&excelize.DocProperties{Creator: "assay"})); err != nil {
		return err
	}
	return book.Write(w)
}

// newSheetWriter lays out the columns and writes the header, which stays in view.
func newSheetWriter(book *excelize.File, columns []Column) (*sheetWriter, error) {
	bold, boldErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	plain, plainErr := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	wrapped, wrappedErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	stream, err := book.NewStreamWriter(writtenSheet)
	if err := cmp.Or(boldErr, plainErr, wrappedErr, err); err != nil {
		return nil, err
	}
	s := &sheetWriter{StreamWriter: stream, columns: columns}
	names, headerStyles := make([]evidence.Value, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		names[i], headerStyles[i], s.styles = evidence.Text(column.Name), bold, append(s.styles, plain)
		if column.Width > 0 {
			s.styles[i] = wrapped
		}
	}
	// excelize puts each width before the others, and the file should list them from the left.
	for i, column := range slices.Backward(columns) {
		if err := s.SetColWidth(i+1, i+1, float64(cmp.Or(column.Width, defaultWidth))); err != nil {
			return nil, err
		}
	}
	if err := s.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return nil, err
	}
	return s, s.write(names, headerStyles)
}

// write refuses what excelize would silently cut or replace.
func (s *sheetWriter) write(row []evidence.Value, styles []int) error {
	s.row++
	if s.row > excelize.TotalRows {
		return tooMuchForExcel("a sheet holds at most 1,048,576 rows")
	}
	cells := make([]any, len(row))
	for i, value := range row {
		if value.IsZero() {
			continue
		}
		text := value.String()
		switch kind := typeOf(value); {
		case text == "":
			cells[i] = excelize.Cell{StyleID: styles[i]}
		case kind == typeTruth:
			cells[i] = text == "true"
		case kind == typeInteger || kind == typeFloat:
			cells[i], _ = strconv.ParseFloat(text, 64) // typeOf has parsed it
		default:
			if fault := whyNotInCell(text); fault != "" {
				return tooMuchForExcel(fmt.Sprintf("in row %d, the column %q %s", s.row, s.columns[i].Name, fault))
			}
			cells[i] = excelize.Cell{StyleID: styles[i], Value: text}
		}
		s.written += len(text) + cellOverhead
	}
	if s.written > maxWorkbook {
		return tooMuchForExcel("the workbook would be over the limit of 1 GiB unpacked")
	}
	return s.SetRow("A"+strconv.Itoa(s.row), cells)
}

// cellOverhead is about the bytes of XML round a cell's text.
const cellOverhead = 64

func whyNotInCell(text string) string {
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return "has more than the 32,767 characters that a cell holds"
	}
	if i := strings.IndexFunc(text, IsUnwritable); i >= 0 {
		return fmt.Sprintf("has the control character %U, which a cell cannot hold", []rune(text[i:])[0])
	}
	return ""
}

// IsUnwritable reports whether a character is one that [Write] refuses in a workbook, as XML has no place for it.
func IsUnwritable(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

func tooMuchForExcel(fault string) error {
	return notice.Errorf(notice.InvalidRequest, "%s", fault).Advise("write a .csv, .jsonl or .parquet file instead")
}

// offerChoices gives a column a drop-down. Other words may still be typed.
func offerChoices(book *excelize.File, column, lastRow int, choices []string) error {
	if len(choices) == 0 || lastRow < 2 {
		return nil
	}
	letter, err := excelize.ColumnNumberToName(column)
	list := excelize.NewDataValidation(true)
	list.Sqref = fmt.Sprintf("%s2:%[1]s%d", letter, lastRow)
	return cmp.Or(err, list.SetDropList(choices), book.AddDataValidation(writtenSheet, list))
}
