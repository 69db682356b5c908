package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/evidence"
)

func damagedParquet(cause error) error {
	return fmt.Errorf("it cannot be read as Parquet (%w): check that the file is whole, and not encrypted", cause)
}

// readParquet gives the records that the rows would give as JSON. It holds a page of each column at a time.
func readParquet(r io.Reader, _ Options, emit func(Record) bool) error {
	content, err := seekable(r)
	if err != nil {
		return err
	}
	var file *parquet.File
	var rows rowAssembler
	err = recovering(func() (err error) {
		if file, err = parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err == nil {
			rows = newRowAssembler(file)
		}
		return err
	})
	if err != nil {
		return damagedParquet(err)
	}
	if len(rows.leaves) > maxColumns {
		return errTooWide
	}
	for _, group := range file.Metadata().RowGroups {
		// A page is unpacked whole, so rows that are too long on average are refused unread.
		if group.NumRows > 0 && group.TotalByteSize/group.NumRows > MaxRecord {
			return fmt.Errorf("its rows are over the limit of %d MiB each: shorten them", MaxRecord>>20)
		}
	}
	for _, group := range file.RowGroups() {
		if more, err := rows.readGroup(group, emit); !more {
			return err
		}
	}
	return nil
}

// A parquetField is a column, or a part of one, at any depth.
type parquetField struct {
	*parquet.Column
	fields        []*parquetField
	isList, isMap bool
	// first and end delimit the leaves below it, whose values are what the file stores.
	first, end int
	// appendScalar is set for a leaf.
	appendScalar scalarAppender
}

// A rowAssembler puts the values of a file's leaves together into lists and objects.
// parquet-go does so only for rows of a known Go type.
type rowAssembler struct {
	root  *parquetField
	names []string
	// leaves holds the values of the present row that are yet to be used.
	leaves [][]parquet.Value
	row    int
	json   []byte
}

func newRowAssembler(file *parquet.File) (a rowAssembler) {
	elements := file.Metadata().Schema // in the order in which describe meets them
	var describe func(*parquet.Column) *parquetField
	describe = func(column *parquet.Column) *parquetField {
		f, element := &parquetField{Column: column, first: len(a.leaves)}, elements[0]
		elements = elements[1:]
		if column.Leaf() {
			f.appendScalar, a.leaves = scalarAppenderOf(column.Type(), element), append(a.leaves, nil)
		}
		for _, child := range column.Columns() {
			f.fields = append(f.fields, describe(child))
		}
		f.end = len(a.leaves)
		if len(f.fields) == 1 && f.fields[0].Repeated() {
			is := func(legacy deprecated.ConvertedType) bool {
				return element.ConvertedType.Valid && element.ConvertedType.V == legacy
			}
			_, isList := element.LogicalType.Value.(*format.ListType)
			_, isMap := element.LogicalType.Value.(*format.MapType)
			f.isList, f.isMap = isList || is(deprecated.List), (isMap || is(deprecated.Map)) && len(f.fields[0].fields) == 2
		}
		return f
	}
	a.root = describe(file.Root())
	for _, f := range a.root.fields {
		a.names = append(a.names, f.Name())
	}
	return a
}

// readGroup reports whether to go on to the next group.
func (a *rowAssembler) readGroup(group parquet.RowGroup, emit func(Record) bool) (more bool, _ error) {
	var reader parquet.Rows
	if err := recovering(func() error { reader = group.Rows(); return nil }); err != nil {
		return false, damagedParquet(err)
	}
	defer reader.Close()
	buffer := make([]parquet.Row, 1)
	for range group.NumRows() {
		a.row++
		record := Record{Position: Position{Row: a.row, Line: a.row}, Names: a.names}
		err := recovering(func() (err error) {
			n, err := reader.ReadRows(buffer)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if n == 0 {
				return io.ErrUnexpectedEOF
			}
			record.Values, err = a.values(buffer[0])
			return err
		})
		if _, inValue := errors.AsType[valueError](err); err != nil && !inValue {
			err = damagedParquet(err)
		}
		if err != nil {
			return false, &Error{record.Position, err}
		}
		if !emit(record) {
			return false, nil
		}
	}
	return true, nil
}

// A valueError is a fault in a row of a file that is itself sound.
type valueError struct{ error }

func (a *rowAssembler) values(row parquet.Row) ([]evidence.Value, error) {
	row.Range(func(leaf int, values []parquet.Value) bool {
		a.leaves[leaf] = values
		return true
	})
	values, size := make([]evidence.Value, len(a.names)), 0
	for i, f := range a.root.fields {
		a.json = a.json[:0]
		a.field(f)
		size += len(a.json)
		if size > MaxRecord {
			return nil, valueError{fmt.Errorf("the row is over the limit of %d MiB: shorten it", MaxRecord>>20)}
		}
		var err error
		if values[i], err = evidence.ParseValue(a.json); err != nil {
			return nil, valueError{fmt.Errorf("the column %q is %w", f.Name(), err)}
		}
	}
	return values, nil
}

// skipIfAbsent reports whether a field is null, or repeated no times, and if so passes over it.
func (a *rowAssembler) skipIfAbsent(f *parquetField) bool {
	if f.first == f.end {
		return true
	}
	if a.leaves[f.first][0].DefinitionLevel() >= f.MaxDefinitionLevel() {
		return false
	}
	for leaf := f.first; leaf < f.end; leaf++ {
		a.leaves[leaf] = a.leaves[leaf][1:]
	}
	return true
}

// field writes the next value of a field.
func (a *rowAssembler) field(f *parquetField) {
	switch {
	case f.Repeated():
		a.repeat(f, "[]", func() { a.present(f) })
	case a.skipIfAbsent(f):
		a.json = append(a.json, "null"...)
	default:
		a.present(f)
	}
}

// repeat writes each occurrence of a repeated field, between two brackets.
func (a *rowAssembler) repeat(f *parquetField, brackets string, write func()) {
	a.json = append(a.json, brackets[0])
	for more := !a.skipIfAbsent(f); more && len(a.json) <= MaxRecord; {
		write()
		rest := a.leaves[f.first]
		more = len(rest) > 0 && rest[0].RepetitionLevel() >= f.MaxRepetitionLevel()
		if more {
			a.json = append(a.json, ',')
		}
	}
	a.json = append(a.json, brackets[1])
}

// present writes one occurrence of a field that is not null.
func (a *rowAssembler) present(f *parquetField) {
	switch {
	case f.appendScalar != nil:
		a.json = f.appendScalar(a.json, a.leaves[f.first][0])
		a.leaves[f.first] = a.leaves[f.first][1:]
	case f.isList && wrapsElement(f.fields[0]):
		a.repeat(f.fields[0], "[]", func() { a.field(f.fields[0].fields[0]) })
	case f.isList:
		a.field(f.fields[0])
	case f.isMap:
		a.repeat(f.fields[0], "{}", func() { a.entry(f.fields[0]) })
	default:
		a.object(f)
	}
}

// wrapsElement is false of the lists of old writers, whose repeated field is the element itself.
func wrapsElement(repeated *parquetField) bool {
	return len(repeated.fields) == 1 && repeated.Name() != "array" && !strings.HasSuffix(repeated.Name(), "_tuple")
}

// entry writes a map's key, as text, and its value.
func (a *rowAssembler) entry(pair *parquetField) {
	start := len(a.json)
	if a.field(pair.fields[0]); a.json[start] != '"' {
		a.json = appendText(a.json[:start], slices.Clone(a.json[start:]))
	}
	a.json = append(a.json, ':')
	a.field(pair.fields[1])
}

// object leaves out null members, since Parquet gives each object the keys of all the others.
func (a *rowAssembler) object(f *parquetField) {
	a.json = append(a.json, '{')
	start := len(a.json)
	for _, member := range f.fields {
		if !member.Repeated() && a.skipIfAbsent(member) {
			continue
		}
		if len(a.json) > start {
			a.json = append(a.json, ',')
		}
		a.json = append(appendText(a.json, member.Name()), ':')
		a.field(member)
	}
	a.json = append(a.json, '}')
}

func appendText[T string | []byte](json []byte, text T) []byte {
	json, _ = jsontext.AppendQuote(json, text) // invalid UTF-8 is replaced
	return json
}
