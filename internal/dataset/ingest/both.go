package ingest

import (
	"io"
	"iter"
	"path/filepath"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// SameFile reports whether two sources are one file, or one sheet of it, in one format. They may still
// keep different rows of it, and map them differently.
func (s Source) SameFile(other Source) bool {
	format, _ := s.format() // a source with no format fails when it is read
	otherFormat, _ := other.format()
	return filepath.Clean(s.Path) == filepath.Clean(other.Path) && format == otherFormat && s.SameSheet(other)
}

// SameSheet reports whether two sources name the same sheet, or none.
func (s Source) SameSheet(other Source) bool {
	return tabular.Fold(s.Sheet) == tabular.Fold(other.Sheet)
}

// Pair is one record of a file that is both a dataset and a recorded arm. A side
// is nil if its where leaves the record out.
type Pair struct{ Item, Recorded *Row }

// ArmError is a fault of a recorded arm, as against one of its dataset.
type ArmError struct{ Err error }

func (e ArmError) Error() string { return e.Err.Error() }

// Unwrap returns the fault.
func (e ArmError) Unwrap() error { return e.Err }

// Both is [Items] and [Recorded] in one reading, for sources that are the
// [Source.SameFile]. Unless allItems is set, it yields only the arm's rows.
func Both(dir string, dataset DatasetSpec, arm RecordedSpec, allItems bool) iter.Seq2[Pair, error] {
	return stream(func(emit func(Pair) error) error {
		armFailed := false
		ofArm := func(err error) error {
			armFailed = err != nil
			return err
		}
		err := dataset.withFile(dir, func(file io.Reader, format string) error {
			items, err := newMapper(itemsOf(dir, dataset), format)
			if err != nil {
				return err
			}
			recorded, err := newMapper(recordedOf(dir, arm), format)
			if err != nil {
				return ofArm(err)
			}
			items.OnSkipped = arm.OnSkipped
			err = items.eachRecord(file, true, func(record tabular.Record, detail traces.Detail) error {
				isItem, err := items.scan(record)
				if err != nil {
					return err
				}
				isRecorded, armErr := recorded.scan(record)
				var pair Pair
				if pair.Item, err = items.mappedIf(isItem && (allItems || isRecorded), detail); err != nil {
					return err
				}
				if armErr == nil {
					pair.Recorded, armErr = recorded.mappedIf(isRecorded, detail)
				}
				if armErr == nil && pair != (Pair{}) {
					return emit(pair)
				}
				return ofArm(armErr)
			})
			if err == nil {
				err = items.checkWholeFile()
			}
			if err != nil {
				return err
			}
			return ofArm(recorded.checkWholeFile())
		})
		if armFailed {
			return ArmError{err}
		}
		return err
	})
}

func (m *mapper) mappedIf(wanted bool, detail traces.Detail) (*Row, error) {
	if !wanted {
		return nil, nil
	}
	mapped, err := m.mapped(detail)
	return &mapped, err
}
