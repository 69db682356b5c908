package tabular

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/assay-eval/assay/evidence"
)

// cellKind is the type of the value that a cell stores.
type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	truthCell
	dateCell
	errorCell
)

// cellKinds maps a cell's attribute t. All others are text.
var cellKinds = map[string]cellKind{"": numberCell, "n": numberCell, "b": truthCell, "d": dateCell, "e": errorCell}

// A cellNote says how to read what a cell stores. It is small, as a sheet may have millions.
type cellNote struct {
	row                 int32
	column, style       uint16
	kind                cellKind
	isFormula, hasValue bool
}

func (n cellNote) needsConverting() bool { return n.kind != textCell && (n.hasValue || n.isFormula) }

// convert replaces what a cell stores by its text.
func (b *workbook) convert(row *sheetRow, note cellNote) {
	if int(note.column) >= len(row.cells) {
		return
	}
	text, err := b.cellText(strings.TrimSpace(row.cells[note.column]), note)
	if err == nil {
		row.cells[note.column] = text
	} else if row.fault == nil {
		name, _ := excelize.CoordinatesToCellName(int(note.column)+1, row.number) // both came from a cell's name
		row.fault = fmt.Errorf("cell %s %w", name, err)
	}
}

func (b *workbook) cellText(stored string, note cellNote) (string, error) {
	switch {
	// XlsxWriter, which pandas prefers, stores 0 for every formula.
	case note.isFormula && (stored == "" || stored == "0" && b.uncalculated):
		return "", errors.New("has a formula that was never calculated: recalculate the workbook in a spreadsheet and save it, or write the cell as text")
	case note.kind == truthCell:
		return strconv.FormatBool(stored == "1" || stored == "true"), nil
	case note.kind == errorCell && note.isFormula && stored == "#N/A": // a lookup found nothing
		return "", nil
	case note.kind == errorCell && note.isFormula:
		return "", fmt.Errorf("shows the error %.20q: correct its formula, or empty it", stored)
	case note.kind == dateCell:
		for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04:05Z"} {
			if t, err := time.Parse(layout, stored); err == nil {
				return localMoment(t), nil
			}
		}
	case note.kind == numberCell:
		return b.numberText(stored, note)
	}
	return stored, nil
}

// mostDigits is how many digits of a number a spreadsheet keeps.
const mostDigits = 15

func (b *workbook) numberText(stored string, note cellNote) (string, error) {
	const lastDay = 2_958_465 // 31 December 9999
	var format numberFormat
	if int(note.style) < len(b.formats) {
		format = b.formats[note.style]
	}
	number, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return "", fmt.Errorf("should hold a number, and holds %.20q: type it again", stored)
	case format.isTime && number >= 0 && number < lastDay+1:
		return b.timeText(number, format.isElapsed), nil
	case strings.Trim(stored, "0123456789") == "":
		return strings.Repeat("0", max(format.digits-len(stored), 0)) + stored, nil
	case strings.Trim(stored, "-0123456789") == "":
		return stored, nil
	case note.isFormula: // 0.1 + 0.2 shows as 0.3
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', mostDigits-1, 64), 64)
	case isRoundedID(number):
		return "", fmt.Errorf("holds %s, a number too long for a spreadsheet to keep its last digits: format the column as text, and enter it again", stored)
	}
	value, err := evidence.ValueOf(number)
	return value.String(), err
}

// isRoundedID reports whether a number has the length of an ID, and about all the digits
// that a spreadsheet keeps. A quantity that large, such as 3e15, has few.
func isRoundedID(number float64) bool {
	digits, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(number), 'e', -1, 64), "e")
	return math.Abs(number) >= 1e16 && len(digits) >= mostDigits-2
}

// timeText writes a number of days as a date, a time of day, or hours that have elapsed.
func (b *workbook) timeText(days float64, elapsed bool) string {
	milliseconds := int64(math.Round(days * 86_400_000))
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case elapsed:
		return strconv.FormatInt(milliseconds/3_600_000, 10) + time.UnixMilli(milliseconds).UTC().Format(":04:05.999")
	case days < 1:
		return time.UnixMilli(milliseconds).UTC().Format(clockLayout)
	case b.from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	return localMoment(time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC())
}

// A numberFormat is as much of one as changes what a number stands for.
type numberFormat struct {
	isTime, isElapsed bool
	// digits is the width to which a format such as 00000 pads a code.
	digits int
}

// numberFormats lists the format of each style.
func (b *workbook) numberFormats() (formats []numberFormat) {
	if b.Styles == nil || b.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]numberFormat{}
	if b.Styles.NumFmts != nil {
		for _, f := range b.Styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = parseNumberFormat(f.FormatCode)
		}
	}
	for _, style := range b.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		format, isCustom := custom[id]
		if !isCustom {
			format = builtInFormat(id)
		}
		formats = append(formats, format)
	}
	return formats
}

// builtInFormat knows the IDs of ECMA-376, part 1, 18.8.30, with the East Asian and Thai ones.
func builtInFormat(id int) numberFormat {
	within := func(first, last int) bool { return first <= id && id <= last }
	return numberFormat{isTime: within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81), isElapsed: id == 46 || id == 79}
}

// formatLiterals matches the parts of a format's code that are no placeholders.
var formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`) })

func parseNumberFormat(code string) numberFormat {
	if strings.Trim(code, "0") == "" {
		return numberFormat{digits: len(code)}
	}
	var format numberFormat
	placeholders := formatLiterals().ReplaceAllStringFunc(strings.ToLower(code), func(literal string) string {
		format.isElapsed = format.isElapsed || literal[0] == '[' && strings.Trim(literal, "[hms]") == ""
		return ""
	})
	format.isTime = format.isElapsed || strings.ContainsAny(placeholders, "ymdhs")
	return format
}
