package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// A row is a record on its way to being a [Row].
type row struct {
	tabular.Record
	fields *[fieldCount]getter
	marks  *decimalMarks
	// decoded holds the cells that a path or an expression has needed.
	decoded []any
	// taken marks the cells that a field holds, and that are thus not metadata.
	taken []bool
	// err is the first fault found. Mapping goes on past it, to no effect.
	err error
}

func (r *row) reset(record tabular.Record) {
	n := len(record.Values)
	r.Record, r.err = record, nil
	r.decoded, r.taken = slices.Grow(r.decoded[:0], n)[:n], slices.Grow(r.taken[:0], n)[:n]
	clear(r.decoded)
	clear(r.taken)
}

func (r *row) decode(i int) any {
	if r.decoded[i] == nil {
		value := r.cell(i)
		if r.Untyped {
			value = celltype.Structured(value)
		}
		r.decoded[i] = value.Any()
	}
	return r.decoded[i]
}

func (r *row) fail(f field, err error) {
	if r.err == nil && err != nil {
		r.err = &FieldError{fieldNames[f], err}
	}
}

// peek returns a field's value, and leaves its column to be metadata.
func (r *row) peek(f field) evidence.Value {
	if r.fields[f] == nil {
		return evidence.Value{}
	}
	value, err := r.fields[f].get(r)
	r.fail(f, err)
	return value
}

// take keeps the columns that a field is read from out of the metadata.
func (r *row) take(f field) {
	if c, whole := r.fields[f].(*cell); whole && c.index < 0 {
		return // as most fields are, in most files
	}
	for _, c := range wholeCells(r.fields[f]) {
		if c.index >= 0 {
			r.taken[c.index] = true
		}
	}
}

func (r *row) value(f field) evidence.Value {
	r.take(f)
	return r.peek(f)
}

// read parses a field's value. It returns the zero T for an empty one.
func read[T any](r *row, f field, parse func(evidence.Value) (T, error)) (parsed T) {
	value := r.value(f)
	if celltype.IsEmpty(value) {
		return parsed
	}
	if f.takesNumber() {
		value = r.amount(f, value)
	}
	parsed, err := parse(value)
	r.fail(f, err)
	return parsed
}

func (r *row) metadata() map[string]evidence.Value {
	var metadata map[string]evidence.Value
	for i, value := range r.Values {
		if r.taken[i] {
			continue
		}
		if r.Untyped {
			value = celltype.Typed(r.cell(i), r.Separator != ',')
		}
		if metadata == nil {
			metadata = make(map[string]evidence.Value)
		}
		metadata[r.Names[i]] = value
	}
	if r.fields[fieldStarted] != nil {
		if metadata == nil {
			metadata = make(map[string]evidence.Value)
		}
		metadata[fieldNames[fieldStarted]] = evidence.Text(r.peek(fieldStarted).String())
	}
	return metadata
}

// A layout is what follows from a row's column names, which most rows share.
type layout struct {
	names []string
	// hashed lists the columns in the order of their names.
	hashed      []hashedColumn
	suspects    []suspect
	checkPlaces []checkPlace
	buffer      []byte
}

type hashedColumn struct {
	index int
	name  string
}

// A suspect is a column whose name may be a slip for a field's.
type suspect struct {
	index int
	field field
}

func newLayout(record tabular.Record, reserved []string) layout {
	l := layout{names: record.Names, checkPlaces: checkPlaces(record.Names, reserved)}
	for i, name := range record.Names {
		for _, f := range guarded {
			otherToolsName := f == fieldExpect && holdsForeignChecks(name) || f == fieldReference && holdsReference(name)
			if (f.resembles(name) || otherToolsName) && !slices.Contains(reserved, tabular.Fold(name)) {
				l.suspects = append(l.suspects, suspect{i, f})
			}
		}
		if record.Untyped {
			name = tabular.Fold(name)
		}
		l.hashed = append(l.hashed, hashedColumn{i, strconv.Itoa(len(name)) + ":" + name})
	}
	slices.SortFunc(l.hashed, func(a, b hashedColumn) int { return cmp.Compare(a.name, b.name) })
	return l
}

// key identifies a row by its cells, whatever their order. Canonical JSON
// holds no zero byte, so one ends each value.
func (l *layout) key(values []evidence.Value) evidence.ID {
	l.buffer = append(l.buffer[:0], "assay/row\x00"...)
	for _, column := range l.hashed {
		l.buffer = append(append(append(l.buffer, column.name...), values[column.index].JSON()...), 0)
	}
	return evidence.HashBytes(l.buffer)
}

// checkTypos fails a row that lacks a field but has a column named nearly so.
func (l *layout) checkTypos(r *row) {
	for _, s := range l.suspects {
		value, name, field := r.Values[s.index], r.Names[s.index], fieldNames[s.field]
		if holdsForeignChecks(name) && !celltype.IsEmpty(value) {
			r.fail(s.field, strayChecksError(name))
		}
		if celltype.IsEmpty(value) || !celltype.IsEmpty(r.peek(s.field)) {
			continue
		}
		if s.field == fieldReference && holdsReference(name) {
			likeChecks := mayHold(fieldExpect, name, value) && fieldExpect.resembles(name)
			if likeChecks || !r.losesReference(s.index) {
				continue
			}
		}
		if slices.Contains(guardedStructures, s.field) && !mayHold(s.field, name, value) {
			continue
		}
		r.fail(s.field, &ColumnError{Field: field, Column: name, Err: fmt.Errorf("the row has none, but has a column %q: rename that, or set fields: {%s: %s}; if it is something else, set metadata: [%s]",
			name, field, name, name)})
	}
	l.checkStrayChecks(r)
}

// mayHold reports whether a column's value has the shape that the field takes.
func mayHold(f field, column string, value evidence.Value) bool {
	text := strings.TrimSpace(value.String())
	if f == fieldExpect && strings.HasPrefix(tabular.Fold(column), "expected") {
		// An expected answer may be any list or object, but checks are a list of objects.
		return strings.HasPrefix(strings.TrimLeft(text, " \r\n["), "{") && strings.HasPrefix(text, "[")
	}
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// referenceNames are what spreadsheets and other tools call the reference.
var referenceNames = strings.Fields("expected expected_answer expected_output expected_response ground_truth gold_answer correct_answer reference_answer ideal")

func holdsReference(column string) bool { return slices.Contains(referenceNames, tabular.Fold(column)) }

// losesReference reports whether a column with one of [referenceNames] would be
// kept from the judges. It would not if the file has a reference, or if the
// column is read as another field or holds labels.
func (r *row) losesReference(column int) bool {
	reference, whole := r.fields[fieldReference].(*cell)
	text := r.Values[column].String()
	_, notLabel := evidence.ParseOutcome(text)
	return whole && reference.index < 0 && !r.taken[column] && notLabel != nil && !celltype.IsMissing(text)
}
