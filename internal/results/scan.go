package results

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// scan reads a run's rows and results from the tables of evidence.
func scan(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	t := newTable(run)
	if err := t.scanRows(ctx, st); err != nil {
		return nil, err
	}
	t.sortRows()
	return t, t.scanResults(ctx, st)
}

// A driver's cost is by the column, so the four words come as one. A number is
// negative where it is not known: no call was seen, or one had no price.
const selectRows = `
	SELECT i.case_key, i.hash, t.hash, i.group_key, i.answers_key, r.slot, r.item, COALESCE(r.execution, 0), COALESCE(e.repeat, 0),
		i.split || ' ' || COALESCE(e.status, '') || ' ' || COALESCE(e.capture, '') || ' ' || i.tags,
		COALESCE(e.latency_us, -1),
		CASE WHEN e.unmetered = 0 AND (e.calls > 0 OR e.cost > 0) THEN e.cost ELSE -1 END,
		COALESCE(NULLIF(e.input_tokens + e.output_tokens, 0), -1),
		COALESCE(e.turns, -1),
		CASE WHEN (e.facts & $4) = 0 OR e.facts = $5 AND e.tool_calls > 0 AND e.turns <= 1 THEN e.tool_calls ELSE -1 END,
		COALESCE(e.output_bytes, -1),
		COALESCE(p.mismatches, -1)
	FROM run_rows r
	JOIN items i ON i.id = r.item
	LEFT JOIN executions e ON e.id = r.execution
	LEFT JOIN traces t ON t.id = e.trace
	LEFT JOIN replays p ON p.execution = r.execution
	WHERE r.run = $1 AND r.case_id BETWEEN $2 AND $3`

// ReplayMismatches is the built-in metric of the steps that differed in a replay.
// An execution that was not replayed has no value.
const ReplayMismatches = "replay_mismatches"

// builtins are in the order of the last columns of selectRows.
var builtins = [...]struct {
	name string
	unit Unit
	// per is the number of stored units in one Unit.
	per float64
}{
	{Latency, Milliseconds, 1e3}, {Cost, USD, 1e6}, {Tokens, Count, 1},
	{Turns, Count, 1}, {ToolCalls, Count, 1}, {OutputBytes, Bytes, 1}, {ReplayMismatches, Count, 1},
}

// shareRows is the fewest rows that are worth another connection and core.
const shareRows = 20_000

func (t *Table) scanRows(ctx context.Context, st *store.Store) error {
	var planned int
	var first, last int64
	if err := st.Get(ctx, `SELECT COUNT(*),
		(SELECT COALESCE(MIN(case_id), 0) FROM run_rows WHERE run = $1), (SELECT COALESCE(MAX(case_id), 0) FROM run_rows WHERE run = $1)
		FROM run_rows WHERE run = $1`, t.Run.Row).Scan(&planned, &first, &last); err != nil {
		return err
	}
	t.Rows = make([]Row, 0, planned)
	loader := rowLoader{table: t, planned: planned, traits: map[string]*Traits{}}
	// The facts that leave an execution's tool calls without a count.
	uncounted := evidence.FactToolsUnread
	if !t.Run.Manifest.Reported().ToolCalls {
		uncounted |= evidence.FactToolsUnseen | evidence.FactUnstated
	}
	var group errgroup.Group
	width := (last-first)/int64(min(planned/shareRows+1, runtime.GOMAXPROCS(0))) + 1
	for from := first; from <= last; from += width {
		group.Go(func() error {
			return loader.read(st.Query(ctx, selectRows, t.Run.Row, from, from+width-1, int64(uncounted), int64(evidence.FactUnstated)))
		})
	}
	return group.Wait()
}

// rowLoader fills a table from several queries at once, in no order.
type rowLoader struct {
	mu      sync.Mutex
	table   *Table
	planned int
	traits  map[string]*Traits
}

// scannedRow is a row of selectRows.
type scannedRow struct {
	Row
	words   string
	numbers [len(builtins)]int64
}

func (l *rowLoader) read(rows iter.Seq2[store.Scanner, error]) error {
	var (
		row                     scannedRow
		item, trace             evidence.ID
		itemRow, execution, nth int64
	)
	into := []any{&row.Case, store.ScanID(&item), store.ScanID(&trace), &row.Group, &row.Answers, &row.Slot, &itemRow, &execution, &nth, &row.words}
	for i := range row.numbers {
		into = append(into, &row.numbers[i])
	}
	// Taking the lock for each row would keep the cores waiting on each other.
	held := make([]scannedRow, 0, 256)
	for scanner, err := range rows {
		if err == nil && len(held) == cap(held) {
			held, err = held[:0], l.add(held)
		}
		if err == nil {
			err = scanner.Scan(into...)
		}
		if err != nil {
			return err
		}
		row.Item, row.ItemRow, row.ExecutionRow, row.Repeat = item.Key(), store.Row(itemRow), store.Row(execution), int32(nth)
		row.Trace, trace = trace.Key(), evidence.ID{} // NULL would leave it as it is
		held = append(held, row)
	}
	return l.add(held)
}

func (l *rowLoader) add(rows []scannedRow) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.table
	// A run that is still being planned may have grown since it was counted.
	for _, row := range rows[:min(len(rows), l.planned-len(t.Rows))] {
		if row.Traits = l.traits[row.words]; row.Traits == nil {
			if row.Traits, err = parseTraits(row.words); err != nil {
				return err
			}
			l.traits[row.words] = row.Traits
		}
		for i, number := range row.numbers {
			if number >= 0 {
				t.Metrics[i].Values.setAmount(len(t.Rows), l.planned, number, builtins[i].per)
			}
		}
		t.Rows = append(t.Rows, row.Row)
	}
	return nil
}

func parseTraits(words string) (*Traits, error) {
	word := strings.SplitN(words, " ", 4)
	traits := &Traits{Split: evidence.Split(word[0]), Status: evidence.ExecutionStatus(word[1]), Capture: evidence.CaptureStatus(word[2])}
	if word[3] == "" {
		return traits, nil
	}
	err := json.Unmarshal([]byte(word[3]), &traits.Tags)
	traits.Tags = slices.Compact(slices.Sorted(slices.Values(traits.Tags)))
	return traits, err
}
