package cases

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// search keeps the rows whose name, input or output holds a text, in any letter case.
func search(ctx context.Context, t *results.Table, st *store.Store, rows []int32, text string) ([]int32, error) {
	type key struct {
		item store.Row
		slot int64
	}
	var (
		at          key
		item, trace sql.RawBytes
		id          []byte
		found       = map[key]bool{}
		needle      = newNeedle(text)
	)
	for row, err := range st.Query(ctx, `
		SELECT r.item, r.slot, i.body, b.body, t.hash FROM run_rows r
		JOIN item_texts i ON i.item = r.item
		LEFT JOIN executions e ON e.id = r.execution
		LEFT JOIN traces t ON t.id = e.trace LEFT JOIN trace_texts b ON b.trace = e.trace
		WHERE r.run = $1`, t.Run.Row) {
		if err == nil {
			err = row.Scan(&at.item, &at.slot, &item, &trace, &id)
		}
		if err != nil {
			return nil, err
		}
		var traceID evidence.ID
		copy(traceID[:], id)
		if holds, err := needle.isIn(item, trace, traceID); err != nil {
			return nil, err
		} else if holds {
			found[at] = true
		}
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return !found[key{t.Rows[row].ItemRow, t.Rows[row].Slot}] }), nil
}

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
