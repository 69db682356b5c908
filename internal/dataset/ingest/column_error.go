package ingest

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
