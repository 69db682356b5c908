package store

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
)

// RecordedCall returns what was recorded of a call for a case, in a generation or a
// later one. It returns nil if there is nothing, or if that has been damaged.
func (s *Store) RecordedCall(ctx context.Context, of Row, key evidence.ID, generation int) ([]byte, error) {
	var digest evidence.ID
	var body []byte
	err := s.Get(ctx, `SELECT digest, body FROM recorded_calls WHERE case_id = $1 AND hash = $2 AND generation >= $3`, of, key[:], int64(generation)).
		Scan(ScanID(&digest), &body)
	if errors.Is(err, ErrNotFound) || err == nil && digest != evidence.HashBytes(body) {
		return nil, nil
	}
	return body, err
}

// CallWasMade reports whether a call has been made for a case, whether or not its reply was recorded.
func (s *Store) CallWasMade(ctx context.Context, of Row, key evidence.ID) (bool, error) {
	return exists(s.Get(ctx, `SELECT id FROM recorded_calls WHERE case_id = $1 AND hash = $2`, of, key[:]))
}

// LastCallGeneration returns the latest generation of recorded calls.
func (s *Store) LastCallGeneration(ctx context.Context) (int, error) {
	return ScanOne[int](s.Get(ctx, `SELECT COALESCE(MAX(generation), 0) FROM recorded_calls`))
}

// PutRecordedCall records a call in place of any earlier recording, unless its case was forgotten.
func (tx *Tx) PutRecordedCall(of Row, key evidence.ID, generation int, body []byte) error {
	forgotten, err := exists(tx.Get(`SELECT case_id FROM tombstones WHERE case_id = $1`, of))
	if err != nil || forgotten {
		return err
	}
	digest := evidence.HashBytes(body)
	return tx.NoEvidence().Exec(`INSERT INTO recorded_calls (case_id, hash, generation, digest, body) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (case_id, hash) DO UPDATE SET generation = excluded.generation, digest = excluded.digest, body = excluded.body`,
		of, key[:], int64(generation), digest[:], body)
}

// PutMadeCall notes that a call was made, without its reply.
func (tx *Tx) PutMadeCall(of Row, key evidence.ID) error {
	return tx.NoEvidence().Exec(`INSERT INTO recorded_calls (case_id, hash, generation) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING`, of, key[:])
}

// DeleteRecordedCall deletes a recording that can no longer stand for its call.
func (tx *Tx) DeleteRecordedCall(of Row, key evidence.ID) error {
	return tx.NoEvidence().Exec(`DELETE FROM recorded_calls WHERE case_id = $1 AND hash = $2`, of, key[:])
}

// CountReusedCalls adds up the model calls of a run's executions that were answered from recordings.
func (s *Store) CountReusedCalls(ctx context.Context, run Row) (reused evidence.ReusedCalls, err error) {
	err = s.Get(ctx, `
		SELECT CAST(COALESCE(SUM(reused_calls), 0) AS BIGINT), CAST(COALESCE(SUM(calls), 0) AS BIGINT), CAST(COALESCE(SUM(reused_cost), 0) AS BIGINT)
		FROM executions WHERE id IN (SELECT execution FROM run_rows WHERE run = $1)`, run).Scan(&reused.Calls, &reused.Of, &reused.Cost)
	if reused.Calls == 0 {
		return evidence.ReusedCalls{}, err
	}
	return reused, err
}

// RecordedExecution returns an arm's latest execution of a repeat of a case, if the case
// has recorded calls. Otherwise the error is [ErrNotFound].
func (s *Store) RecordedExecution(ctx context.Context, arm string, at Place) (Row, error) {
	return ScanOne[Row](s.Get(ctx, `
		SELECT e.id FROM runs n JOIN run_rows r ON r.run = n.id JOIN executions e ON e.id = r.execution
		WHERE n.arm = $1 AND r.case_id = $2 AND r.slot = $3 AND EXISTS (SELECT 1 FROM recorded_calls WHERE case_id = $2 AND body IS NOT NULL)
		ORDER BY n.id DESC LIMIT 1`, arm, at.Case, at.Slot))
}

// FailedLast reports whether the application failed the last time that an arm was
// run on a repeat of a case before some run.
func (s *Store) FailedLast(ctx context.Context, before Run, at Place) (bool, error) {
	status, err := ScanOne[string](s.Get(ctx, `
		SELECT e.status FROM runs n JOIN run_rows r ON r.run = n.id JOIN executions e ON e.id = r.execution
		WHERE n.arm = $1 AND n.id < $2 AND r.case_id = $3 AND r.slot = $4 ORDER BY n.id DESC LIMIT 1`,
		before.Manifest.Arm, before.Row, at.Case, at.Slot))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return evidence.ExecutionStatus(status).Failed(), err
}
