package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Selection narrows a dataset. The zero Selection keeps every item.
type Selection struct {
	Split evidence.Split `json:"split"`
	// Sample is the number of cases to draw, or 0 for all. With one seed, a larger
	// sample holds every smaller one, so growing it pays only for the new cases.
	Sample int   `json:"sample"`
	Seed   int64 `json:"seed"`
}

// Select returns the row of the list of items that a selection keeps.
func (l *Loader) Select(ctx context.Context, d Dataset, selection Selection) (store.Row, error) {
	if selection.Split == "" && selection.Sample == 0 {
		return d.Row, nil
	}
	// Lists under the tag "selection" may hold splits that depended on the store's history.
	subset := Dataset{Digest: evidence.Hash("selection by item", []any{d.Digest, selection}), Summary: d.Summary}
	row, err := l.store.DatasetRow(ctx, subset.Digest)
	if !errors.Is(err, store.ErrNotFound) {
		return row, err
	}

	type ranked struct {
		store.ItemRef
		rank uint64
	}
	var items []ranked
	for item, err := range l.store.DatasetItems(ctx, d.Row, selection.Split) {
		if err != nil {
			return 0, err
		}
		items = append(items, ranked{item.ItemRef, Rank(item.CaseKey, selection.Seed)})
	}
	if len(items) == 0 {
		return 0, fmt.Errorf("no case fell in the %s split: add cases, or use them all", selection.Split)
	}
	slices.SortFunc(items, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	var members []store.ItemRef
	cases := 0
	for i, item := range items {
		if i == 0 || item.Case != items[i-1].Case {
			cases++
		}
		if selection.Sample > 0 && cases > selection.Sample {
			break
		}
		members = append(members, item.ItemRef)
	}
	err = l.store.Write(func(tx *store.Tx) (err error) {
		subset.Row, err = tx.PutDataset(subset.Digest, subset.Summary, members)
		return err
	})
	return subset.Row, err
}

// Rank gives a key its place in a seeded random order, which is the same in
// every store and on every system.
func Rank(key, seed int64) uint64 { return rand.NewPCG(uint64(key), uint64(seed)).Uint64() }
