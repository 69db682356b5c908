package ingest

import (
	"fmt"
	"io"
	"iter"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// Records streams the rows of any format as plain columns, for a file that holds
// no cases. Each of derived adds a column or replaces one. Empty values are left
// out. Errors come as from [Items].
func Records(dir string, source Source, derived map[string]Column) iter.Seq2[map[string]evidence.Value, error] {
	return stream(func(emit func(map[string]evidence.Value) error) error {
		return source.withFile(dir, func(file io.Reader, format string) error {
			m, err := newMapper(request{RecordedSpec: RecordedSpec{Source: source}, dir: dir}, format)
			if err != nil {
				return err
			}
			getters := map[string]getter{}
			for name, column := range derived {
				if getters[name], err = m.getter(column, name); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
			return m.eachKept(file, func(traces.Detail) error {
				columns, err := columnsOf(&m.row, getters)
				if err != nil {
					return err
				}
				return emit(columns)
			})
		})
	})
}

// columnsOf returns a row's values under their folded names, and then the getters'.
func columnsOf(r *row, getters map[string]getter) (map[string]evidence.Value, error) {
	columns := make(map[string]evidence.Value, len(r.Names))
	put := func(name string, value evidence.Value) {
		if r.Untyped {
			value = celltype.Structured(value)
		}
		columns[name] = value
		if value.IsZero() || celltype.IsEmpty(value) {
			delete(columns, name)
		}
	}
	for i, name := range r.Names {
		put(tabular.Fold(name), r.cell(i))
	}
	for name, g := range getters {
		value, err := g.get(r)
		if err != nil {
			return nil, &tabular.Error{Position: r.Position, Err: fmt.Errorf("%s: %w", name, err)}
		}
		put(name, value)
	}
	if r.err != nil {
		return nil, &tabular.Error{Position: r.Position, Err: r.err}
	}
	return columns, nil
}
