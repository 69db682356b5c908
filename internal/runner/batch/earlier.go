package batch

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Collect waits for the unfinished batches of some arms, for work that cannot be done in
// rounds. From then on calls take the replies that are stored, and none is put off.
func (b *Batches) Collect(ctx context.Context, arms []string) error {
	if err := b.collectEarlier(ctx); err != nil {
		return err
	}
	unfinished, err := Unfinished(ctx, b.config.Store, arms)
	if err != nil {
		return err
	}
	for _, batch := range unfinished {
		b.beginWaiting(batch)
	}
	b.roundless = true
	return b.wait(ctx)
}

// SayUnused tells of the replies that this command collected and made no result of, since
// they are on the provider's bill and in no run's spending.
func (b *Batches) SayUnused(ctx context.Context) error {
	for _, row := range slices.Sorted(maps.Keys(b.replies)) {
		unused, err := b.config.Store.UnusedReplies(ctx, row)
		if err != nil {
			return err
		}
		if unused == 0 {
			continue
		}
		batch, err := b.config.Store.ProviderBatch(ctx, row)
		if err != nil {
			return err
		}
		b.say(unusedNotice(batch, unused, batch.Cost*evidence.Microunits(unused)/evidence.Microunits(max(b.replies[row], unused))))
	}
	return nil
}
