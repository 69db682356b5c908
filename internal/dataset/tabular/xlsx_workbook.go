package tabular

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxPartInMemory is the size from which excelize keeps a sheet or the texts in a temporary file.
const maxPartInMemory = 4 << 20

// workbook is an open Excel file.
type workbook struct {
	*excelize.File
	archive *zip.Reader
	// formats has the number format of each style.
	formats []numberFormat
	// from1904 is true if dates count from that year, as old Macs' did.
	from1904 bool
	// uncalculated is true if the program that wrote the file left formulas to the next that opens it.
	uncalculated bool
}

func damagedWorkbook(cause error) error {
	return fmt.Errorf("the workbook cannot be read (%w): save it again as .xlsx, with no password", cause)
}

func openWorkbook(r io.Reader) (*workbook, error) {
	content, err := seekable(r)
	if err != nil {
		return nil, err
	}
	b := new(workbook)
	if b.archive, err = zip.NewReader(content, content.Size()); err != nil {
		return nil, damagedWorkbook(err)
	}
	if err := checkSizes(b.archive); err != nil {
		return nil, err
	}
	err = recovering(func() (err error) {
		options := excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbook, UnzipXMLSizeLimit: maxPartInMemory}
		if file, _ := onDisk(r); file != nil {
			b.File, err = excelize.OpenFile(file.Name(), options)
		} else {
			b.File, err = excelize.OpenReader(content, options) // which holds all of it in memory
		}
		if err != nil {
			return err
		}
		if len(b.GetSheetList()) == 0 {
			return errors.New("it has no sheets")
		}
		b.formats = b.numberFormats()
		b.from1904 = b.WorkBook.WorkbookPr != nil && b.WorkBook.WorkbookPr.Date1904
		calculation, err := b.GetCalcProps()
		b.uncalculated = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
		return err
	})
	if err != nil {
		if b.File != nil {
			err = errors.Join(err, b.Close())
		}
		return nil, damagedWorkbook(err)
	}
	return b, nil
}

// openPart opens a member of the archive, whose names ignore letter case.
func (b *workbook) openPart(name string) (io.ReadCloser, error) {
	for _, part := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(part.Name, `\`, "/"), name) {
			return part.Open()
		}
	}
	return nil, fmt.Errorf("it lacks %q", name)
}

// openSheet opens a sheet's XML.
func (b *workbook) openSheet(name string) (io.ReadCloser, error) {
	part, err := b.openPart("xl/_rels/workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	defer part.Close()
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.NewDecoder(part).Decode(&links); err != nil {
		return nil, err
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name != name || sheet.ID != link.ID {
				continue
			}
			if target, absolute := strings.CutPrefix(link.Target, "/"); absolute {
				return b.openPart(target)
			}
			return b.openPart(path.Join("xl", link.Target))
		}
	}
	return nil, fmt.Errorf("it lacks the sheet %q", name)
}

// sheetNotes is what excelize tells of a sheet only by holding all of it in memory.
type sheetNotes struct {
	// cells lists those that are not plain text, and merges is in order of top.
	cells  []cellNote
	merges []merge
}

// survey reads a sheet for its notes. It also finds a sheet that is cut short, which
// excelize's stream takes for a shorter one.
func (b *workbook) survey(sheet string) (sheetNotes, error) {
	part, err := b.openSheet(sheet)
	if err != nil {
		return sheetNotes{}, damagedWorkbook(err)
	}
	defer part.Close()
	var s surveyor
	for decoder := xml.NewDecoder(part); err == nil; {
		var token xml.Token
		if token, err = decoder.Token(); err == nil {
			err = s.take(token)
		}
	}
	if !errors.Is(err, io.EOF) {
		return sheetNotes{}, damagedWorkbook(err)
	}
	slices.SortFunc(s.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return s.sheetNotes, nil
}

// A surveyor gathers notes from a sheet's XML.
type surveyor struct {
	sheetNotes
	// row and column count from 1. A file may leave them out where they follow on.
	row, column int
	cell        cellNote
	inValue     bool
}

func (s *surveyor) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return s.start(token)
	case xml.CharData:
		s.cell.hasValue = s.cell.hasValue || s.inValue
	case xml.EndElement:
		s.inValue = false
		if token.Name.Local == "c" && s.cell.needsConverting() {
			s.cells = append(s.cells, s.cell)
		}
	}
	return nil
}

func (s *surveyor) start(element xml.StartElement) (err error) {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	switch element.Name.Local {
	case "row":
		given, _ := strconv.Atoi(attribute("r"))
		if given != 0 && given <= s.row {
			return fmt.Errorf("row %d is out of order", given)
		}
		s.row, s.column = cmp.Or(given, s.row+1), 0
	case "c":
		s.column++
		if name := attribute("r"); name != "" {
			s.column, _, err = excelize.CellNameToCoordinates(name)
		}
		style, _ := strconv.Atoi(attribute("s"))
		s.cell = cellNote{row: int32(s.row), column: uint16(s.column - 1), style: uint16(style), kind: cellKinds[attribute("t")]}
	case "f":
		s.cell.isFormula = true
	case "v":
		s.inValue = true
	case "mergeCell":
		return s.addMerge(attribute("ref"))
	}
	return err
}

func (s *surveyor) addMerge(block string) error {
	from, to, _ := strings.Cut(block, ":")
	left, top, fromErr := excelize.CellNameToCoordinates(from)
	right, bottom, toErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	s.merges = append(s.merges, merge{top: top, bottom: bottom, left: left - 1, right: right - 1})
	return cmp.Or(fromErr, toErr)
}
