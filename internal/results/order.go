package results

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/estimate"
)

// sortRows puts the rows, which arrive in the store's order, in that of their keys.
func (t *Table) sortRows() {
	// Sorting the keys apart from the rows keeps the comparisons in the cache.
	type keyed struct {
		key int64
		row int32
	}
	keys := make([]keyed, len(t.Rows))
	for i, row := range t.Rows {
		keys[i] = keyed{row.Case, int32(i)}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		x, y := &t.Rows[a.row], &t.Rows[b.row]
		return cmp.Or(cmp.Compare(x.Slot, y.Slot), cmp.Compare(x.Item, y.Item))
	})
	order := make([]int32, len(keys))
	for i, k := range keys {
		order[i] = k.row
	}
	for _, m := range t.Metrics {
		m.keep(order)
	}
	// The rows are half of the table's memory, so they are moved in place.
	for start := range order {
		first, at := t.Rows[start], int32(start)
		for order[at] != int32(start) && order[at] != at {
			from := order[at]
			t.Rows[at], order[at] = t.Rows[from], at
			at = from
		}
		t.Rows[at], order[at] = first, at
	}
}

// assignClusters joins the rows that share a case or a group.
func (t *Table) assignClusters() {
	keys := func(row int) (caseKey, group int64) { return t.Rows[row].Case, t.Rows[row].Group }
	for row, cluster := range estimate.JoinClusters(len(t.Rows), keys) {
		t.Rows[row].Cluster = cluster
	}
	t.indexClusters()
}

func (t *Table) indexClusters() {
	t.clusters, t.pooled = estimate.NewClusters(len(t.Rows), t.ClusterOf), !t.HasTrials()
	t.series = t.numberSeries()
}

// Counterpart returns the row of t that stands beside a row of another run: one
// of the same case, and if possible of the same item and repeat.
func (t *Table) Counterpart(of Row) (best int32, found bool) {
	first, _ := slices.BinarySearchFunc(t.Rows, of.Case, func(row Row, key int64) int { return cmp.Compare(row.Case, key) })
	likest := 0
	for i := first; i < len(t.Rows) && t.Rows[i].Case == of.Case; i++ {
		likeness := 1
		for weight, same := range [...]bool{t.Rows[i].Slot == of.Slot, t.Rows[i].Repeat == of.Repeat, t.Rows[i].Item == of.Item} {
			if same {
				likeness += 2 << weight
			}
		}
		if likeness > likest {
			best, likest = int32(i), likeness
		}
	}
	return best, likest > 0
}
