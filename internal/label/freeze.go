package label

import (
	"context"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// Freeze puts a run's present verdicts in a frame, as its first draw would, and draws nothing.
// After that, an edit to the judge is known to have come after the labels of a recorded file.
func Freeze(ctx context.Context, st *store.Store, t *results.Table, criterion string) error {
	design, err := sampling.NewDesign(ctx, st, criterion, t)
	if err != nil || len(design.Unframed()) == 0 {
		return err
	}
	q := &Queue{store: st, design: design}
	return q.freeze(ctx, Default)
}
