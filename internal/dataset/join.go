package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// owner is an item that a recorded row belongs to.
type owner struct {
	store.ItemRef
	item   evidence.Item
	caseID evidence.ID
}

// joiner finds the items of a dataset that a row of another file belongs to:
// those with its id, else those with its case, else for a trace those with its question.
type joiner struct {
	store *store.Store
	// byCase holds all the dataset's items, and byName those with an id.
	byName, byCase itemIndex
	// byQuestion means that a row may also join the items that ask what it does, and
	// questions finds those. It is made when a row first needs it.
	byQuestion bool
	questions  *questions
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

func (l *Loader) newJoiner(ctx context.Context, d Dataset, recorded ingest.RecordedSpec) (_ *joiner, err error) {
	j := &joiner{store: l.store}
	if j.shadowed, err = sharedColumns(l.dir, d, recorded); err != nil {
		return nil, err
	}
	for item, err := range l.store.DatasetItems(ctx, d.Row, "") {
		if err != nil {
			return nil, err
		}
		j.byCase = append(j.byCase, keyedItem{item.CaseKey, item.ItemRef})
		if item.NameKey != 0 {
			j.byName = append(j.byName, keyedItem{item.NameKey, item.ItemRef})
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
		if err != nil {
			return nil, err
		}
		survey.note(row)
	}
	return slices.DeleteFunc(survey.Summary().Columns, func(column string) bool { return !slices.Contains(d.Columns, column) }), nil
}

// record returns the row's columns that its items do not already hold. Where the
// row leaves a shadowed column empty, the record says so: the item's cell may be
// a verdict on another output.
func record(row ingest.Row, owners []owner, shadowed []string) map[string]evidence.Value {
	var record map[string]evidence.Value
	keep := func(column string, value evidence.Value) {
		if !slices.ContainsFunc(owners, func(o owner) bool { return o.item.Metadata[column] != value }) {
			return
		}
		if record == nil {
			record = map[string]evidence.Value{}
		}
		record[column] = value
	}
	for _, column := range shadowed {
		if _, has := row.Item.Metadata[column]; !has {
			keep(column, evidence.Value{})
		}
	}
	for column, value := range row.Item.Metadata {
		keep(column, value)
	}
	return record
}

func (j *joiner) find(ctx context.Context, row ingest.Row) (refs itemIndex, err error) {
	refs = j.byName.find(store.NameKey(row.Item.Name))
	if len(refs) == 0 && row.HasCase {
		refs = j.byCase.find(row.Item.Case.ID().Key())
	}
	if len(refs) > 0 || !j.byQuestion {
		return refs, nil
	}
	if j.questions == nil {
		if j.questions, err = newQuestions(ctx, j.store, j.byCase); err != nil {
			return nil, err
		}
	}
	return j.questions.find(row.Item.Case), nil
}

func (j *joiner) owners(ctx context.Context, row ingest.Row) ([]owner, error) {
	refs, err := j.find(ctx, row)
	if err != nil {
		return nil, err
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
		if row.HasCase && !sameInput(item.Case, row.Item.Case) {
			return nil, fmt.Errorf("%s: id %q has another input in the dataset: correct one of the two, or map fields.id to a column that both files share",
				row.Place, row.Item.Name)
		}
		owners = append(owners, owner{ref.ItemRef, item, item.Case.ID()})
	}
	return owners, nil
}

func sameInput(a, b evidence.Case) bool {
	return a.Input == b.Input || evidence.Case{Input: a.Input}.Question().ID() == evidence.Case{Input: b.Input}.Question().ID()
}
