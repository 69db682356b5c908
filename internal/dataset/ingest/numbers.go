package ingest

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/disk"
)

// A decimalMark is what some numbers show to stand before decimals: the point, the
// comma, neither or both.
type decimalMark uint8

const (
	markPoint decimalMark = 1 << iota
	markComma
)

func (m decimalMark) settled() bool { return m == markPoint || m == markComma }

var (
	// twoWays matches a number whose only mark may stand before decimals or thousands.
	twoWays    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	withPoint  = regexp.MustCompile(`^[-+]?(\d+\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d+)?)$`)
	withComma  = regexp.MustCompile(`^[-+]?(\d+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)$`)
	pointTexts = strings.NewReplacer(",", "")
	commaTexts = strings.NewReplacer(".", "", ",", ".")
)

// markIn returns the mark that a cell shows by itself, if any.
func markIn(text string) decimalMark {
	switch {
	case !strings.ContainsAny(text, ".,") || twoWays.MatchString(text):
		return 0
	case withPoint.MatchString(text):
		return markPoint
	case withComma.MatchString(text):
		return markComma
	}
	return 0
}

// numberText returns a cell's text if it is short enough to be a number, and else "".
func numberText(cell evidence.Value) string {
	if len(cell.JSON()) > celltype.LongestNumber {
		return ""
	}
	return strings.TrimSpace(cell.String())
}

// decimalMarks learns from a CSV file how it writes numbers. The file is read for
// this only when a number needs it, and only until that number's column is settled.
type decimalMarks struct {
	source  Source
	dir     string
	options tabular.Options
	columns map[string]decimalMark
	// whole means that columns covers the whole file.
	whole bool
	// texts are the folded names of the columns that hold no amounts. In them, 1,2 may be a list.
	texts []string
}

func (f field) takesNumber() bool { return f == fieldLatency || f == fieldCost || f == fieldRepeat }

func (m *mapper) newDecimalMarks() *decimalMarks {
	d := &decimalMarks{source: m.Source, dir: m.dir, options: m.tableOptions(m.Format, m.reserved...), columns: map[string]decimalMark{}}
	for f, g := range m.fields {
		for _, c := range wholeCells(g) {
			if !field(f).takesNumber() {
				d.texts = append(d.texts, tabular.Fold(c.name))
			}
		}
	}
	return d
}

// of returns the mark that the column's other numbers show, or else the file's.
func (d *decimalMarks) of(column string) decimalMark {
	if !d.whole && d.columns[column] == 0 {
		d.survey(column)
	}
	if mark := d.columns[column]; mark != 0 {
		return mark
	}
	var mark decimalMark
	for name, other := range d.columns {
		if other != 0 && !slices.Contains(d.texts, tabular.Fold(name)) {
			mark |= other
		}
	}
	return mark
}

func (d *decimalMarks) survey(column string) {
	d.whole = true
	if info, err := os.Stat(disk.Resolve(d.dir, d.source.Path)); err != nil || !info.Mode().IsRegular() {
		return // a pipe cannot be read twice
	}
	shown := map[string]decimalMark{}
	_ = d.source.withFile(d.dir, func(file io.Reader, _ string) error { // the main reading reports any fault
		for record, err := range tabular.Read(file, d.options) {
			if err != nil {
				return err
			}
			for i, name := range record.Names {
				shown[name] |= markIn(numberText(record.Values[i]))
			}
			if shown[column] != 0 {
				d.whole = false
				break
			}
		}
		return nil
	})
	for name, mark := range shown {
		d.columns[name] = cmp.Or(d.columns[name], mark)
	}
}

// number returns cell i of a CSV row, written with a decimal point and no other
// mark if it is a number. It fails the row if the number can be read two ways.
func (r *row) number(i int) evidence.Value {
	text := numberText(r.Values[i])
	mark := markIn(text)
	if mark == 0 && r.DecimalPoint && strings.Contains(text, ".") {
		return r.Values[i]
	}
	if mark == 0 && twoWays.MatchString(text) {
		mark = r.marks.of(r.Names[i])
		// Semicolons separate cells mostly where the comma is the decimal mark.
		if !mark.settled() && mark&markComma == 0 && r.Separator != ';' && strings.Contains(text, ".") {
			mark = markPoint
		}
		if !mark.settled() && r.err == nil {
			r.err = errTwoWays(r.Names[i], text)
		}
	}
	switch mark {
	case markPoint:
		return evidence.Text(pointTexts.Replace(text))
	case markComma:
		return evidence.Text(commaTexts.Replace(text))
	}
	return r.Values[i]
}

func errTwoWays(column, text string) error {
	at := len(text) - len(".000")
	return fmt.Errorf("in the column %q, the mark in %s could stand before thousands or decimals, and the file does not show which: write %s or %s0",
		column, text, text[:at]+text[at+1:], text[:at]+"."+text[at+1:])
}

// cell returns cell i as expressions and metadata see it. It is as it was written,
// unless it has a point that stands before thousands, which all else would take for
// a decimal point.
func (r *row) cell(i int) evidence.Value {
	if !r.Untyped {
		return r.Values[i]
	}
	if text := numberText(r.Values[i]); len(text) > len(".000") && text[len(text)-len(".000")] == '.' && twoWays.MatchString(text) {
		return r.number(i)
	}
	return r.Values[i]
}

// amount returns the value of a field that takes a number, as [row.number] writes it.
func (r *row) amount(f field, value evidence.Value) evidence.Value {
	if c, whole := r.fields[f].(*cell); whole && r.Untyped {
		return r.number(c.index)
	}
	return value
}
