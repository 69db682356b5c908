package results

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// Key finds the row among those of its run.
func (r Row) Key() store.RowKey { return store.RowKey{Item: r.ItemRow, Slot: r.Slot} }

// rowColumns are the columns of one row, as the user's file had them.
type rowColumns struct {
	key store.RowKey
	// name is the row's id, and may be empty.
	name  string
	cells map[string]evidence.Value
}

// columnsOf decodes stored rows. A recorded column stands before the item's of that name.
func columnsOf(rows iter.Seq2[store.RowColumns, error]) iter.Seq2[rowColumns, error] {
	return func(yield func(rowColumns, error) bool) {
		for stored, err := range rows {
			var item struct {
				Name      string                    `json:"name"`
				Group     evidence.Value            `json:"group"`
				Reference evidence.Value            `json:"reference"`
				Metadata  map[string]evidence.Value `json:"metadata"`
			}
			if err == nil {
				err = json.Unmarshal(stored.ItemJSON, &item)
			}
			cells := make(map[string]evidence.Value, len(item.Metadata)+2)
			if !item.Group.IsZero() {
				cells["group_id"] = item.Group
			}
			if !item.Reference.IsZero() {
				cells["reference"] = item.Reference
			}
			maps.Copy(cells, item.Metadata)
			if err == nil && len(stored.RecordJSON) > 0 {
				var record map[string]evidence.Value
				err = json.Unmarshal(stored.RecordJSON, &record)
				maps.Copy(cells, record)
			}
			if !yield(rowColumns{stored.RowKey, item.Name, cells}, err) || err != nil {
				return
			}
		}
	}
}

// cell finds a column in any letter case, or a key inside one, as in metadata.plan.
// The value is zero where it is missing or spells nothing.
func cell(cells map[string]evidence.Value, name string) (value evidence.Value, found bool) {
	value, found = cells[name]
	if !found {
		names := slices.Sorted(maps.Keys(cells))
		if i := tabular.Index(names, name); i >= 0 {
			value, found = cells[names[i]], true
		}
	}
	if outer, inner, dotted := strings.Cut(name, "."); dotted && !found {
		var object map[string]evidence.Value
		value, _ = cell(cells, outer)
		if json.Unmarshal(celltype.Structured(value).JSON(), &object) == nil {
			return cell(object, inner)
		}
		return evidence.Value{}, false
	}
	if celltype.IsMissing(value.String()) {
		return evidence.Value{}, found
	}
	return value, found
}

// NoColumnError says that no row of a run has a column.
type NoColumnError struct {
	Run    store.Run
	Column string
	// Known are the columns of one of its rows.
	Known []string
}

func (e *NoColumnError) Error() string {
	return fmt.Sprintf("no row of %q has a value in a column %q", e.Run.Manifest.Arm, e.Column)
}

// eachCell visits the rows that have a value in a column. If none has, it returns a [NoColumnError].
func (s *Store) eachCell(ctx context.Context, run store.Run, column string, visit func(rowColumns, evidence.Value) error) error {
	missing := &NoColumnError{Run: run, Column: column}
	found := false
	for row, err := range columnsOf(s.RunColumns(ctx, run.Row)) {
		if err != nil {
			return fmt.Errorf("reading the columns of run %s: %w", run.Name, err)
		}
		if len(row.cells) > len(missing.Known) {
			missing.Known = slices.Sorted(maps.Keys(row.cells))
		}
		if value, _ := cell(row.cells, column); !value.IsZero() {
			found = true
			if err := visit(row, value); err != nil {
				return err
			}
		}
	}
	if !found {
		return missing
	}
	return nil
}

// ColumnValues returns what each row of a run has in a column of the user's file: one
// text, or one for each member of a list. A row with nothing there is left out.
func (s *Store) ColumnValues(ctx context.Context, run store.Run, column string) (map[store.RowKey][]string, error) {
	values := map[store.RowKey][]string{}
	shared := map[evidence.Value][]string{}
	err := s.eachCell(ctx, run, column, func(row rowColumns, value evidence.Value) error {
		if shared[value] == nil {
			shared[value] = textsOf(value)
		}
		values[row.key] = shared[value]
		return nil
	})
	return values, err
}

func textsOf(value evidence.Value) (texts []string) {
	var members []evidence.Value
	if json.Unmarshal(celltype.Structured(value).JSON(), &members) != nil {
		members = []evidence.Value{value}
	}
	for _, member := range members {
		if text := strings.TrimSpace(member.String()); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
