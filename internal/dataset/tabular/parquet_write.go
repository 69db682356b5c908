package tabular

import (
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/parquet-go/parquet-go"

	"github.com/assay-eval/assay/evidence"
)

// groupSize is the bytes of values after which a row group, which is held in memory, is written out.
const groupSize = 16 << 20

// A parquetColumn is how one column is stored.
type parquetColumn struct {
	node parquet.Node
	// leaf gives what stores a value, or a member if the column is a list.
	leaf   func(evidence.Value) parquet.Value
	isList bool
	// keepsBlank is false if the type has no place for empty text, which is then null.
	keepsBlank bool
}

// parquetColumnOf chooses JSON for a column of objects, or of values of several types.
func parquetColumnOf(holds valueType) parquetColumn {
	only := func(types valueType) bool { return holds&^(types|typeBlank) == 0 }
	text := func(v evidence.Value) parquet.Value { return parquet.ByteArrayValue([]byte(v.String())) }
	switch {
	case only(typeText):
		return parquetColumn{node: parquet.String(), leaf: text, keepsBlank: true}
	case only(typeTextList):
		return parquetColumn{node: parquet.List(parquet.String()), leaf: text, isList: true}
	case only(typeTruth):
		return parquetColumn{node: parquet.Leaf(parquet.BooleanType), leaf: func(v evidence.Value) parquet.Value {
			return parquet.BooleanValue(v.String() == "true")
		}}
	case only(typeInteger | typeLongInteger):
		return parquetColumn{node: parquet.Int(64), leaf: func(v evidence.Value) parquet.Value {
			n, _ := strconv.ParseInt(v.String(), 10, 64) // typeOf has parsed it
			return parquet.Int64Value(n)
		}}
	case only(typeInteger | typeFloat):
		return parquetColumn{node: parquet.Leaf(parquet.DoubleType), leaf: func(v evidence.Value) parquet.Value {
			f, _ := strconv.ParseFloat(v.String(), 64) // typeOf has parsed it
			return parquet.DoubleValue(f)
		}}
	}
	return parquetColumn{node: parquet.JSON(), keepsBlank: true, leaf: func(v evidence.Value) parquet.Value {
		return parquet.ByteArrayValue(v.JSON())
	}}
}

// appendTo adds a cell to a row. A definition level of 0 is null, 1 a value or an
// empty list, and 2 a list's member.
func (c parquetColumn) appendTo(row parquet.Row, index int, v evidence.Value) parquet.Row {
	if v.IsZero() || v == blank && !c.keepsBlank {
		return append(row, parquet.NullValue().Level(0, 0, index))
	}
	if !c.isList {
		return append(row, c.leaf(v).Level(0, 1, index))
	}
	var members []evidence.Value
	_ = json.Unmarshal(v.JSON(), &members) // typeOf has parsed it
	if len(members) == 0 {
		return append(row, parquet.NullValue().Level(0, 1, index))
	}
	for i, member := range members {
		row = append(row, c.leaf(member).Level(min(i, 1), 2, index))
	}
	return row
}

// orderedGroup keeps its fields in the order given, where a [parquet.Group] sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

// Fields implements [parquet.Node].
func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func writeParquet(w io.Writer, columns []Column, rows Rows) error {
	root, stored := orderedGroup{Group: parquet.Group{}}, make([]parquetColumn, len(columns))
	for i, column := range columns {
		stored[i] = parquetColumnOf(column.holds)
		root.Group[column.Name] = parquet.Optional(stored[i].node)
		root.fields = append(root.fields, parquet.Group{column.Name: root.Group[column.Name]}.Fields()...)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("rows", root), parquet.Compression(&parquet.Snappy))
	var row parquet.Row
	pending := 0
	for values, err := range rows {
		if err != nil {
			return err
		}
		row = row[:0]
		for i, value := range values {
			row, pending = stored[i].appendTo(row, i, value), pending+len(value.JSON())
		}
		if _, err := out.WriteRows([]parquet.Row{row}); err != nil {
			return err
		}
		if pending >= groupSize {
			if err := out.Flush(); err != nil {
				return err
			}
			pending = 0
		}
	}
	return out.Close()
}
