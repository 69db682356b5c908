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

const selectVerdicts = `
	SELECT s.execution, s.item, v.body FROM gradings g CROSS JOIN run_rows r CROSS JOIN results s CROSS JOIN verdicts v
	WHERE g.hash = $1 AND r.run = $2 AND s.grading = g.id AND s.execution = r.execution AND s.item = r.item
		AND s.outcome = $3 AND v.id = s.verdict`

// EachVerdict visits a grading's verdicts on the wanted rows, if they have the outcome and any text.
func (t *Table) EachVerdict(ctx context.Context, st *store.Store, grading evidence.ID, outcome evidence.Outcome, wanted func(row int) bool, visit func(row int, verdict evidence.Verdict)) error {
	rows := t.placesWhere(wanted)
	if len(rows) == 0 {
		return nil
	}
	for scanner, err := range st.Query(ctx, selectVerdicts, grading[:], t.Run.Row, int64(outcome)) {
		var at place
		var verdict evidence.Verdict
		if err == nil {
			err = scanner.Scan(&at.execution, &at.item, store.ScanJSON(&verdict))
		}
		if err != nil {
			return err
		}
		if i, found := slices.BinarySearchFunc(rows, at, comparePlaces); found {
			visit(int(rows[i].row), verdict)
		}
	}
	return nil
}
