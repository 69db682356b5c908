package dataset

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// SummaryOf describes the stored dataset with a digest, or returns [store.ErrNotFound].
func SummaryOf(ctx context.Context, st *store.Store, digest evidence.ID) (summary Summary, err error) {
	err = st.Get(ctx, `SELECT summary FROM datasets WHERE digest = $1`, digest[:]).Scan(store.ScanJSON(&summary))
	return summary, err
}
