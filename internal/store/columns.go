package store

import (
	"database/sql"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// ScanOne reads a row of one column, for [Collect].
func ScanOne[T any](row Scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// ScanID reads a hash column into id.
func ScanID(id *evidence.ID) sql.Scanner {
	return ScanBytes(func(column []byte) error {
		if len(column) != len(id) {
			return fmt.Errorf("a stored hash has %d bytes", len(column))
		}
		*id = evidence.ID(column)
		return nil
	})
}

// ScanJSON decodes a column written with [evidence.Canonical]. NULL leaves
// into as it is.
func ScanJSON(into any) sql.Scanner {
	return ScanBytes(func(column []byte) error { return json.Unmarshal(column, into) })
}

// scanSizedJSON is [ScanJSON], and adds the column's bytes to size.
func scanSizedJSON(into any, size *int) sql.Scanner {
	return ScanBytes(func(column []byte) error {
		*size += len(column)
		return json.Unmarshal(column, into)
	})
}

// ScanBytes reads a column with a function, which must not keep the bytes. NULL is passed over.
type ScanBytes func([]byte) error

// Scan implements [database/sql.Scanner].
func (read ScanBytes) Scan(column any) error {
	switch column := column.(type) {
	case nil:
		return nil
	case []byte:
		return read(column)
	case string:
		return read([]byte(column))
	default:
		return fmt.Errorf("a stored column is %T, not bytes", column)
	}
}
