package cases

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// search keeps the rows whose name, input or output holds a text, in any letter case.
func search(ctx context.Context, t *results.Table, st *store.Store, rows []int32, text string) ([]int32, error) {
	found, needle := map[store.RowKey]bool{}, newNeedle(text)
	for row, err := range st.RunTexts(ctx, t.Run.Row) {
		if err != nil {
			return nil, err
		}
		holds, err := needle.isIn(row.ItemJSON, row.TraceJSON, row.TraceID)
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

type needle struct {
	text string
	// plain is the longest part of it that JSON writes as it is. Stored text that
	// lacks it need not be decoded.
	plain []byte
}

func newNeedle(text string) needle {
	n := needle{text: strings.ToLower(text)}
	for part := range strings.FieldsFuncSeq(n.text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		if len(part) > len(n.plain) {
			n.plain = []byte(part)
		}
	}
	return n
}

func (n needle) isIn(itemJSON, traceJSON []byte, traceID evidence.ID) (bool, error) {
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), n.text) }
	if traceJSON == nil || holds(traceID.Short()) || bytes.Contains(bytes.ToLower(itemJSON), n.plain) {
		var item evidence.Item
		if err := json.Unmarshal(itemJSON, &item); err != nil {
			return false, err
		}
		if traceJSON == nil {
			traceID = item.Case.ID()
		}
		if holds(cmp.Or(item.Name, traceID.Short())) || holds(item.Case.Input.String()) {
			return true, nil
		}
	}
	if traceJSON == nil || !bytes.Contains(bytes.ToLower(traceJSON), n.plain) {
		return false, nil
	}
	var trace evidence.Trace
	err := json.Unmarshal(traceJSON, &trace)
	return holds(trace.Output()), err
}
