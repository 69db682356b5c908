package tabular

import (
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// Column describes a column to write.
type Column struct {
	Name string
	// Width, if set, is the characters at which a workbook wraps the column's text.
	Width int
	// Choices, if set, are offered by a drop-down in a workbook.
	Choices []string

	// holds has a bit for each type of value that has been admitted.
	holds valueType
}

type valueType uint8

const (
	typeText valueType = 1 << iota
	// typeBlank is empty text, which is what a sheet has for a missing value of any type.
	typeBlank
	typeTruth
	typeInteger
	// typeLongInteger fits 64 bits, but would lose digits as a float.
	typeLongInteger
	typeFloat
	typeTextList
	typeOther
)

var blank = evidence.Text("")

func typeOf(v evidence.Value) valueType {
	if v == blank {
		return typeBlank
	}
	if v.IsText() {
		return typeText
	}
	text := v.String()
	switch text[0] {
	case 't', 'f':
		return typeTruth
	case '{':
		return typeOther
	case '[':
		var members []evidence.Value
		_ = json.Unmarshal(v.JSON(), &members) // a Value is valid JSON
		for _, member := range members {
			if !member.IsText() {
				return typeOther
			}
		}
		return typeTextList
	}
	const exactBelow = 1e15
	_, err := strconv.ParseInt(text, 10, 64)
	number, _ := strconv.ParseFloat(text, 64)
	switch short := -exactBelow < number && number < exactBelow; {
	case err == nil && short:
		return typeInteger
	case err == nil:
		return typeLongInteger
	case short:
		return typeFloat
	}
	return typeOther
}

// Admit widens the column's type to hold a value. Parquet needs this done for every value before [Write].
func (c *Column) Admit(v evidence.Value) {
	if !v.IsZero() && c.holds&typeOther == 0 {
		c.holds |= typeOf(v)
	}
}

// IsEmpty reports whether the column has admitted no value.
func (c *Column) IsEmpty() bool { return c.holds == 0 }

// Rows yields rows with a value, which may be the zero one, for each column. An error ends it.
type Rows = iter.Seq2[[]evidence.Value, error]

// Write writes a table as csv, [XLSX] or [Parquet]. Text stays text in each.
func Write(w io.Writer, format string, columns []Column, rows Rows) error {
	switch format {
	case "csv":
		return writeCSV(w, columns, rows)
	case XLSX:
		return writeXLSX(w, columns, rows)
	case Parquet:
		return writeParquet(w, columns, rows)
	}
	return fmt.Errorf("cannot write a table as %q: choose csv, xlsx or parquet", format)
}

func writeCSV(w io.Writer, columns []Column, rows Rows) error {
	out, cells := NewWriter(w), make([]string, len(columns))
	for i, column := range columns {
		cells[i] = column.Name
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, value := range row {
			cells[i] = value.String()
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return out.Flush()
}
