package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// BatchState says how far a [ProviderBatch] has come.
type BatchState string

// The states, in order.
const (
	// BatchSending means that the provider may or may not have the batch.
	BatchSending BatchState = "sending"
	BatchSent    BatchState = "sent"
	// BatchCollected means that only the provider's copies are left to delete.
	BatchCollected BatchState = "collected"
	BatchClosed    BatchState = "closed"
)

// ProviderBatch is a set of model calls that a provider makes in its own time.
type ProviderBatch struct {
	Row Row
	// Token is random, and marks the batch and its calls at the provider.
	Token string
	// Service identifies the provider's address, and Model names the record that reached it.
	Service    evidence.ID
	Model, Arm string
	Requests   int64
	// Cost is the most that the calls can cost until they are collected, and then what they did.
	Cost evidence.Microunits
	// SentMS is the time of sending by the provider's clock, in Unix milliseconds.
	SentMS              int64
	State               BatchState
	InputFile, RemoteID string
	Cancelled           bool
}

// The statuses of a [BatchedCall] that has no reply.
const (
	CallWaiting = 0
	CallLost    = -1
)

// BatchedCall is one call of a [ProviderBatch].
type BatchedCall struct {
	Key         evidence.ID
	Batch, Case Row
	// Terms is what the caller must know of the request to read its reply.
	Terms []byte
	// Losses counts the batches that have ended without a reply to it.
	Losses int
	// Status is CallWaiting, CallLost or the HTTP status of the reply.
	Status int
	// Reply is the reply's body, or why the call was lost.
	Reply []byte
	// Secrets lists the placeholders that scrubbing put into the reply, with spaces between.
	Secrets string
}

// PutProviderBatch stores a new batch, and gives it its row. Its calls replace any with their keys.
func (tx *Tx) PutProviderBatch(b *ProviderBatch, calls []BatchedCall) (err error) {
	tx = tx.NoEvidence()
	b.Row, err = tx.insert(`
		INSERT INTO provider_batches (token, service, model, arm, requests, cost, sent_ms, state, input_file, remote_id, cancelled)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', '', 0) RETURNING id`,
		b.Token, b.Service[:], b.Model, b.Arm, b.Requests, int64(b.Cost), b.SentMS, string(b.State))
	if err != nil {
		return err
	}
	for _, c := range calls {
		err := tx.Exec(`
			INSERT INTO batched_calls (hash, batch, case_id, terms, losses, status, secrets) VALUES ($1, $2, $3, $4, $5, 0, '')
			ON CONFLICT (hash) DO UPDATE SET batch = excluded.batch, terms = excluded.terms, losses = excluded.losses, status = 0, secrets = '', reply = NULL`,
			c.Key[:], b.Row, c.Case, c.Terms, c.Losses)
		if err != nil {
			return err
		}
	}
	return nil
}

// UpdateProviderBatch stores what has been learnt of a batch.
func (tx *Tx) UpdateProviderBatch(b ProviderBatch) error {
	cancelled := 0
	if b.Cancelled {
		cancelled = 1
	}
	return tx.NoEvidence().Exec(`UPDATE provider_batches SET sent_ms = $2, state = $3, input_file = $4, remote_id = $5, cancelled = $6, cost = $7 WHERE id = $1`,
		b.Row, b.SentMS, string(b.State), b.InputFile, b.RemoteID, cancelled, int64(b.Cost))
}

const selectProviderBatches = `
	SELECT id, token, service, model, arm, requests, cost, sent_ms, state, input_file, remote_id, cancelled FROM provider_batches `

func providerBatchColumns(b *ProviderBatch) []any {
	return []any{&b.Row, &b.Token, ScanID(&b.Service), &b.Model, &b.Arm, &b.Requests, &b.Cost, &b.SentMS, &b.State, &b.InputFile, &b.RemoteID, &b.Cancelled}
}

// ProviderBatch returns one batch.
func (s *Store) ProviderBatch(ctx context.Context, row Row) (b ProviderBatch, err error) {
	err = s.Get(ctx, selectProviderBatches+`WHERE id = $1`, row).Scan(providerBatchColumns(&b)...)
	return b, err
}

// OpenProviderBatches lists the batches that are not closed, oldest first.
func (s *Store) OpenProviderBatches(ctx context.Context) ([]ProviderBatch, error) {
	return list(s.Query(ctx, selectProviderBatches+`WHERE state <> $1 ORDER BY id`, string(BatchClosed)), providerBatchColumns)
}

// HasProviderBatch reports whether a provider's ID is that of a stored batch.
func (s *Store) HasProviderBatch(ctx context.Context, remoteID string) (bool, error) {
	return ScanOne[bool](s.Get(ctx, `SELECT EXISTS (SELECT 1 FROM provider_batches WHERE remote_id = $1)`, remoteID))
}

// HasBatchedCalls reports whether any call is in a batch, or has a reply that is not yet used.
func (s *Store) HasBatchedCalls(ctx context.Context) (bool, error) {
	return ScanOne[bool](s.Get(ctx, `SELECT EXISTS (SELECT 1 FROM batched_calls WHERE status >= 0)`))
}

// UnusedReplies counts the successful replies of a batch that have not become results.
func (s *Store) UnusedReplies(ctx context.Context, batch Row) (int64, error) {
	return ScanOne[int64](s.Get(ctx, `SELECT COUNT(*) FROM batched_calls WHERE batch = $1 AND status BETWEEN 200 AND 299`, batch))
}

// CountBatchedCalls counts an arm's calls that are in a batch, or have a reply that is not yet used.
func (s *Store) CountBatchedCalls(ctx context.Context, arm string) (int64, error) {
	return ScanOne[int64](s.Get(ctx, `
		SELECT COUNT(*) FROM batched_calls c JOIN provider_batches b ON b.id = c.batch WHERE b.arm = $1 AND c.status BETWEEN 0 AND 299`, arm))
}

// BatchedCall returns the call with a key, or [ErrNotFound].
func (s *Store) BatchedCall(ctx context.Context, key evidence.ID) (BatchedCall, error) {
	c := BatchedCall{Key: key}
	err := s.Get(ctx, `SELECT batch, case_id, terms, losses, status, secrets, reply FROM batched_calls WHERE hash = $1`, key[:]).
		Scan(&c.Batch, &c.Case, &c.Terms, &c.Losses, &c.Status, &c.Secrets, &c.Reply)
	return c, err
}

// AnswerBatchedCall stores the status, reply and secrets of a call that is still waiting.
func (tx *Tx) AnswerBatchedCall(c BatchedCall) error {
	lost := 0
	if c.Status == CallLost {
		lost = 1
	}
	return tx.NoEvidence().Exec(`UPDATE batched_calls SET status = $3, reply = $4, secrets = $5, losses = losses + $6 WHERE hash = $1 AND batch = $2 AND status = 0`,
		c.Key[:], c.Batch, c.Status, c.Reply, c.Secrets, lost)
}

// LoseBatchedCalls gives up the calls of a batch that are still waiting.
func (tx *Tx) LoseBatchedCalls(batch Row, why string) error {
	return tx.NoEvidence().Exec(`UPDATE batched_calls SET status = -1, reply = $2, losses = losses + 1 WHERE batch = $1 AND status = 0`, batch, []byte(why))
}

// ReleaseBatchedCalls deletes the calls of a batch that have no reply, as if they had never been sent.
func (tx *Tx) ReleaseBatchedCalls(batch Row) error {
	return tx.NoEvidence().Exec(`DELETE FROM batched_calls WHERE batch = $1 AND status <= 0`, batch)
}

// DeleteBatchedCall deletes a call, unless it has since been put in another batch.
func (tx *Tx) DeleteBatchedCall(key evidence.ID, batch Row) error {
	return tx.NoEvidence().Exec(`DELETE FROM batched_calls WHERE hash = $1 AND batch = $2`, key[:], batch)
}

// DeleteRefusedCalls deletes every call whose reply has a failing status.
func (tx *Tx) DeleteRefusedCalls() error {
	return tx.NoEvidence().Exec(`DELETE FROM batched_calls WHERE status >= 300`)
}
