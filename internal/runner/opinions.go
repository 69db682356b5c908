package runner

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/enact"
	"github.com/assay-eval/assay/internal/judge"
	"github.com/assay-eval/assay/internal/store"
)

// Judge builds a judge as a run would. It calls nothing, and is closed with the runner.
func (r *Runner) Judge(ctx context.Context, spec judge.Spec, criterion evidence.Criterion) (*judge.Adapter, error) {
	adapter, err := judge.New(ctx, spec, criterion, r.judgeEnv(r.scope))
	if err == nil {
		r.closers = append(r.closers, adapter.Close)
	}
	return adapter, err
}

// Subject locates a stored execution and the item to judge it by.
type Subject struct{ Execution, Item store.Row }

// Opinion is a verdict, and what it took to reach, whichever command paid.
type Opinion struct {
	evidence.Verdict
	store.Effort
}

// Opinions has a judge answer for stored traces, through the verdict cache and
// under the spending cap. It makes no run, so no arm's latest changes.
func (r *Runner) Opinions(ctx context.Context, adapter *judge.Adapter, criterion evidence.Criterion, subjects []Subject) ([]Opinion, error) {
	if err := adapter.Ready(); err != nil {
		return nil, fmt.Errorf("judge %s: %w", adapter.Name, err)
	}
	opinions := make([]Opinion, len(subjects))
	r.total.Add(int64(len(subjects)))
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Concurrency)
	defer context.AfterFunc(ctx, r.calls.Drain)()
	for i := 0; i < len(subjects) && going.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer r.done.Add(1)
			// A call in flight is paid for, so it is left to finish and be stored.
			opinions[i], err = r.opinion(context.WithoutCancel(ctx), adapter, criterion, subjects[i])
			return err
		})
	}
	err := group.Wait()
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("judge %s: %w\nThe verdicts so far are stored: run the command again to go on", adapter.Name, err)
	}
	return opinions, nil
}

func (r *Runner) opinion(ctx context.Context, adapter *judge.Adapter, criterion evidence.Criterion, s Subject) (_ Opinion, err error) {
	defer enact.Recover(&err)
	cache := &verdictCache{job: &Job{runner: r}}
	if err := r.store.Get(ctx, `SELECT case_id FROM items WHERE id = $1`, s.Item).Scan(&cache.of); err != nil {
		return Opinion{}, err
	}
	view, err := r.store.View(ctx, s.Execution, s.Item)
	if err != nil {
		return Opinion{}, err
	}
	verdict, err := adapter.Judge(judge.WithCache(ctx, cache), criterion, view)
	return Opinion{verdict, cache.effort}, err
}
