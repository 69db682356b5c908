package ingest

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// ColumnError is a fault that naming the column of a field would put right.
type ColumnError struct {
	Field string
	// Column is the likely one, or a placeholder.
	Column string
	Err    error
}

// Error says what is wrong, and how a project's file names the column.
func (e *ColumnError) Error() string { return e.Err.Error() }

// Unwrap returns the fault.
func (e *ColumnError) Unwrap() error { return e.Err }

// unnamedColumn asks which column holds a field. The example also names a likely
// reference, which would otherwise be the next fault.
func (m *mapper) unnamedColumn(f field, columns []string) error {
	name := fieldNames[f]
	example := name + ": COLUMN"
	lacksReference := m.Fields.Reference.IsZero() && tabular.Index(columns, fieldNames[fieldReference]) < 0
	if i := slices.IndexFunc(columns, holdsReference); i >= 0 && lacksReference && f != fieldReference {
		example += ", reference: " + columns[i]
	}
	return &ColumnError{Field: name, Column: "COLUMN",
		Err: fmt.Errorf("the row has no %s: say which holds the %s, as in fields: {%s}", missingColumn(name, columns), name, example)}
}
