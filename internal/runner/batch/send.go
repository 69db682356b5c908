package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

const (
	// mostCalls is OpenAI's limit for a batch. Anthropic's is twice that.
	mostCalls = 50_000
	// mostDraftBytes bounds the requests in memory, and so a batch of several calls.
	// Requests are never written to disk, since a prompt may hold a secret.
	mostDraftBytes = 16 << 20
)

// service is what a command has learnt about the batch API of one model.
type service struct {
	api api
	// obstacle says why it takes no batches, if it takes none.
	obstacle string
	// allowance bounds the bytes sent in one round. It is 0 until the provider has refused some as too many.
	allowance, roundBytes int
}

// serviceOf is called with the lock held.
func (b *Batches) serviceOf(ctx context.Context, m *model.Model) (*service, error) {
	if s := b.services[m]; s != nil {
		return s, nil
	}
	provider, err := newAPI(m, b.config.Calls)
	if err != nil {
		return nil, err
	}
	s := &service{api: provider}
	_, err = provider.list(ctx, "")
	if hasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented) || errors.Is(err, errUnreadable) {
		s.obstacle = "its server has no batch API"
	} else if err != nil {
		return nil, err
	}
	b.services[m] = s
	return s, nil
}

// draft is a batch that is still being filled.
type draft struct {
	model    *model.Model
	endpoint string
	batch    store.ProviderBatch
	calls    []store.BatchedCall
	// lines are the calls in the provider's format, and size their length.
	lines [][]byte
	size  int
}

// add puts a call in a draft, or leaves it for a later round if this one has no room.
func (b *Batches) add(ctx context.Context, m *model.Model, arm string, stored store.BatchedCall, added model.BatchCall) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Another caller may have added the call since this one looked for it.
	earlier, err := b.config.Store.BatchedCall(ctx, stored.Key)
	switch {
	case b.drafted[stored.Key], err == nil && earlier.Status == store.CallWaiting:
		return call.ErrDeferred
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return fatal(err)
	}
	s := b.services[m]
	if s.allowance > 0 && s.roundBytes > 0 && s.roundBytes+len(added.Body) > s.allowance {
		return call.ErrDeferred
	}
	if err := b.makeRoom(ctx, len(added.Body)); err != nil {
		return err
	}
	if err := b.reserve(ctx, added.Reserve); err != nil {
		return err
	}

	d := b.draftFor(m, added.Endpoint, arm)
	line := s.api.line(customID(d.batch.Token, stored.Key), added)
	d.calls, d.lines, d.size = append(d.calls, stored), append(d.lines, line), d.size+len(line)
	d.batch.Cost += added.Reserve
	b.drafted[stored.Key] = true
	s.roundBytes += len(added.Body)
	return call.ErrDeferred
}

// reserve holds a call's highest cost against the cap.
func (b *Batches) reserve(ctx context.Context, amount evidence.Microunits) error {
	settle, err := b.config.Ledger.Reserve(ctx, amount)
	if errors.Is(err, call.ErrBudget) && b.held.Load() > 0 {
		b.say(capNotice())
		return call.ErrDeferred
	}
	if err == nil {
		b.hold(amount)
		err = settle(ctx, 0)
	}
	if err != nil {
		return fatal(err)
	}
	return nil
}

// makeRoom sends the largest drafts until one more call keeps them within the limits.
func (b *Batches) makeRoom(ctx context.Context, size int) error {
	for len(b.drafts) > 0 {
		total := size
		for _, d := range b.drafts {
			total += d.size
		}
		if total <= mostDraftBytes && len(b.drafted) < mostCalls {
			break
		}
		if err := b.send(ctx, slices.MaxFunc(b.drafts, func(x, y *draft) int { return cmp.Compare(x.size, y.size) })); err != nil {
			return err
		}
	}
	return nil
}

// draftFor returns the draft of a model and an arm. A provider takes one model and
// endpoint in a batch, and one arm's batches can be cancelled without another's.
func (b *Batches) draftFor(m *model.Model, endpoint, arm string) *draft {
	for _, d := range b.drafts {
		if d.model == m && d.endpoint == endpoint && d.batch.Arm == arm {
			return d
		}
	}
	d := &draft{model: m, endpoint: endpoint, batch: store.ProviderBatch{
		Token: strings.ToLower(rand.Text()[:16]), Service: m.BatchService(), Model: m.Name(), Arm: arm, State: store.BatchSending,
	}}
	b.drafts = append(b.drafts, d)
	return d
}

// customID names a call at the provider, in 60 of the 64 characters that Anthropic allows.
func customID(token string, key evidence.ID) string {
	return token + "-" + base64.RawURLEncoding.EncodeToString(key[:])
}

// keyIn returns the key in a custom ID, if that is of the batch with the token.
func keyIn(id, token string) (key evidence.ID, ours bool) {
	encoded, ours := strings.CutPrefix(id, token+"-")
	raw, err := base64.RawURLEncoding.DecodeString(encoded)
	if !ours || err != nil || len(raw) != len(key) {
		return key, false
	}
	return evidence.ID(raw), true
}

// send stores a draft and then sends it. A failure that leaves in doubt whether the
// provider has it is no error: the batch is looked for while it is awaited.
func (b *Batches) send(ctx context.Context, d *draft) error {
	b.drafts = slices.DeleteFunc(b.drafts, func(other *draft) bool { return other == d })
	for _, c := range d.calls {
		delete(b.drafted, c.Key)
	}
	s, batch := b.services[d.model], &d.batch
	before, err := s.api.list(ctx, "")
	if err != nil {
		return fatal(err)
	}
	batch.Requests, batch.SentMS = int64(len(d.calls)), before.now.UnixMilli()
	if err := b.config.Store.Write(func(tx *store.Tx) error { return tx.PutProviderBatch(batch, d.calls) }); err != nil {
		return fatal(err)
	}
	b.awaited[batch.Row] = batch.Cost

	err = s.api.create(ctx, d, b.save)
	refused, isRefusal := errors.AsType[*statusError](err)
	switch {
	case err == nil:
		batch.State = store.BatchSent
		if err := b.save(*batch); err != nil {
			return fatal(err)
		}
		b.say(sentNotice(*batch))
	case !isRefusal || !refused.definite():
		b.unsent[batch.Row] = err
	case refused.status == http.StatusRequestEntityTooLarge:
		if err := b.shrink(batch, s, refused.summary); err != nil {
			return fatal(err)
		}
	default:
		batch.Cost, err = 0, fmt.Errorf("the batch was refused: %w", err)
		return fatal(errors.Join(err, b.end(batch, ""), b.close(ctx, s.api, batch)))
	}
	return nil
}

// shrink ends a batch that the provider had no room for, and halves what later rounds send.
// The service is nil if this command has sent it nothing.
func (b *Batches) shrink(batch *store.ProviderBatch, s *service, why string) error {
	if s != nil {
		s.allowance = max(s.roundBytes/2, 1)
	}
	b.say(shrinkNotice(batch.Model, why))
	if batch.Requests > 1 {
		why = ""
	}
	batch.Cost = 0
	return b.end(batch, why)
}

func (b *Batches) save(batch store.ProviderBatch) error {
	return b.config.Store.Write(func(tx *store.Tx) error { return tx.UpdateProviderBatch(batch) })
}

// end marks a batch as collected. Its calls that have no reply are lost for a reason,
// which counts against their retries, or with none are taken as never sent.
func (b *Batches) end(batch *store.ProviderBatch, why string) error {
	batch.State = store.BatchCollected
	return b.config.Store.Write(func(tx *store.Tx) error {
		if err := tx.UpdateProviderBatch(*batch); err != nil {
			return err
		}
		if why == "" {
			return tx.ReleaseBatchedCalls(batch.Row)
		}
		return tx.LoseBatchedCalls(batch.Row, why)
	})
}
