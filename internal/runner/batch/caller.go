package batch

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Work is one execution or one judgment, which may make a model call.
type Work struct {
	Arm string
	// Case owns the reply, which is deleted if the case is forgotten.
	Case store.Row
	// Distinct keeps equal requests apart where each needs a reply of its own, as repeats do.
	Distinct evidence.ID
	// Direct work takes the reply of an earlier batch, but joins no new one.
	Direct bool
}

// Caller is the [model.Batcher] of one piece of work, on one goroutine. A nil Caller
// is that of work which has nothing to do with batches.
type Caller struct {
	batches *Batches
	work    Work
	// taken holds the batch of each stored call that the work has read.
	taken map[evidence.ID]store.Row
	// losses is that of the latest call that was looked for.
	losses int
	// replied is set once a reply was served, and consumed once a commit deletes it.
	replied, consumed bool
}

// Begin returns the context for some work's calls, and their caller, which must be
// closed. Nil batches give a nil caller.
func (b *Batches) Begin(ctx context.Context, work Work) (context.Context, *Caller) {
	if b == nil {
		return ctx, nil
	}
	c := &Caller{batches: b, work: work, taken: map[evidence.ID]store.Row{}}
	return model.WithBatcher(ctx, c), c
}

func (c *Caller) keyOf(request evidence.ID) evidence.ID {
	return evidence.Hash("batched call", []evidence.ID{request, c.work.Distinct})
}

// Find implements [model.Batcher].
func (c *Caller) Find(ctx context.Context, request evidence.ID) (_ model.BatchReply, found bool, _ error) {
	b, key := c.batches, c.keyOf(request)
	if !b.take(key) {
		return model.BatchReply{}, false, b.putOff()
	}
	defer func() {
		if _, kept := c.taken[key]; !kept {
			b.release(key)
		}
	}()
	stored, err := b.config.Store.BatchedCall(ctx, key)
	c.losses = stored.Losses
	switch {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return model.BatchReply{}, false, fatal(err)
	case stored.Status == store.CallWaiting:
		return model.BatchReply{}, false, b.await(ctx, stored.Batch)
	case stored.Status != store.CallLost:
		c.taken[key], c.replied = stored.Batch, true
		secret.Recall(ctx, strings.Fields(stored.Secrets))
		return model.BatchReply{Terms: stored.Terms, Response: call.Response{Status: stored.Status, Body: stored.Reply}}, true, nil
	default:
		c.taken[key] = stored.Batch
		if b.config.Send && stored.Losses > b.config.Retries {
			return model.BatchReply{}, false, fmt.Errorf("no batch brought a reply: %s", stored.Reply)
		}
	}
	if b.cancelled {
		return model.BatchReply{}, false, b.putOff()
	}
	return model.BatchReply{}, false, nil
}

// putOff returns the error that leaves a call to the next round, or nil if there will be none.
func (b *Batches) putOff() error {
	if b.roundless {
		return nil
	}
	return call.ErrDeferred
}

// take gives one caller at a time the stored call with a key.
func (b *Batches) take(key evidence.ID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inUse[key] || b.drafted[key] {
		return false
	}
	b.inUse[key] = true
	return true
}

func (b *Batches) release(key evidence.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.inUse, key)
}

// await has the work wait for a batch, and returns the error that puts a call off.
func (b *Batches) await(ctx context.Context, row store.Row) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.awaited[row]; known || b.roundless {
		return b.putOff()
	}
	batch, err := b.config.Store.ProviderBatch(ctx, row)
	if err != nil {
		return fatal(err)
	}
	b.beginWaiting(batch)
	return call.ErrDeferred
}

func (b *Batches) beginWaiting(batch store.ProviderBatch) {
	b.awaited[batch.Row] = batch.Cost
	b.hold(batch.Cost)
	b.say(waitingNotice(batch))
}

// Takes implements [model.Batcher].
func (c *Caller) Takes(ctx context.Context, m *model.Model, obstacle string) (bool, error) {
	b := c.batches
	if !b.config.Send || c.work.Direct {
		return false, nil
	}
	if obstacle == "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		s, err := b.serviceOf(ctx, m)
		if err != nil {
			return false, fatal(err)
		}
		obstacle = s.obstacle
	}
	if obstacle != "" {
		b.SayNotBatched("Model "+m.Name(), obstacle)
	}
	return obstacle == "", nil
}

// Add implements [model.Batcher].
func (c *Caller) Add(ctx context.Context, m *model.Model, added model.BatchCall) error {
	stored := store.BatchedCall{Key: c.keyOf(added.Request), Case: c.work.Case, Terms: added.Terms, Losses: c.losses}
	return c.batches.add(ctx, m, c.work.Arm, stored, added)
}

// Replied reports whether a reply came from a batch, so that nothing is known of how long it took.
func (c *Caller) Replied() bool { return c != nil && c.replied }

// Consume deletes the work's replies. It belongs in the commit that stores the result
// and counts the spending, so that a reply is used exactly once.
func (c *Caller) Consume(tx *store.Tx) error {
	if c == nil {
		return nil
	}
	c.consumed = true
	for key, batch := range c.taken {
		if err := tx.DeleteBatchedCall(key, batch); err != nil {
			return err
		}
	}
	return nil
}

// Close deletes the replies that gave no result, so that the next run asks again.
func (c *Caller) Close() {
	if c == nil || len(c.taken) == 0 {
		return
	}
	if !c.consumed {
		_ = c.batches.config.Store.Write(c.Consume) // a reply that stays is read again, and fails again
	}
	for key := range c.taken {
		c.batches.release(key)
	}
}

func fatal(err error) error { return &evidence.ApparatusError{Err: err, Fatal: true} }
