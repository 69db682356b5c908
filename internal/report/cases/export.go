package cases

import (
	"bufio"
	"context"
	"encoding/gob"
	"io"
	"iter"
	"math"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Content says what the rows of an export are.
type Content string

// The contents of an export.
const (
	// Results has a row for each trace, and can be read back as a recorded arm.
	Results Content = "results"
	// Verdicts has a row for each trace and criterion with a verdict.
	Verdicts Content = "verdicts"
	// Labels has a row for each trace and criterion with a label.
	Labels Content = "labels"
)

// ExportOptions says what to export, and how.
type ExportOptions struct {
	results.Filter
	Period  results.Period
	Content Content
	// Format is jsonl, which is the default, or one of [tabular.Write].
	Format string
}

// field is one cell of an exported row. Absent values are left out.
type field struct {
	name  string
	value evidence.Value
}

// Export streams some runs' rows to w and returns their number. Rows that have
// not run, or were forgotten, are left out.
func Export(ctx context.Context, st *results.Store, runs []store.Run, options ExportOptions, w io.Writer) (int, error) {
	rows := func(yield func([]field, error) bool) {
		for _, run := range runs {
			if !exportRun(ctx, st, run, options, yield) {
				return
			}
		}
	}
	if options.Format == "" || options.Format == "jsonl" {
		return writeJSONLines(w, rows)
	}
	return writeTable(w, options.Format, rows)
}

func exportRun(ctx context.Context, st *results.Store, run store.Run, options ExportOptions, yield func([]field, error) bool) bool {
	t, cases, err := ReadDuring(ctx, st, run, options.Filter, options.Period, "export")
	if err != nil {
		return yield(nil, err)
	}
	var included inclusions
	if options.Content == Labels {
		included = inclusionsOf(t.Whole())
	}
	for c, err := range ingest.Ahead(cases) {
		if err != nil {
			return yield(nil, err)
		}
		if c.Trace == nil {
			continue
		}
		if options.Content == Results {
			if err := c.fillFiles(ctx, st.Store); err != nil {
				return yield(nil, err)
			}
		}
		for _, row := range exported(t, &c, options.Content, included) {
			if !yield(row, nil) {
				return false
			}
		}
	}
	return true
}

func writeJSONLines(w io.Writer, rows iter.Seq2[[]field, error]) (n int, err error) {
	out := bufio.NewWriter(w)
	for row, err := range rows {
		if err != nil {
			return n, err
		}
		line := append(out.AvailableBuffer(), '{')
		for _, f := range row {
			if f.value.IsZero() {
				continue
			}
			if len(line) > 1 {
				line = append(line, ',')
			}
			line, _ = jsontext.AppendQuote(line, f.name) // invalid UTF-8 is replaced
			line = append(append(line, ':'), f.value.JSON()...)
		}
		if _, err := out.Write(append(line, "}\n"...)); err != nil {
			return n, err
		}
		n++
	}
	return n, out.Flush()
}

// writeTable holds the rows in a temporary file until it knows every column.
func writeTable(w io.Writer, format string, rows iter.Seq2[[]field, error]) (n int, err error) {
	spool, err := os.CreateTemp("", "assay-export-")
	if err != nil {
		return 0, err
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()

	var header columnOrder
	buffer := bufio.NewWriter(spool)
	encoder := gob.NewEncoder(buffer)
	for row, err := range rows {
		if err == nil {
			err = encoder.Encode(header.cells(row))
		}
		if err != nil {
			return 0, err
		}
		n++
	}
	if err := buffer.Flush(); err != nil || n == 0 {
		return 0, err
	}
	columns, places := header.filled()
	decoder := gob.NewDecoder(io.NewSectionReader(spool, 0, math.MaxInt64))
	return n, tabular.Write(w, format, columns, func(yield func([]evidence.Value, error) bool) {
		for range n {
			if !yield(readSpooled(decoder, places)) {
				return
			}
		}
	})
}

// readSpooled returns the values at some places of the next row.
func readSpooled(decoder *gob.Decoder, places []int) (values []evidence.Value, err error) {
	var cells [][]byte
	err = decoder.Decode(&cells)
	values = make([]evidence.Value, len(places))
	for i, place := range places {
		if err == nil && place < len(cells) && len(cells[place]) > 0 {
			values[i], err = evidence.ParseValue(cells[place])
		}
	}
	return values, err
}

// columnOrder lists columns as they are first named, and knows what each holds.
type columnOrder struct {
	columns []tabular.Column
	places  map[string]int
}

// cells returns a row's JSON under the columns known so far.
func (o *columnOrder) cells(row []field) [][]byte {
	if o.places == nil {
		o.places = map[string]int{}
	}
	cells := make([][]byte, len(o.columns))
	for _, f := range row {
		place, known := o.places[f.name]
		if !known {
			place, o.places[f.name] = len(o.columns), len(o.columns)
			o.columns, cells = append(o.columns, tabular.Column{Name: f.name}), append(cells, nil)
		}
		if !f.value.IsZero() {
			cells[place] = f.value.JSON()
			o.columns[place].Admit(f.value)
		}
	}
	return cells
}

// filled returns the columns that some row has a value in, and their places.
func (o *columnOrder) filled() (columns []tabular.Column, places []int) {
	for place, column := range o.columns {
		if !column.IsEmpty() {
			columns, places = append(columns, column), append(places, place)
		}
	}
	return columns, places
}
