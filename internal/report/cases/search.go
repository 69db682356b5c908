package cases

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/markup"
)

// search keeps the rows whose name, input or output holds a text, as a [markup.Needle] finds it.
func search(ctx context.Context, t *results.Table, st *store.Store, rows []int32, text string) ([]int32, error) {
	found, needle := map[store.RowKey]bool{}, markup.NewNeedle(text)
	for row, err := range st.RunTexts(ctx, t.Run.Row) {
		if err != nil {
			return nil, err
		}
		holds, err := rowHolds(needle, row.ItemJSON, row.TraceJSON, row.TraceID)
		if err != nil {
			return nil, err
		}
		if holds {
			found[row.RowKey] = true
		}
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return !found[keyOf(t.Rows[row])] }), nil
}

func keyOf(row results.Row) store.RowKey { return store.RowKey{Item: row.ItemRow, Slot: row.Slot} }

// rowHolds decodes only the stored text that may hold the phrase.
func rowHolds(needle markup.Needle, itemJSON, traceJSON []byte, traceID evidence.ID) (bool, error) {
	if traceJSON == nil || needle.IsIn(traceID.Short()) || needle.MayBeIn(itemJSON) {
		var item evidence.Item
		if err := json.Unmarshal(itemJSON, &item); err != nil {
			return false, err
		}
		if traceJSON == nil {
			traceID = item.Case.ID()
		}
		if needle.IsIn(cmp.Or(item.Name, traceID.Short())) || needle.IsIn(item.Case.Input.String()) {
			return true, nil
		}
	}
	if traceJSON == nil || !needle.MayBeIn(traceJSON) {
		return false, nil
	}
	var trace evidence.Trace
	err := json.Unmarshal(traceJSON, &trace)
	return needle.IsIn(trace.Output()), err
}
