package cases

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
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
	Content Content
	// CSV chooses CSV over JSON lines.
	CSV bool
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
	if !options.CSV {
		return writeJSONLines(w, rows)
	}
	return writeCSV(w, rows)
}

func exportRun(ctx context.Context, st *results.Store, run store.Run, options ExportOptions, yield func([]field, error) bool) bool {
	t, cases, err := ReadRun(ctx, st, run, options.Filter, "export")
	if err != nil {
		return yield(nil, err)
	}
	var included inclusions
	if options.Content == Labels {
		included = inclusionsOf(t.Whole())
	}
	for c, err := range cases {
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

// writeCSV holds the rows in a temporary file until it knows every column.
func writeCSV(w io.Writer, rows iter.Seq2[[]field, error]) (n int, err error) {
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
	decoder, out := gob.NewDecoder(io.NewSectionReader(spool, 0, math.MaxInt64)), tabular.NewWriter(w)
	err = out.Write(header.arrange(header.names))
	for i := 0; i < n && err == nil; i++ {
		var cells []string
		if err = decoder.Decode(&cells); err == nil {
			err = out.Write(header.arrange(cells))
		}
	}
	return n, errors.Join(err, out.Flush())
}

// columnOrder lists columns as they are first named, and knows which have a value.
type columnOrder struct {
	names  []string
	places map[string]int
	filled []bool
}

// cells returns a row's text under the columns known so far.
func (o *columnOrder) cells(row []field) []string {
	if o.places == nil {
		o.places = map[string]int{}
	}
	cells := make([]string, len(o.names))
	for _, f := range row {
		place, known := o.places[f.name]
		if !known {
			place, o.places[f.name] = len(o.names), len(o.names)
			o.names, o.filled, cells = append(o.names, f.name), append(o.filled, false), append(cells, "")
		}
		cells[place], o.filled[place] = f.value.String(), o.filled[place] || !f.value.IsZero()
	}
	return cells
}

// arrange pads cells to all the columns, and drops those that no row filled.
func (o *columnOrder) arrange(cells []string) []string {
	cells = slices.Concat(cells, make([]string, len(o.names)-len(cells)))
	kept := cells[:0]
	for i, cell := range cells {
		if o.filled[i] {
			kept = append(kept, cell)
		}
	}
	return kept
}
