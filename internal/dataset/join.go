package dataset

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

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
	own map[int64]store.ItemRef
	// members are all the dataset's items, otherwise.
	members        []store.ItemRef
	byName, byCase map[int64][]store.ItemRef
}

func (l *Loader) newJoiner(ctx context.Context, spec ingest.DatasetSpec, d Dataset, recorded ingest.Source) (*joiner, error) {
	j := &joiner{store: l.store}
	if filepath.Clean(spec.Path) == filepath.Clean(recorded.Path) {
		key, err := l.importKey(spec.Source, spec.Kind)
		if err == nil && l.owners[key] == nil {
			_, err = l.read(ctx, spec, key)
		}
		j.own = l.owners[key]
		return j, err
	}
	j.byName, j.byCase = map[int64][]store.ItemRef{}, map[int64][]store.ItemRef{}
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
		j.members = append(j.members, ref)
		j.byCase[caseKey] = append(j.byCase[caseKey], ref)
		if nameKey != 0 {
			j.byName[nameKey] = append(j.byName[nameKey], ref)
		}
	}
	return j, nil
}

func (j *joiner) owners(ctx context.Context, row ingest.Row) ([]owner, error) {
	var refs []store.ItemRef
	if ref, ok := j.own[row.Key.Key()]; ok {
		refs = []store.ItemRef{ref}
	} else if j.own == nil {
		if refs = j.byName[store.NameKey(row.Item.Name)]; refs == nil && row.HasCase {
			refs = j.byCase[row.Item.Case.ID().Key()]
		}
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
		owners = append(owners, owner{ref, item, item.Case.ID()})
	}
	return owners, nil
}

func sameInput(a, b evidence.Case) bool {
	return a.Input == b.Input || evidence.Case{Input: a.Input}.ID() == evidence.Case{Input: b.Input}.ID()
}
