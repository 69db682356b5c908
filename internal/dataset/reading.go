package dataset

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// reading is what one pass over a dataset's file has stored.
type reading struct {
	survey Survey
	items  []evidence.ID
	made   origins
}

// pendingItem is an item on its way to the store.
type pendingItem struct {
	origin
	item store.NewItem
}

func (r *reading) readAll(ctx context.Context, l *Loader, spec ingest.DatasetSpec) error {
	batch := newBatch(l.store, putItems, func(p pendingItem) {
		r.items, r.made.rows = append(r.items, p.item.ID), append(r.made.rows, p.origin)
	})
	defer batch.abandon()
	for row, err := range readAhead(ingest.Items(l.dir, spec)) {
		if err != nil {
			return err
		}
		if l.answers != nil {
			if row.Item.Reference, err = l.answers.of(row.Item.Case.ID()); err != nil {
				return err
			}
			if row.Item.Reference.IsZero() {
				continue
			}
		}
		item := store.EncodeItem(row.Item)
		if l.forgotten[item.CaseID] {
			continue
		}
		if err := r.survey.Add(row, item.CaseID); err != nil {
			return err
		}
		if err := batch.add(ctx, pendingItem{r.made.describe(row, item.CaseID), item}, item.Size()); err != nil {
			return err
		}
	}
	return batch.finish()
}

func putItems(tx *store.Tx, pending []pendingItem) error {
	items := make([]*store.NewItem, len(pending))
	for i := range pending {
		items[i] = &pending[i].item
	}
	refs, err := tx.PutItems(items...)
	for i, ref := range refs {
		pending[i].ItemRef = ref
	}
	return err
}
