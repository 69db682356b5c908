package measure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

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
	SELECT i.case_key, i.hash, i.group_key, r.slot, r.item, COALESCE(r.execution, 0), COALESCE(e.repeat, 0),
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
	WHERE r.run = $1`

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

func (t *Table) loadRows(ctx context.Context, st *store.Store) error {
	var planned int
	if err := st.Get(ctx, `SELECT COUNT(*) FROM run_rows WHERE run = $1`, t.Run.Row).Scan(&planned); err != nil {
		return err
	}
	t.Rows = make([]Row, 0, planned)
	var (
		row                     Row
		item                    evidence.ID
		itemRow, execution, nth int64
		words                   string
		numbers                 [len(builtins)]int64
		traits                  = map[string]*Traits{}
	)
	into := []any{&row.Case, store.ScanID(&item), &row.Group, &row.Slot, &itemRow, &execution, &nth, &words}
	for i, b := range builtins {
		into = append(into, &numbers[i])
		t.Metrics = append(t.Metrics, &MetricColumn{Name: b.name, Unit: b.unit, LowerIsBetter: true})
	}
	for scanner, err := range st.Query(ctx, selectRows, t.Run.Row) {
		if err == nil {
			err = scanner.Scan(into...)
		}
		if err == nil && traits[words] == nil {
			traits[words], err = parseTraits(words)
		}
		// A run that is still being planned may have grown since it was counted.
		if err != nil || len(t.Rows) == planned {
			return err
		}
		row.Item, row.ItemRow, row.ExecutionRow = item.Key(), store.Row(itemRow), store.Row(execution)
		row.Repeat, row.Traits = int32(nth), traits[words]
		for i, number := range numbers {
			if number >= 0 {
				t.Metrics[i].Values.set(len(t.Rows), planned, float64(number)/builtins[i].per)
			}
		}
		t.Rows = append(t.Rows, row)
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
