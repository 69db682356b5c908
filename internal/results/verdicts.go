package results

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// placesWhere lists the wanted rows that have run, in the order of the results' key.
func (t *Table) placesWhere(wanted func(row int) bool) (places []place) {
	for i, row := range t.Rows {
		if row.ExecutionRow != 0 && wanted(i) {
			places = append(places, place{int64(row.ExecutionRow), int64(row.ItemRow), int32(i)})
		}
	}
	slices.SortFunc(places, comparePlaces)
	return places
}

// EachVerdict visits a grading's verdicts on the wanted rows, if they have the outcome and any text.
func (t *Table) EachVerdict(ctx context.Context, st *store.Store, grading evidence.ID, outcome evidence.Outcome, wanted func(row int) bool, visit func(row int, verdict evidence.Verdict)) error {
	rows := t.placesWhere(wanted)
	if len(rows) == 0 {
		return nil
	}
	for stored, err := range st.RunVerdicts(ctx, t.Run.Row, grading, outcome) {
		if err != nil {
			return err
		}
		at := place{execution: int64(stored.Execution), item: int64(stored.Item)}
		if i, found := slices.BinarySearchFunc(rows, at, comparePlaces); found {
			visit(int(rows[i].row), stored.Verdict)
		}
	}
	return nil
}
