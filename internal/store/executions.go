package store

import (
	"context"
	"errors"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Behaviour is one generation of an application's executions.
type Behaviour struct {
	Row Row
	// Scope is empty, or the run that began unversioned or fresh work.
	Scope string
}

var internBehaviour = Intern{
	Insert: `INSERT INTO behaviours (hash, scope) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM behaviours WHERE hash = $1 AND scope = $2`,
	Keys:   2,
}

// PutBehaviour returns the behaviour's generation with the given scope.
func (tx *Tx) PutBehaviour(id evidence.ID, scope string) (Behaviour, error) {
	row, _, err := tx.besideRuns().Intern(internBehaviour, id[:], scope)
	return Behaviour{row, scope}, err
}

// LatestBehaviour returns the behaviour's newest generation, or [ErrNotFound].
func (s *Store) LatestBehaviour(ctx context.Context, id evidence.ID) (b Behaviour, err error) {
	err = s.Get(ctx, `SELECT id, scope FROM behaviours WHERE hash = $1 ORDER BY id DESC LIMIT 1`, id[:]).Scan(&b.Row, &b.Scope)
	return b, err
}

// NewExecution is an execution made ready to store.
type NewExecution struct {
	TraceID       evidence.ID
	trace, record []byte
	attachments   []evidence.Attachment
	// columns are those of internExecution, with the first four still to be set.
	columns [24]any
}

// EncodeExecution makes an execution ready for [Tx.PutExecution].
func EncodeExecution(e evidence.Execution) NewExecution {
	trace, usage, latency := e.Trace, e.Usage, e.Latency.Microseconds()
	if e.Latency < 0 {
		latency = -1
	}
	encoded := NewExecution{attachments: attachmentsOf(trace.Steps), columns: [...]any{
		4: int64(e.Repeat), string(trace.Execution), string(trace.Capture), latency,
		usage.Calls, usage.Unmetered, usage.InputTokens, usage.CachedTokens, usage.OutputTokens, usage.ReasoningTokens, int64(usage.Cost),
		int64(trace.Count(evidence.StepUser)), toolCallsIn(trace), int64(len(trace.Output())), e.Build,
		int64(e.Facts), nil, nil, e.Relayed.Reused.Calls, int64(e.Relayed.Reused.Cost),
	}}
	if own := e.Relayed.OwnTrace; !own.IsZero() {
		encoded.columns[20] = own[:]
	}
	if len(e.Relayed.Offered) > 0 {
		encoded.columns[21] = evidence.Canonical(e.Relayed.Offered)
	}
	encoded.trace, encoded.TraceID = trace.Encode()
	if len(e.Record) > 0 {
		encoded.record = evidence.Canonical(e.Record)
	}
	return encoded
}

// toolCallsIn counts a trace's tool calls, or is negative if a gap may hide some.
func toolCallsIn(trace evidence.Trace) int64 {
	if len(evidence.View{Gaps: trace.Gaps, Observations: trace.Observations}.StepGaps()) > 0 || evidence.LacksCall(trace.Steps) {
		return -1
	}
	return int64(trace.Count(evidence.StepToolCall))
}

// Record returns the execution's recorded columns as canonical JSON, or nil.
func (e *NewExecution) Record() []byte { return e.record }

// Size returns about how many bytes the execution holds.
func (e *NewExecution) Size() int { return len(e.trace) + len(e.record) + sizeOf(e.attachments) }

var (
	internTrace = Intern{
		Insert: `INSERT INTO traces (case_id, hash) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id`,
		Find:   `SELECT id FROM traces WHERE case_id = $1 AND hash = $2`,
		Keys:   2,
	}
	internExecution = Intern{
		Insert: `INSERT INTO executions (behaviour, case_id, slot, trace, repeat, status, capture, latency_us,
				calls, unmetered, input_tokens, cached_tokens, output_tokens, reasoning_tokens, cost,
				turns, tool_calls, output_bytes, build, facts, own_trace, offered, reused_calls, reused_cost)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24)
			ON CONFLICT DO NOTHING RETURNING id`,
		Find: `SELECT id FROM executions WHERE behaviour = $1 AND case_id = $2 AND slot = $3`,
		Keys: 3,
	}
)

// PutExecution stores an execution. If the slot is taken, the first one stands
// and added is false.
func (tx *Tx) PutExecution(behaviour, of Row, slot int64, e NewExecution) (row Row, added bool, err error) {
	tx = tx.besideRuns()
	traceRow, added, err := tx.Intern(internTrace, int64(of), e.TraceID[:])
	if added {
		err = errors.Join(
			tx.Exec(`INSERT INTO trace_texts (trace, body) VALUES ($1, $2)`, int64(traceRow), e.trace),
			tx.putAttachments(of, e.attachments))
	}
	if err != nil {
		return 0, false, err
	}
	copy(e.columns[:], []any{int64(behaviour), int64(of), slot, int64(traceRow)})
	row, added, err = tx.Intern(internExecution, e.columns[:]...)
	if added && e.record != nil {
		err = tx.Exec(`INSERT INTO execution_texts (execution, body) VALUES ($1, $2)`, row, e.record)
	}
	return row, added, err
}

// StoredExecution is an execution with its trace, without the content of attachments.
type StoredExecution struct {
	evidence.Execution
	// TraceID is that of the trace as it was stored.
	TraceID evidence.ID

	row Row
	// size is the bytes of its JSON.
	size int
}

const selectExecutions = `
	SELECT e.id, h.hash, t.body, r.body, e.repeat, e.latency_us, e.build, e.facts, e.own_trace, e.offered, e.reused_calls, e.reused_cost,
		e.calls, e.unmetered, e.input_tokens, e.cached_tokens, e.output_tokens, e.reasoning_tokens, e.cost
	FROM executions e
	JOIN traces h ON h.id = e.trace
	JOIN trace_texts t ON t.trace = e.trace
	LEFT JOIN execution_texts r ON r.execution = e.id`

// scanExecution reads numbers as int64, which the driver does without reflection.
func scanExecution(row Scanner) (e StoredExecution, err error) {
	var repeat, latency, facts int64
	usage, relayed := &e.Usage, &e.Relayed
	err = row.Scan((*int64)(&e.row), ScanID(&e.TraceID), scanSizedJSON(&e.Trace, &e.size), scanSizedJSON(&e.Record, &e.size),
		&repeat, &latency, &e.Build, &facts, ScanID(&relayed.OwnTrace), ScanJSON(&relayed.Offered), &relayed.Reused.Calls, (*int64)(&relayed.Reused.Cost),
		&usage.Calls, &usage.Unmetered, &usage.InputTokens, &usage.CachedTokens, &usage.OutputTokens, &usage.ReasoningTokens, (*int64)(&usage.Cost))
	e.Repeat, e.Facts = int(repeat), evidence.Facts(facts)
	e.Latency = max(time.Duration(latency)*time.Microsecond, evidence.NoLatency)
	return e, err
}

// updateOld gives an execution that an earlier assay stored its facts, and scrubs it.
func (s *Store) updateOld(ctx context.Context, e *StoredExecution) error {
	if !e.Facts.Has(evidence.FactUnstated) {
		return nil
	}
	e.Facts |= e.Trace.Shows().Facts()
	return s.scrubOld(ctx, e.row, &e.Execution)
}

// Execution reads an execution with its trace, without the content of attachments.
func (s *Store) Execution(ctx context.Context, row Row) (evidence.Execution, error) {
	e, err := scanExecution(s.Get(ctx, selectExecutions+` WHERE e.id = $1`, row))
	if errors.Is(err, ErrNotFound) {
		err = ErrForgotten
	}
	if err == nil {
		err = s.updateOld(ctx, &e)
	}
	return e.Execution, err
}

// TraceID returns the ID of an execution's trace, which outlives the trace's text.
func (s *Store) TraceID(ctx context.Context, execution Row) (id evidence.ID, err error) {
	err = s.Get(ctx, `SELECT t.hash FROM executions e JOIN traces t ON t.id = e.trace WHERE e.id = $1`, execution).Scan(ScanID(&id))
	return id, err
}

// OwnTraceID is like [Store.TraceID], but leaves out the steps that only model calls showed.
func (s *Store) OwnTraceID(ctx context.Context, execution Row) (id evidence.ID, err error) {
	err = s.Get(ctx, `SELECT COALESCE(e.own_trace, t.hash) FROM executions e JOIN traces t ON t.id = e.trace WHERE e.id = $1`, execution).Scan(ScanID(&id))
	return id, err
}

// View reads all the evidence about one row of a run.
func (s *Store) View(ctx context.Context, execution, item Row) (evidence.View, error) {
	it, err := s.Item(ctx, item)
	if err != nil {
		return evidence.View{}, err
	}
	e, err := s.Execution(ctx, execution)
	return evidence.NewView(it, e), err
}
