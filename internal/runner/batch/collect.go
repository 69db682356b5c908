package batch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

const (
	// Replies are committed in groups of at most this many, and about this many bytes.
	groupCalls, groupBytes = 512, 4 << 20
	// mostShortReads is how often results are fetched again if they hold fewer replies than the provider counts.
	mostShortReads = 2
)

// collect stores the results of a batch that has ended. It may be cut short and done again.
func (b *Batches) collect(ctx context.Context, m *model.Model, provider api, batch *store.ProviderBatch, remote remoteBatch) error {
	if remote.overflowed {
		return b.shrink(batch, b.services[m], remote.fault)
	}
	pending := &replyGroup{store: b.config.Store}
	var replies int64
	var cost evidence.Microunits
	err := provider.results(ctx, remote, func(r result) error {
		key, ours := keyIn(r.id, batch.Token)
		if !ours {
			return nil
		}
		if r.OK() {
			replies++
			cost += m.BatchCost(remote.endpoint, r.Body, batch.Cost/evidence.Microunits(batch.Requests))
		}
		return pending.add(r.stored(key, batch.Row))
	})
	if err := cmp.Or(err, pending.commit()); err != nil {
		return err
	}
	if replies < remote.succeeded && b.shortReads[batch.Row] < mostShortReads {
		b.shortReads[batch.Row]++
		return fmt.Errorf("its results held %d of %d replies", replies, remote.succeeded)
	}

	why := cmp.Or(remote.fault, "the batch ended without a result for it")
	if remote.cancelled {
		why = ""
	}
	batch.Cost = cost
	if err := b.end(batch, why); err != nil {
		return err
	}
	b.replies[batch.Row] = replies
	b.say(collectedNotice(*batch, replies, remote.fault))
	return nil
}

// result is one line of a batch's results. Its status is 0 if the call was not made.
type result struct {
	id string
	call.Response
	// fault says why the call was not made.
	fault string
}

// stored returns a result as it is kept. A failure that may pass is a loss, and is sent again.
func (r result) stored(key evidence.ID, batch store.Row) store.BatchedCall {
	c := store.BatchedCall{Key: key, Batch: batch, Status: store.CallLost}
	switch {
	case r.Status <= 0:
		c.Reply = []byte(call.Excerpt(cmp.Or(r.fault, "the provider gave no reason")))
	case r.Status == http.StatusRequestTimeout, r.Status == http.StatusTooManyRequests, r.Status >= http.StatusInternalServerError:
		c.Reply = []byte(r.Summary())
	default:
		body, placeholders := secret.ScrubToKeep(r.Body)
		c.Status, c.Reply, c.Secrets = r.Status, body, strings.Join(placeholders, " ")
	}
	return c
}

// replyGroup holds the replies that wait for a commit.
type replyGroup struct {
	store *store.Store
	calls []store.BatchedCall
	size  int
}

func (g *replyGroup) add(c store.BatchedCall) error {
	g.calls, g.size = append(g.calls, c), g.size+len(c.Reply)
	if len(g.calls) < groupCalls && g.size < groupBytes {
		return nil
	}
	return g.commit()
}

func (g *replyGroup) commit() error {
	calls := g.calls
	g.calls, g.size = nil, 0
	return g.store.Write(func(tx *store.Tx) error {
		for _, c := range calls {
			if err := tx.AnswerBatchedCall(c); err != nil {
				return err
			}
		}
		return nil
	})
}
