package cases

import (
	"context"
	"strconv"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Keyed is a case with the key of its row.
type Keyed struct {
	Case
	// Key is [KeyOf] the row.
	Key string
}

// KeyOf tells apart the rows of a run that have equal traces.
func KeyOf(row results.Row) string { return ShortKey(RowKey(row)) }

// RowKey names a row within its run, alike in every store.
func RowKey(row results.Row) int64 { return row.Item ^ row.Slot }

// ShortKey turns a [RowKey] into what [KeyOf] gives.
func ShortKey(key int64) string { return strconv.FormatInt(key&0xffffffff, 16) }

// ReadAcross reads some rows of the first table, and their counterparts in the others.
// Each row of the result has a case for each table, which is nil if the table lacks it.
func ReadAcross(ctx context.Context, st *store.Store, tables []*results.Table, rows []int32, purpose string) ([][]*Keyed, error) {
	across := make([][]*Keyed, len(rows))
	for place := range across {
		across[place] = make([]*Keyed, len(tables))
	}
	for column, t := range tables {
		var own []int32
		var places []int
		for place, row := range rows {
			found := true
			if column > 0 {
				row, found = t.Counterpart(tables[0].Rows[row])
			}
			if found {
				own, places = append(own, row), append(places, place)
			}
		}
		n := 0
		for c, err := range Read(ctx, t, st, own, purpose) {
			if err != nil {
				return nil, err
			}
			across[places[n]][column] = &Keyed{Case: c, Key: KeyOf(t.Rows[own[n]])}
			n++
		}
	}
	return across, nil
}
