package store

import (
	"context"
	"database/sql"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// CaseRange is a range of cases' rows, ends included.
type CaseRange struct{ First, Last Row }

// RunExtent counts a run's rows, and gives the range of their cases.
func (s *Store) RunExtent(ctx context.Context, run Row) (rows int, cases CaseRange, err error) {
	err = s.Get(ctx, `SELECT COUNT(*),
		(SELECT COALESCE(MIN(case_id), 0) FROM run_rows WHERE run = $1), (SELECT COALESCE(MAX(case_id), 0) FROM run_rows WHERE run = $1)
		FROM run_rows WHERE run = $1`, run).Scan(&rows, &cases.First, &cases.Last)
	return rows, cases, err
}

// RunRow is what a run's table holds of one row, apart from its results. Its row
// numbers are int64, which the driver reads without reflection.
type RunRow struct {
	CaseKey, GroupKey, AnswersKey int64
	// TraceID is zero, as are Execution and Repeat, if the row has not been run.
	ItemID, TraceID               evidence.ID
	Slot, Item, Execution, Repeat int64
	// OwnTraceID is [evidence.Relayed.OwnTrace].
	OwnTraceID evidence.ID
	// Words are the split, the status, the capture status and the tags as JSON, with
	// a space between each. They come as one since a driver's cost is by the column.
	Words string
	// Numbers are the latency in microseconds, the cost in microunits, tokens, turns,
	// tool calls, bytes of output and mismatches in replays. One that is not known is
	// negative: no call was seen, or one had no price.
	Numbers [7]int64
}

func (r *RunRow) columns() []any {
	into := []any{&r.CaseKey, ScanID(&r.ItemID), ScanID(&r.TraceID), ScanID(&r.OwnTraceID), &r.GroupKey, &r.AnswersKey, &r.Slot, &r.Item, &r.Execution, &r.Repeat, &r.Words}
	for i := range r.Numbers {
		into = append(into, &r.Numbers[i])
	}
	return into
}

// RunRows yields a run's rows in a range of cases.
func (s *Store) RunRows(ctx context.Context, run Run, cases CaseRange) iter.Seq2[RunRow, error] {
	// The facts that leave an execution's tool calls without a count.
	uncounted := evidence.FactToolsUnread
	if !run.Manifest.Reported().ToolCalls {
		uncounted |= evidence.FactToolsUnseen | evidence.FactUnstated
	}
	return stream(s.Query(ctx, `
		SELECT i.case_key, i.hash, t.hash, e.own_trace, i.group_key, i.answers_key, r.slot, r.item, COALESCE(r.execution, 0), COALESCE(e.repeat, 0),
			i.split || ' ' || COALESCE(e.status, '') || ' ' || COALESCE(e.capture, '') || ' ' || i.tags,
			COALESCE(e.latency_us, -1),
			CASE WHEN e.unmetered = 0 AND (e.calls > 0 OR e.cost > 0) THEN e.cost ELSE -1 END,
			COALESCE(NULLIF(e.input_tokens + e.output_tokens, 0), -1),
			COALESCE(e.turns, -1),
			CASE WHEN (e.facts & $4) = 0 OR (e.facts & $6) <> 0 OR e.facts = $5 AND e.tool_calls > 0 AND e.turns <= 1 THEN e.tool_calls ELSE -1 END,
			COALESCE(e.output_bytes, -1),
			COALESCE(p.mismatches, -1)
		FROM run_rows r
		JOIN items i ON i.id = r.item
		LEFT JOIN executions e ON e.id = r.execution
		LEFT JOIN traces t ON t.id = e.trace
		LEFT JOIN replays p ON p.execution = r.execution
		WHERE r.run = $1 AND r.case_id BETWEEN $2 AND $3`,
		run.Row, cases.First, cases.Last, int64(uncounted), int64(evidence.FactUnstated), int64(evidence.FactToolsOffered)), (*RunRow).columns)
}

// ResultRow is a [Result] in the types that the driver reads quickest.
type ResultRow struct {
	Execution, Item          int64
	Outcome, Cost, LatencyUS int64
	Score                    sql.NullFloat64
}

func (r *ResultRow) columns() []any {
	return []any{&r.Execution, &r.Item, &r.Outcome, &r.Score, &r.Cost, &r.LatencyUS}
}

const selectResults = `SELECT s.execution, s.item, s.outcome, s.score, s.cost, s.latency_us FROM `

// RunResults yields a grading's results on a run's rows.
func (s *Store) RunResults(ctx context.Context, grading, run Row) iter.Seq2[ResultRow, error] {
	return stream(s.Query(ctx, selectResults+`run_rows r CROSS JOIN results s
		WHERE r.run = $2 AND s.grading = $1 AND s.execution = r.execution AND s.item = r.item`, grading, run), (*ResultRow).columns)
}

// ResultsBetween yields a grading's results on a range of executions, of whatever run.
func (s *Store) ResultsBetween(ctx context.Context, grading, first, last Row) iter.Seq2[ResultRow, error] {
	return stream(s.Query(ctx, selectResults+`results s WHERE s.grading = $1 AND s.execution BETWEEN $2 AND $3`, grading, first, last), (*ResultRow).columns)
}

// ExecutionIDs are the IDs of an execution's case and trace.
type ExecutionIDs struct {
	Execution   int64
	Case, Trace evidence.ID
}

// RunIDs yields the IDs of a run's rows in a range of executions.
func (s *Store) RunIDs(ctx context.Context, run, first, last Row) iter.Seq2[ExecutionIDs, error] {
	return stream(s.Query(ctx, `
		SELECT e.id, c.hash, t.hash FROM run_rows r
		CROSS JOIN executions e CROSS JOIN traces t CROSS JOIN cases c
		WHERE r.run = $1 AND r.execution BETWEEN $2 AND $3 AND e.id = r.execution AND t.id = e.trace AND c.id = r.case_id`, run, first, last),
		func(ids *ExecutionIDs) []any { return []any{&ids.Execution, ScanID(&ids.Case), ScanID(&ids.Trace)} })
}

// RowText is the JSON of a row's item and trace. The bytes hold only until the next row.
type RowText struct {
	RowKey
	ItemJSON, TraceJSON sql.RawBytes
	TraceID             evidence.ID
}

// RunTexts yields the text of a run's rows that were not forgotten.
func (s *Store) RunTexts(ctx context.Context, run Row) iter.Seq2[RowText, error] {
	return stream(s.Query(ctx, `
		SELECT r.item, r.slot, i.body, b.body, t.hash FROM run_rows r
		JOIN item_texts i ON i.item = r.item
		LEFT JOIN executions e ON e.id = r.execution
		LEFT JOIN traces t ON t.id = e.trace LEFT JOIN trace_texts b ON b.trace = e.trace
		WHERE r.run = $1`, run),
		func(t *RowText) []any { return []any{&t.Item, &t.Slot, &t.ItemJSON, &t.TraceJSON, ScanID(&t.TraceID)} })
}

// RunItems yields the item of each of a run's rows that was not forgotten.
func (s *Store) RunItems(ctx context.Context, run Row) iter.Seq2[evidence.Item, error] {
	return stream(s.Query(ctx, `SELECT t.body FROM run_rows r JOIN item_texts t ON t.item = r.item WHERE r.run = $1`, run), jsonColumn[evidence.Item])
}

// RunRecords yields the recorded columns of each of a run's rows that has some.
func (s *Store) RunRecords(ctx context.Context, run Row) iter.Seq2[map[string]evidence.Value, error] {
	return stream(s.Query(ctx, `SELECT x.body FROM run_rows r JOIN execution_texts x ON x.execution = r.execution WHERE r.run = $1`, run),
		jsonColumn[map[string]evidence.Value])
}
