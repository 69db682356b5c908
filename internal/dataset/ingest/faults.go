package ingest

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// FieldError is a fault in the value of one of a row's [Fields].
type FieldError struct {
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the fault without its field.
func (e *FieldError) Unwrap() error { return e.Err }

// ItemsPastFaults is [Items], but yields the fault of a bad row in its place and goes on.
func ItemsPastFaults(dir string, spec DatasetSpec) iter.Seq2[Row, error] {
	return itemsOf(dir, spec).rowsPastFaults()
}

// RecordedPastFaults is the same for [Recorded].
func RecordedPastFaults(dir string, spec RecordedSpec) iter.Seq2[Row, error] {
	return recordedOf(dir, spec).rowsPastFaults()
}

func (req request) rowsPastFaults() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		wanted := true
		offer := func(row Row, err error) bool {
			wanted = wanted && yield(row, req.inFile(err))
			return wanted
		}
		err := req.withFile(req.dir, func(file io.Reader, format string) error {
			m, err := newMapper(req, format)
			if err != nil {
				return err
			}
			m.onBadRow = func(err error) bool { return offer(Row{}, err) }
			return m.eachRecord(file, m.executions, func(record tabular.Record, detail traces.Detail) error {
				kept, err := m.scan(record)
				if _, ofRow := errors.AsType[*tabular.Error](err); !ofRow && (err != nil || !kept) {
					return err
				}
				var row Row
				if err == nil {
					row, err = m.mapped(detail)
				}
				if !offer(row, err) {
					return errStopped
				}
				return nil
			})
		})
		if err != nil && wanted {
			yield(Row{}, err)
		}
	}
}

// LooksLikeField reports whether a column of this name is read as a field, or refused as
// a likely slip for one, unless it is mapped or listed under Metadata.
func LooksLikeField(column string) bool {
	folded := tabular.Fold(column)
	return IsField(column) || holdsReference(column) || holdsForeignChecks(column) || NamesCheck(column) || slices.Contains(checkHolders, folded) ||
		slices.ContainsFunc(guarded, func(f field) bool { return f.resembles(column) })
}

// IsField reports whether a column of this name is read as a field without being mapped.
func IsField(column string) bool {
	return slices.Contains(fieldNames[:fieldToolCalls], tabular.Fold(column))
}
