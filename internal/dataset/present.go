package dataset

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
)

// PresentDigest returns the digest that [Loader.Load] would give a dataset, and stores
// nothing. A file that was read before is only hashed.
func (l *Loader) PresentDigest(ctx context.Context, spec ingest.DatasetSpec) (evidence.ID, error) {
	d, err := l.find(ctx, spec)
	if err != nil || d.Row != 0 {
		return d.Digest, err
	}
	var items []evidence.ID
	for row, err := range ingest.Items(l.dir, spec) {
		if err != nil {
			return evidence.ID{}, err
		}
		item, kept, err := l.itemOf(&row)
		if err != nil {
			return evidence.ID{}, err
		}
		if kept {
			items = append(items, item.ID)
		}
	}
	return Digest(items), nil
}
