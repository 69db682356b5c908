package measure

import (
	"context"
	"fmt"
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

// Load reads the rows of a run that pass the filter. If any are in the test
// split, it logs the read under the purpose, such as "compare".
func Load(ctx context.Context, st *store.Store, run store.Run, filter Filter, purpose string) (*Table, error) {
	t, err := load(ctx, st, run)
	if err != nil {
		return nil, err
	}
	t = t.Filter(filter)
	return t, logRead(ctx, st, run, purpose, t.testCases())
}

// logRead is the one place where reads of the test split are recorded.
func logRead(ctx context.Context, st *store.Store, run store.Run, purpose string, cases int) error {
	if err := st.LogTestRead(ctx, purpose, run, cases); err != nil {
		return fmt.Errorf("logging a read of the test split: %w", err)
	}
	return nil
}

func (t *Table) testCases() int {
	return t.countCases(func(row int) bool { return t.Rows[row].Split == evidence.Test })
}

// load reads a whole run, through the cache if it is working for one.
func load(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	if c, ok := ctx.Value(cacheKey{}).(*Cache); ok && c.store == st {
		return c.Rows(ctx, run)
	}
	return loadStored(ctx, st, run)
}

func loadStored(ctx context.Context, st *store.Store, run store.Run) (*Table, error) {
	t := &Table{Run: run}
	err := t.loadRows(ctx, st)
	if err == nil {
		t.sortRows()
		t.assignClusters()
		err = t.loadResults(ctx, st)
	}
	if err != nil {
		return nil, fmt.Errorf("reading run %s: %w", run.Name, err)
	}
	t.Criteria = slices.DeleteFunc(t.Criteria, func(c *CriterionColumn) bool {
		return c.Name() == evidence.Expectations && t.unused(c)
	})
	t.deriveAll()
	return t, nil
}

// unused reports whether a criterion was found to apply to no row.
func (t *Table) unused(c *CriterionColumn) bool {
	for i, outcome := range c.Outcomes {
		if outcome != evidence.NotApplicable && t.Rows[i].ExecutionRow != 0 {
			return false
		}
	}
	return true
}

// A driver's cost is by the column, so the four words come as one. A number is
// negative where it is not known: no call was seen, or one had no price.
const selectRows = `
	SELECT i.case_key, i.hash, i.group_key, i.answers_key, r.slot, r.item, COALESCE(r.execution, 0), COALESCE(e.repeat, 0),
		i.split || ' ' || COALESCE(e.status, '') || ' ' || COALESCE(e.capture, '') || ' ' || i.tags,
		COALESCE(e.latency_us, -1),
		CASE WHEN e.unmetered = 0 AND (e.calls > 0 OR e.cost > 0) THEN e.cost ELSE -1 END,
		COALESCE(NULLIF(e.input_tokens + e.output_tokens, 0), -1),
		COALESCE(e.turns, -1), COALESCE(e.tool_calls, -1), COALESCE(e.output_bytes, -1),
		COALESCE(p.mismatches, -1)
	FROM run_rows r
	JOIN items i ON i.id = r.item
	LEFT JOIN executions e ON e.id = r.execution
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

func (t *Table) loadRows(ctx context.Context, st *store.Store) error {
	var planned int
	var first, last int64
	if err := st.Get(ctx, `SELECT COUNT(*),
		(SELECT COALESCE(MIN(case_id), 0) FROM run_rows WHERE run = $1), (SELECT COALESCE(MAX(case_id), 0) FROM run_rows WHERE run = $1)
		FROM run_rows WHERE run = $1`, t.Run.Row).Scan(&planned, &first, &last); err != nil {
		return err
	}
	t.Rows = make([]Row, 0, planned)
	for _, b := range builtins {
		t.Metrics = append(t.Metrics, &MetricColumn{Name: b.name, Unit: b.unit, LowerIsBetter: true})
	}
	loader := rowLoader{table: t, planned: planned, traits: map[string]*Traits{}}
	var group errgroup.Group
	width := (last-first)/int64(min(planned/shareRows+1, runtime.GOMAXPROCS(0))) + 1
	for from := first; from <= last; from += width {
		group.Go(func() error { return loader.read(st.Query(ctx, selectRows, t.Run.Row, from, from+width-1)) })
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
		item                    evidence.ID
		itemRow, execution, nth int64
	)
	into := []any{&row.Case, store.ScanID(&item), &row.Group, &row.Answers, &row.Slot, &itemRow, &execution, &nth, &row.words}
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
				t.Metrics[i].Values.set(len(t.Rows), l.planned, float64(number)/builtins[i].per)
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

// deriveAll adds the criterion "all". Criteria without a judge stay out of it:
// they would leave no row that passes.
func (t *Table) deriveAll() {
	all := &CriterionColumn{Outcomes: slices.Repeat([]evidence.Outcome{evidence.NotApplicable}, len(t.Rows))}
	all.Criterion, all.Exact = evidence.Criterion{Name: evidence.All, Question: "Does every criterion that applies pass?"}, true
	for _, c := range t.Criteria {
		if !c.HasJudge() {
			continue
		}
		all.Parts, all.Exact = append(all.Parts, c.Name()), all.Exact && c.Exact
		for i, outcome := range c.Outcomes {
			all.Outcomes[i] = both(all.Outcomes[i], outcome)
		}
	}
	if len(all.Parts) > 1 {
		t.Criteria = append(t.Criteria, all)
	}
}
