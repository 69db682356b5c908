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

	"github.com/assay-eval/assay/estimate"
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

// ReplayMismatches is the built-in metric of the steps that differed in a replay.
// An execution that was not replayed has no value.
const ReplayMismatches = "replay_mismatches"

// builtins are in the order of the numbers of a [store.RunRow].
var builtins = [...]struct {
	name string
	unit estimate.Unit
	// per is the number of stored units in one Unit.
	per float64
}{
	{Latency, estimate.Milliseconds, 1e3}, {Cost, estimate.USD, 1e6}, {Tokens, estimate.Count, 1},
	{Turns, estimate.Count, 1}, {ToolCalls, estimate.Count, 1}, {OutputBytes, estimate.Bytes, 1}, {ReplayMismatches, estimate.Count, 1},
}

// shareRows is the fewest rows that are worth another connection and core.
const shareRows = 20_000

func (t *Table) scanRows(ctx context.Context, st *store.Store) error {
	planned, cases, err := st.RunExtent(ctx, t.Run.Row)
	if err != nil {
		return err
	}
	t.Rows = make([]Row, 0, planned)
	loader := rowLoader{table: t, planned: planned, traits: map[string]*Traits{}}
	var group errgroup.Group
	width := (cases.Last-cases.First)/store.Row(min(planned/shareRows+1, runtime.GOMAXPROCS(0))) + 1
	for from := cases.First; from <= cases.Last; from += width {
		group.Go(func() error {
			return loader.read(st.RunRows(ctx, t.Run, store.CaseRange{First: from, Last: from + width - 1}))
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

func (l *rowLoader) read(rows iter.Seq2[store.RunRow, error]) error {
	// Taking the lock for each row would keep the cores waiting on each other.
	held := make([]scannedRow, 0, 256)
	for stored, err := range rows {
		if err == nil && len(held) == cap(held) {
			held, err = held[:0], l.add(held)
		}
		if err != nil {
			return err
		}
		held = append(held, scannedRow{words: stored.Words, numbers: stored.Numbers, Row: Row{
			Case: stored.CaseKey, Item: stored.ItemID.Key(), Trace: stored.TraceID.Key(), OwnTrace: stored.OwnTraceID.Key(),
			Group: stored.GroupKey, Answers: stored.AnswersKey,
			Slot: stored.Slot, Repeat: int32(stored.Repeat), ItemRow: store.Row(stored.Item), ExecutionRow: store.Row(stored.Execution),
		}})
	}
	return l.add(held)
}

func (l *rowLoader) add(rows []scannedRow) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.table
	// A run that is still being planned may have grown since it was counted.
	for _, row := range rows[:min(len(rows), l.planned-len(t.Rows))] {
		row.Traits = l.traits[row.words]
		if row.Traits == nil {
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
