package dataset

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// origins remembers the item that each row of a dataset's file made, for when
// the file is read again as a recorded arm.
type origins struct {
	rows []origin
	// columns gives a bit to each of the first 64 names in the items' metadata.
	columns map[string]uint64
}

// An origin says enough about a row's item to tell whether another reading of
// the row gives the same, which saves reading the item back from the store.
type origin struct {
	store.ItemRef
	row int64
	// gist is a hash of the case and the reference.
	gist uint64
	// columns has the bits of the item's metadata.
	columns uint64
}

var gistSeed = maphash.MakeSeed()

func gist(item evidence.Item, caseID evidence.ID) uint64 {
	return maphash.Comparable(gistSeed, [...]evidence.Value{item.Case.Input, item.Reference}) ^ uint64(caseID.Key())
}

// describe returns the row's origin, but for where its item is stored.
func (o *origins) describe(row ingest.Row, caseID evidence.ID) origin {
	if o.columns == nil {
		o.columns = map[string]uint64{}
	}
	made := origin{row: row.Key.Key(), gist: gist(row.Item, caseID)}
	for column := range row.Item.Metadata {
		if o.columns[column] == 0 && len(o.columns) < 64 {
			o.columns[column] = 1 << len(o.columns)
		}
		made.columns |= o.columns[column]
	}
	return made
}

// index makes the rows ready for find.
func (o *origins) index() {
	slices.SortFunc(o.rows, func(a, b origin) int { return cmp.Compare(a.row, b.row) })
}

func (o *origins) find(row evidence.ID) (origin, bool) {
	i, ok := slices.BinarySearchFunc(o.rows, row.Key(), func(made origin, key int64) int { return cmp.Compare(made.row, key) })
	if !ok {
		return origin{}, false
	}
	return o.rows[i], true
}

// agrees reports whether the stored item has the row's case, its reference and
// all its metadata. The cells are the same, so names settle the last.
func (o *origins) agrees(made origin, row ingest.Row, caseID evidence.ID) bool {
	for column := range row.Item.Metadata {
		if made.columns&o.columns[column] == 0 {
			return false
		}
	}
	return made.gist == gist(row.Item, caseID)
}
