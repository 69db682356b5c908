package dataset

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// SummaryOf describes the stored dataset with a digest, or returns [store.ErrNotFound].
func SummaryOf(ctx context.Context, st *store.Store, digest evidence.ID) (summary Summary, err error) {
	err = st.DatasetSummary(ctx, digest, &summary)
	return summary, err
}
