package dataset

import (
	"context"
	"iter"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// reading is one pass over a dataset's file.
type reading struct {
	// arm, if set, takes the rows of a recorded arm in the same file.
	arm *recorder

	survey  Survey
	items   []evidence.ID
	members []store.ItemRef
}

// pendingItem is an item on its way to the store, with the arm's row if it has one.
type pendingItem struct {
	store.NewItem
	ref      store.ItemRef
	recorded *recordedRow
}

func itemsAlone(rows iter.Seq2[ingest.Row, error]) iter.Seq2[ingest.Pair, error] {
	return func(yield func(ingest.Pair, error) bool) {
		for row, err := range rows {
			if !yield(ingest.Pair{Item: &row}, err) {
				return
			}
		}
	}
}

func (r *reading) readAll(ctx context.Context, l *Loader, pairs iter.Seq2[ingest.Pair, error]) error {
	batch := newBatch(l.store, r.put, func(p pendingItem) {
		r.items, r.members = append(r.items, p.ID), append(r.members, p.ref)
		if p.recorded != nil {
			r.arm.link(p.recorded)
		}
	})
	defer batch.abandon()
	for pair, err := range ingest.Ahead(pairs) {
		var p pendingItem
		kept := false
		if err == nil && pair.Item != nil {
			p.NewItem, kept, err = l.itemOf(pair.Item)
		}
		if err == nil && kept {
			err = r.survey.Add(*pair.Item, p.CaseID)
		}
		if err != nil {
			return err
		}
		if !kept {
			if pair.Recorded != nil {
				r.arm.strays++
			}
			continue
		}
		size := rowOverhead + p.Size()
		if pair.Recorded != nil {
			p.recorded = r.arm.encode(*pair.Recorded, []owner{{item: pair.Item.Item, caseID: p.CaseID}}, nil)
			size += p.recorded.size()
		}
		if err := batch.add(ctx, p, size); err != nil {
			return err
		}
	}
	return batch.finish()
}

// itemOf gives a row the loader's answer, if it uses a label set. A row that has
// none there, or whose case was forgotten, is not kept.
func (l *Loader) itemOf(row *ingest.Row) (item store.NewItem, kept bool, err error) {
	if l.answers != nil {
		if row.Item.Reference, err = l.answers.of(row.Item.Case.ID()); err != nil || row.Item.Reference.IsZero() {
			return item, false, err
		}
	}
	row.Item.Metadata = secret.ScrubColumns(row.Item.Metadata, row.Item.Case)
	item = store.EncodeItem(row.Item)
	return item, !l.forgotten[item.CaseID], nil
}

func (r *reading) put(tx *store.Tx, pending []pendingItem) error {
	items := make([]*store.NewItem, len(pending))
	for i := range pending {
		items[i] = &pending[i].NewItem
	}
	refs, err := tx.PutItems(items...)
	if err != nil {
		return err
	}
	var recorded []*recordedRow
	for i := range pending {
		p := &pending[i]
		p.ref = refs[i]
		if p.recorded != nil {
			p.recorded.items[0], recorded = p.ref, append(recorded, p.recorded)
		}
	}
	if len(recorded) == 0 {
		return nil
	}
	return r.arm.put(tx, recorded)
}
