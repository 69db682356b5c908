package batch

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/store"
)

// Outcome is what became of a batch that was to be cancelled.
type Outcome struct {
	// ID is the provider's, and is empty if the batch never arrived or cannot be identified.
	ID    string `json:"id"`
	Arm   string `json:"arm"`
	Model string `json:"model"`
	Calls int64  `json:"calls"`
	// Cancelled is false if the batch had ended already, or if there are Candidates.
	Cancelled bool `json:"cancelled"`
	// CostUSD is that of the replies that were made all the same, which are kept.
	CostUSD float64 `json:"cost_usd"`
	// Candidates are the provider's batches that may be this one, or someone else's. They were left alone.
	Candidates []string `json:"candidates"`
}

// Unfinished lists the batches that are not collected yet: those of some arms, or all.
func Unfinished(ctx context.Context, st *store.Store, arms []string) ([]store.ProviderBatch, error) {
	open, err := st.OpenProviderBatches(ctx)
	return slices.DeleteFunc(open, func(batch store.ProviderBatch) bool {
		return isOver(batch) || len(arms) > 0 && !slices.Contains(arms, batch.Arm)
	}), err
}

// Cancel stops the unfinished batches of some arms, or all, and collects what they have done.
func (b *Batches) Cancel(ctx context.Context, arms []string) (outcomes []Outcome, _ error) {
	unfinished, err := Unfinished(ctx, b.config.Store, arms)
	if err != nil {
		return nil, err
	}
	rows := make([]store.Row, len(unfinished))
	for i, batch := range unfinished {
		rows[i] = batch.Row
	}
	err = b.follow(ctx, rows, true, func(batch sighting) {
		outcome := Outcome{ID: batch.RemoteID, Arm: batch.Arm, Model: batch.Model, Calls: batch.Requests, Candidates: batch.candidates}
		if isOver(batch.ProviderBatch) {
			outcome.Cancelled, outcome.CostUSD = batch.Cancelled, batch.Cost.USD()
		}
		outcomes = append(outcomes, outcome)
	})
	return outcomes, err
}
