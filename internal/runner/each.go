package runner

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// each does n pieces of work that belong to no plan, side by side, and counts them
// as progress. It starts no more after an error, which it returns, or once ctx ends.
// A call in flight is paid for, so it is left to finish and be stored.
func (r *Runner) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	r.total.Add(int64(n))
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Concurrency)
	defer context.AfterFunc(ctx, r.calls.Drain)()
	for i := 0; i < n && going.Err() == nil; i++ {
		group.Go(func() error {
			defer r.done.Add(1)
			return do(context.WithoutCancel(ctx), i)
		})
	}
	return group.Wait()
}
