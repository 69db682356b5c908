package goal

import (
	"context"
	"errors"
	"time"

	"github.com/assay-eval/assay/internal/store"
)

// Lock waits until no other process is changing the project's rounds or baselines.
// A change must be decided on files that were read after it returned.
func Lock(ctx context.Context, st *store.Store) (release func(), err error) {
	patience := time.After(time.Minute)
	for {
		if release, err = st.Lock(ctx, "decisions"); !errors.Is(err, store.ErrLocked) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-patience:
			return nil, errors.New("another assay has been changing a round or a baseline for a minute: try again when it has finished")
		case <-time.After(20 * time.Millisecond):
		}
	}
}
