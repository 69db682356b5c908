package loose

import (
	"fmt"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// Field is a column of a row, or one place inside a column.
type Field struct {
	// Column is the one that the field reads.
	Column string
	path   *jsonpath.Path
}

// ParseField reads a column's name, or a JSONPath that starts with one.
func ParseField(source string) (Field, error) {
	if !strings.HasPrefix(source, "$.") && !strings.HasPrefix(source, "$[") {
		return Field{Column: source}, nil
	}
	path, err := jsonpath.Parse(source)
	if err != nil {
		return Field{}, fmt.Errorf("%q is not a JSONPath such as $.items[0].name: %w", source, err)
	}
	if first := path.Query().Segments()[0]; !first.IsDescendant() && len(first.Selectors()) == 1 {
		if name, ok := first.Selectors()[0].(spec.Name); ok {
			return Field{string(name), path}, nil
		}
	}
	return Field{}, fmt.Errorf("%q must start with a column, as in $.grades.correct", source)
}

// In returns the field's value in a row, or the zero Value if it has none.
func (f Field) In(row map[string]evidence.Value) (evidence.Value, error) {
	value := Column(row, f.Column)
	if f.path == nil {
		return value, nil
	}
	switch nodes := f.path.Select(map[string]any{f.Column: celltype.Unpacked(value).Any()}); len(nodes) {
	case 0:
		return evidence.Value{}, nil
	case 1:
		return evidence.ValueOf(nodes[0])
	default:
		return evidence.Value{}, fmt.Errorf("the path selects %d values, not one", len(nodes))
	}
}

// Column finds a row's column by its exact name, or else in any letter case.
func Column(row map[string]evidence.Value, name string) evidence.Value {
	if value, ok := row[name]; ok {
		return value
	}
	found := ""
	for other := range row {
		if strings.EqualFold(strings.TrimSpace(other), name) && (found == "" || other < found) {
			found = other
		}
	}
	if found == "" {
		return evidence.Value{}
	}
	return row[found]
}
