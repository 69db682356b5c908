package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

const (
	// The pause between looks at a batch grows by half each time.
	firstPause, longestPause = 50 * time.Millisecond, 30 * time.Second
	// mostFailures is how many looks in a row may fail, as on a laptop that has just woken.
	mostFailures = 20
	// resultsLast is how long the providers keep results.
	resultsLast = 29 * 24 * time.Hour
)

// collectEarlier takes one look at each batch that earlier commands left, whether or
// not this one needs it. Trouble with one is only told, since the work may not need it.
func (b *Batches) collectEarlier(ctx context.Context) error {
	open, err := b.config.Store.OpenProviderBatches(ctx)
	if err != nil {
		return err
	}
	for _, batch := range open {
		now, err := b.look(ctx, batch.Row, false)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			b.say(troubleNotice(batch, err))
		case !isOver(batch) && isOver(now.ProviderBatch):
			b.config.Ledger.Add(now.Cost)
		}
	}
	return nil
}

func isOver(batch store.ProviderBatch) bool {
	return batch.State == store.BatchCollected || batch.State == store.BatchClosed
}

// wait returns once every awaited batch has been collected, by this command or another.
func (b *Batches) wait(ctx context.Context) error {
	defer b.waiting.Store(0)
	if len(b.awaited) > 0 {
		b.say(patienceNotice())
	}
	return b.follow(ctx, slices.Sorted(maps.Keys(b.awaited)), false, func(batch sighting) {
		b.hold(-b.awaited[batch.Row])
		b.config.Ledger.Add(batch.Cost)
		b.cancelled = b.cancelled || batch.Cancelled
		delete(b.awaited, batch.Row)
	})
}

// follow looks at some batches until each is over, and then gives it to ended. If it is
// to cancel them, it also leaves those that cannot be told from someone else's.
func (b *Batches) follow(ctx context.Context, rows []store.Row, cancel bool, ended func(sighting)) error {
	var endedCalls int64
	failures := map[store.Row]int{}
	for pause := firstPause; ; pause = min(pause+pause/2, longestPause) {
		var left []store.Row
		var calls, answered int64
		for _, row := range rows {
			batch, err := b.look(ctx, row, cancel)
			switch {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case err == nil:
				delete(failures, row)
			case isLasting(err) || failures[row] == mostFailures:
				return fmt.Errorf("%s: %w", nameOf(batch.ProviderBatch), err)
			default:
				failures[row]++
				b.say(troubleNotice(batch.ProviderBatch, err))
			}
			if isOver(batch.ProviderBatch) || cancel && len(batch.candidates) > 0 {
				ended(batch)
				endedCalls += batch.Requests
				continue
			}
			left, calls, answered = append(left, row), calls+batch.Requests, answered+batch.answered
		}
		rows = left
		if len(rows) == 0 {
			return nil
		}
		b.waiting.Store(endedCalls + calls)
		b.answered.Store(endedCalls + answered)
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// isLasting reports whether looking again cannot help.
func isLasting(err error) bool {
	apparatus, ok := errors.AsType[*evidence.ApparatusError](err)
	return ok && apparatus.Fatal || notice.CodeOf(err) == notice.NotFound || hasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

// sighting is a batch as one look left it.
type sighting struct {
	store.ProviderBatch
	answered int64
	// candidates are the provider's batches under way of which any may be this one.
	candidates []string
}

// look takes a batch as far as it can go now.
func (b *Batches) look(ctx context.Context, row store.Row, cancel bool) (seen sighting, err error) {
	release, err := b.lock(ctx)
	if err != nil {
		return seen, err
	}
	defer release()
	if seen.ProviderBatch, err = b.config.Store.ProviderBatch(ctx, row); err != nil || seen.State == store.BatchClosed {
		return seen, err
	}
	batch := &seen.ProviderBatch
	m := b.config.Models.OfBatchService(batch.Service, batch.Model)
	if m == nil {
		return seen, b.unreachable(batch, cancel, errors.New("no model record has the provider and base_url that it was sent to"))
	}
	provider, err := newAPI(m, b.config.Calls)
	if err == nil && batch.State == store.BatchSending {
		batch.Cancelled = cancel
		seen.candidates, err = b.find(ctx, provider, batch)
	}
	if err == nil && batch.State == store.BatchSent {
		seen.answered, err = b.check(ctx, m, provider, batch, cancel)
		if hasStatus(err, http.StatusNotFound) {
			return seen, b.unreachable(batch, cancel, fmt.Errorf("the provider does not know it, so check that the key is the one that sent it (%w)", err))
		}
	}
	if err == nil && batch.State == store.BatchCollected {
		err = b.close(ctx, provider, batch)
	}
	return seen, err
}

// check asks after a batch, and collects it if it has ended.
func (b *Batches) check(ctx context.Context, m *model.Model, provider api, batch *store.ProviderBatch, cancel bool) (answered int64, _ error) {
	remote, err := provider.get(ctx, batch.RemoteID)
	if err != nil {
		return 0, err
	}
	batch.Cancelled = remote.cancelled
	switch {
	case remote.ended:
		return remote.answered, b.collect(ctx, m, provider, batch, remote)
	case cancel && !remote.cancelled:
		return remote.answered, provider.cancel(ctx, batch.RemoteID)
	}
	return remote.answered, nil
}

// unreachable gives up a batch on request, or once its results are gone in any case.
// Until then its calls are not sent again, since they may have been paid for.
func (b *Batches) unreachable(batch *store.ProviderBatch, cancel bool, cause error) error {
	if !cancel && time.Since(time.UnixMilli(batch.SentMS)) < resultsLast {
		return notice.Errorf(notice.NotFound, "%w", cause).Advise("To give it up: %s", cancelAction(*batch))
	}
	b.say(notice.New(notice.BatchTrouble, batch.Arm, "Gave up %s: %v.", nameOf(*batch), cause))
	batch.Cost, batch.Cancelled = 0, cancel
	if err := b.end(batch, ""); err != nil {
		return err
	}
	batch.State = store.BatchClosed
	return b.save(*batch)
}

// close deletes what the provider keeps of a collected batch. If it cannot, the next command tries again.
func (b *Batches) close(ctx context.Context, provider api, batch *store.ProviderBatch) error {
	gone, err := provider.remove(ctx, *batch)
	if err != nil {
		b.say(notice.New(notice.BatchTrouble, batch.Arm, "The provider's copy of %s was not deleted, and the next evaluation will try again: %v", nameOf(*batch), err))
	}
	if !gone {
		return nil
	}
	batch.State = store.BatchClosed
	return b.save(*batch)
}
