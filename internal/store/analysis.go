package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/assay-eval/assay/evidence"
)

var internEvent = Intern{
	Insert: `INSERT INTO analysis_events (hash, created_ms, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM analysis_events WHERE hash = $1`,
	Keys:   1,
}

// PutAnalysisEvent appends an event as JSON unless the store has it, so a deleted
// memo stays deleted. The memo may be empty, and the case that it is about zero.
func (tx *Tx) PutAnalysisEvent(id evidence.ID, at time.Time, body any, memo string, of evidence.ID) error {
	tx = tx.besideRuns()
	row, added, err := tx.Intern(internEvent, id[:], at.UnixMilli(), evidence.Canonical(body))
	if !added || memo == "" {
		return err
	}
	return tx.PutCaseText(of, `INSERT INTO memo_texts (event, case_hash, body) VALUES ($1, $2, $3)`, row, idOrNull(of), []byte(memo))
}

// AnalysisEvent is a decoded event with its memo.
type AnalysisEvent[T any] struct {
	Body T
	Memo []byte
}

// AnalysisEvents yields the events by time and then content, so that stores which
// read the same saved events in another order agree.
func AnalysisEvents[T any](ctx context.Context, s *Store) iter.Seq2[AnalysisEvent[T], error] {
	return stream(s.Query(ctx, `SELECT e.body, m.body FROM analysis_events e LEFT JOIN memo_texts m ON m.event = e.id ORDER BY e.created_ms, e.hash`),
		func(e *AnalysisEvent[T]) []any { return []any{ScanJSON(&e.Body), &e.Memo} })
}

// PutSuggestion adds the JSON of a suggested code to those that wait.
func (tx *Tx) PutSuggestion(name string, body []byte) error {
	return tx.besideRuns().Exec(`INSERT INTO suggestions (name, body) VALUES ($1, $2)`, name, body)
}

// DropSuggestion deletes a suggestion.
func (tx *Tx) DropSuggestion(name string) error {
	return tx.besideRuns().Exec(`DELETE FROM suggestions WHERE name = $1`, name)
}

// DropSuggestions deletes every suggestion.
func (tx *Tx) DropSuggestions() error { return tx.besideRuns().Exec(`DELETE FROM suggestions`) }

// Suggestions decodes the suggestions that wait, in the order stored.
func Suggestions[T any](ctx context.Context, s *Store) ([]T, error) {
	return list(s.Query(ctx, `SELECT body FROM suggestions ORDER BY id`), jsonColumn[T])
}

// Suggestion decodes one suggestion, or returns [ErrNotFound].
func Suggestion[T any](ctx context.Context, s *Store, name string) (T, error) {
	return single(s.Get(ctx, `SELECT body FROM suggestions WHERE name = $1`, name), jsonColumn[T])
}

// PutSuggestionReply keeps what a model said about the notes on a case, or on many if that is zero.
func (tx *Tx) PutSuggestionReply(key, of evidence.ID, body []byte) error {
	return tx.besideRuns().Exec(`INSERT INTO suggestion_cache (hash, case_hash, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, key[:], idOrNull(of), body)
}

// SuggestionReply returns the reply that is kept under a key, or nil.
func (s *Store) SuggestionReply(ctx context.Context, key evidence.ID) ([]byte, error) {
	body, err := ScanOne[[]byte](s.Get(ctx, `SELECT body FROM suggestion_cache WHERE hash = $1`, key[:]))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return body, err
}
