package batch

import (
	"context"
	"time"

	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

const (
	// arrivalTime is how long a provider may take to list what it was sent.
	arrivalTime = time.Minute
	// clockSlack covers the difference between the clocks of a provider's servers.
	clockSlack = time.Minute
)

// ownership says whether a provider's batch is a stored one.
type ownership int

const (
	notOurs ownership = iota
	// mayBeOurs cannot be settled until the batch has ended.
	mayBeOurs
	isOurs
)

// find looks at the provider for a batch whose ID was never heard. It gives the batch
// its ID, or ends it once it is sure not to have arrived, or else returns the
// provider's batches that may yet turn out to be it.
func (b *Batches) find(ctx context.Context, provider api, batch *store.ProviderBatch) (candidates []string, _ error) {
	if !provider.mayExist(*batch) {
		return nil, b.neverArrived(batch)
	}
	sent := time.UnixMilli(batch.SentMS)
	var began time.Time
	for after, more := "", true; more; {
		listed, err := provider.list(ctx, after)
		if err != nil {
			return nil, err
		}
		if began.IsZero() {
			began = listed.now
		}
		more = listed.more && len(listed.batches) > 0
		for _, remote := range listed.batches {
			after = remote.id
			if remote.created.Before(sent.Add(-clockSlack)) {
				more = false
				continue
			}
			owner, err := b.whose(ctx, provider, *batch, remote)
			switch {
			case err != nil:
				return nil, err
			case owner == isOurs:
				batch.State, batch.RemoteID = store.BatchSent, remote.id
				return nil, b.save(*batch)
			case owner == mayBeOurs:
				candidates = append(candidates, remote.id)
			}
		}
	}
	if len(candidates) > 0 || began.Before(b.sendingEnded(*batch, began).Add(arrivalTime)) {
		return candidates, nil
	}
	return nil, b.neverArrived(batch)
}

// sendingEnded returns a time by which a batch's request had ended, however slow it was: when
// this command first missed the batch, or else the request's timeout.
func (b *Batches) sendingEnded(batch store.ProviderBatch, now time.Time) time.Time {
	if _, missed := b.firstMissed[batch.Row]; !missed {
		b.firstMissed[batch.Row] = now
	}
	timedOut := time.UnixMilli(batch.SentMS).Add(call.DefaultTimeout)
	if timedOut.Before(b.firstMissed[batch.Row]) {
		return timedOut
	}
	return b.firstMissed[batch.Row]
}

func (b *Batches) whose(ctx context.Context, provider api, batch store.ProviderBatch, remote remoteBatch) (ownership, error) {
	known, err := b.config.Store.HasProviderBatch(ctx, remote.id)
	if known || err != nil {
		return notOurs, err
	}
	return provider.whose(ctx, batch, remote)
}

// neverArrived frees a batch's calls. It counts against their retries only if this
// command saw the sending fail, and not if a process died.
func (b *Batches) neverArrived(batch *store.ProviderBatch) error {
	why := ""
	if failure := b.unsent[batch.Row]; failure != nil {
		why = "it could not be sent: " + failure.Error()
	}
	batch.Cost = 0
	return b.end(batch, why)
}
