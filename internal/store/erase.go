package store

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// forgottenCases selects the rows of the cases that have a tombstone.
const forgottenCases = `(SELECT case_id FROM tombstones)`

type erasure struct{ table, statement string }

// erasures delete the text of every case that has a tombstone. Each table that
// can hold a case's text has one, which a test enforces.
var erasures = []erasure{
	{"item_texts", `DELETE FROM item_texts WHERE item IN (SELECT id FROM items WHERE case_id IN ` + forgottenCases + `)`},
	{"items", `UPDATE items SET tags = '' WHERE case_id IN ` + forgottenCases},
	{"packed_runs", `DELETE FROM packed_runs`}, // they hold tags, and are made again
	{"trace_texts", `DELETE FROM trace_texts WHERE trace IN (SELECT id FROM traces WHERE case_id IN ` + forgottenCases + `)`},
	{"execution_texts", `DELETE FROM execution_texts WHERE execution IN (SELECT id FROM executions WHERE case_id IN ` + forgottenCases + `)`},
	// A result keeps its outcome. Another case may share the verdict, and loses only its reason.
	{"results", `UPDATE results SET verdict = NULL WHERE verdict IN (SELECT id FROM verdicts WHERE case_id IN ` + forgottenCases + `)`},
	{"verdicts", `DELETE FROM verdicts WHERE case_id IN ` + forgottenCases},
	{"attachment_uses", `DELETE FROM attachment_uses WHERE case_id IN ` + forgottenCases},
	{"attachments", `DELETE FROM attachments WHERE digest NOT IN (SELECT digest FROM attachment_uses)`},
	{"run_errors", `DELETE FROM run_errors WHERE case_id IN ` + forgottenCases},
	{"batched_calls", `DELETE FROM batched_calls WHERE case_id IN ` + forgottenCases},
	{"recorded_calls", `DELETE FROM recorded_calls WHERE case_id IN ` + forgottenCases},
	{"label_notes", `DELETE FROM label_notes WHERE case_key IN (SELECT case_key FROM tombstones)`},
	{"examples", `DELETE FROM examples WHERE case_key IN (SELECT case_key FROM tombstones)`},
	{"review_texts", `DELETE FROM review_texts WHERE case_hash IN (SELECT hash FROM cases WHERE id IN ` + forgottenCases + `)`},
	{"memo_texts", `DELETE FROM memo_texts WHERE case_hash IN (SELECT hash FROM cases WHERE id IN ` + forgottenCases + `)`},
	// Suggestions, and a chat model's replies, draw on many cases' notes.
	{"suggestions", `DELETE FROM suggestions`},
	{"suggestion_cache", `DELETE FROM suggestion_cache WHERE case_hash IS NULL OR case_hash IN (SELECT hash FROM cases WHERE id IN ` + forgottenCases + `)`},
}

// ErasedTables names the tables from which [Tx.EraseForgotten] deletes.
func ErasedTables() []string {
	tables := make([]string, len(erasures))
	for i, e := range erasures {
		tables[i] = e.table
	}
	return tables
}

// PutTombstone marks a case as forgotten, unless it is already.
func (tx *Tx) PutTombstone(c Case, at time.Time, actor, reason string) error {
	return tx.Exec(`INSERT INTO tombstones (case_id, case_key, created_ms, actor, reason) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		c.Row, c.ID.Key(), at.UnixMilli(), actor, reason)
}

// EraseForgotten deletes the text of every case that has a tombstone.
func (tx *Tx) EraseForgotten() error {
	for _, e := range erasures {
		if err := tx.Exec(e.statement); err != nil {
			return err
		}
	}
	return nil
}

// ForgottenKeys lists the [evidence.ID.Key] of each forgotten case, in order.
func (s *Store) ForgottenKeys(ctx context.Context) ([]int64, error) {
	return Collect(s.Query(ctx, `SELECT case_key FROM tombstones ORDER BY case_key`), ScanOne[int64])
}

// ForgottenLabelsAndReviews lists the keys of the labels that were handed out on
// forgotten cases, and the IDs of their reviews.
func (s *Store) ForgottenLabelsAndReviews(ctx context.Context) ([]evidence.ID, error) {
	return list(s.Query(ctx, `
		SELECT hash FROM handouts WHERE case_key IN (SELECT case_key FROM tombstones)
		UNION SELECT hash FROM reviews WHERE case_hash IN (SELECT hash FROM cases WHERE id IN `+forgottenCases+`)`), idColumn)
}
