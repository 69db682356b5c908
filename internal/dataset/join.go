package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// owner is an item that a recorded row belongs to.
type owner struct {
	store.ItemRef
	item   evidence.Item
	caseID evidence.ID
}

// joiner finds the items of a dataset that a recorded row belongs to: its own
// when the dataset is the same file, else those with its id, else those with
// its case.
type joiner struct {
	store *store.Store
	// own is nil unless the dataset is the same file.
	own *origins
	// byCase holds all the dataset's items otherwise, and byName those with an id.
	byName, byCase itemIndex
	// shadowed are the items' columns that the recorded file has too.
	shadowed []string
}

// An itemIndex finds items by a key, once it is sorted. It takes a fraction of
// the memory of a map.
type itemIndex []keyedItem

type keyedItem struct {
	key int64
	store.ItemRef
}

func (index itemIndex) sort() {
	slices.SortFunc(index, func(a, b keyedItem) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.Item, b.Item)) })
}

func (index itemIndex) find(key int64) itemIndex {
	start, _ := slices.BinarySearchFunc(index, key, func(item keyedItem, key int64) int { return cmp.Compare(item.key, key) })
	end := start
	for end < len(index) && index[end].key == key {
		end++
	}
	return index[start:end]
}

func sameFile(a, b ingest.Source) bool { return filepath.Clean(a.Path) == filepath.Clean(b.Path) }

// ownJoiner joins the rows of a dataset's own file.
func (l *Loader) ownJoiner(ctx context.Context, spec ingest.DatasetSpec, d Dataset) (*joiner, error) {
	key := l.importKey(d.file, spec.Kind)
	if l.origins[key] == nil {
		if _, err := l.read(ctx, spec, d.file); err != nil {
			return nil, err
		}
	}
	return &joiner{store: l.store, own: l.origins[key]}, nil
}

// keyJoiner joins rows that are not the dataset's own.
func (l *Loader) keyJoiner(ctx context.Context, d Dataset, recorded ingest.RecordedSpec) (_ *joiner, err error) {
	j := &joiner{store: l.store}
	if j.shadowed, err = sharedColumns(l.dir, d, recorded); err != nil {
		return nil, err
	}
	for row, err := range l.store.Query(ctx, `
		SELECT i.id, i.case_id, i.case_key, i.name_key FROM dataset_items d JOIN items i ON i.id = d.item
		WHERE d.dataset = $1`, d.Row) {
		var ref store.ItemRef
		var caseKey, nameKey int64
		if err == nil {
			err = row.Scan(&ref.Item, &ref.Case, &caseKey, &nameKey)
		}
		if err != nil {
			return nil, err
		}
		j.byCase = append(j.byCase, keyedItem{caseKey, ref})
		if nameKey != 0 {
			j.byName = append(j.byName, keyedItem{nameKey, ref})
		}
	}
	j.byCase.sort()
	j.byName.sort()
	return j, nil
}

func sharedColumns(dir string, d Dataset, recorded ingest.RecordedSpec) ([]string, error) {
	if len(d.Columns) == 0 {
		return nil, nil
	}
	var survey Survey
	for row, err := range ingest.Recorded(dir, recorded) {
		if err == nil {
			err = survey.Add(row, evidence.ID{})
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(survey.Summary().Columns, func(column string) bool { return !slices.Contains(d.Columns, column) }), nil
}

// record returns the row's columns that its items do not already hold. Where the
// row leaves a shadowed column empty, the record says so: the item's cell may be
// a verdict on another output.
func (j *joiner) record(row ingest.Row, owners []owner) map[string]evidence.Value {
	record := make(map[string]evidence.Value, len(row.Item.Metadata))
	for _, column := range j.shadowed {
		record[column] = evidence.Value{}
	}
	maps.Copy(record, row.Item.Metadata)
	maps.DeleteFunc(record, func(column string, value evidence.Value) bool {
		return !slices.ContainsFunc(owners, func(o owner) bool { return o.item.Metadata[column] != value })
	})
	return record
}

func (j *joiner) owners(ctx context.Context, row ingest.Row) ([]owner, error) {
	var refs itemIndex
	if j.own == nil {
		if refs = j.byName.find(store.NameKey(row.Item.Name)); len(refs) == 0 && row.HasCase {
			refs = j.byCase.find(row.Item.Case.ID().Key())
		}
	} else if made, ok := j.own.find(row.Key); ok {
		if caseID := row.Item.Case.ID(); j.own.agrees(made, row, caseID) {
			return []owner{{made.ItemRef, row.Item, caseID}}, nil
		}
		refs = itemIndex{{ItemRef: made.ItemRef}}
	}
	owners := make([]owner, 0, len(refs))
	for _, ref := range refs {
		item, err := j.store.Item(ctx, ref.Item)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if j.own == nil && row.HasCase && !sameInput(item.Case, row.Item.Case) {
			return nil, fmt.Errorf("%s: id %q has another input in the dataset: correct one of the two, or map fields.id to a column that both files share",
				row.Place, row.Item.Name)
		}
		owners = append(owners, owner{ref.ItemRef, item, item.Case.ID()})
	}
	return owners, nil
}

func sameInput(a, b evidence.Case) bool {
	return a.Input == b.Input || evidence.Case{Input: a.Input}.ID() == evidence.Case{Input: b.Input}.ID()
}
