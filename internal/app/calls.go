package app

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// Calls is part of every request that may call an application or a model.
// A zero field leaves the project's setting.
type Calls struct {
	Concurrency int
	// MaxCostUSD caps what the whole operation spends.
	MaxCostUSD float64
	// Watch may be nil.
	Watch Watcher
}

// Watcher is called when an operation begins its calls, and stop when they have ended.
// In between, any goroutine may call current. The calls are made under the context
// that it returns: cancelling it lets those in flight finish and be stored.
type Watcher func(ctx context.Context, current func() Progress) (_ context.Context, stop func())

// Progress is how far the calls have come, in rows of the runs.
type Progress struct {
	Total, Done, Errors int64
	SpentUSD            float64
	// Batched counts the calls in the providers' batches that are being waited for, and
	// Answered those of them that are done.
	Batched, Answered int64
}

// Stopped is the error of work that ended early. All that was done is stored.
type Stopped = runner.Stopped

// Forecast says what some work would call and cost.
type Forecast = runner.Forecast

// RunForecast is the part of a [Forecast] for one arm and evaluation.
type RunForecast = runner.RunForecast

func progressOf(p runner.Progress) Progress {
	return Progress{Total: p.Total, Done: p.Done, Errors: p.Errors, SpentUSD: p.Spent.USD(), Batched: p.Batched, Answered: p.Answered}
}

// watch hands the work to the request's watcher, if it has one.
func (c Calls) watch(ctx context.Context, current func() runner.Progress) (_ context.Context, stop func()) {
	if c.Watch == nil {
		return ctx, func() {}
	}
	return c.Watch(ctx, func() Progress { return progressOf(current()) })
}

// withRunner gives use a runner under the request's limits, and closes it afterwards.
// An operation that makes calls uses [App.withCalls].
func (a *App) withRunner(ctx context.Context, calls Calls, options runner.Options, use func(*runner.Runner, *results.Store) error) error {
	p, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	options.Concurrency, options.MaxCostUSD = calls.Concurrency, calls.MaxCostUSD
	r, err := runner.New(p, st.Store, options)
	if err != nil {
		return err
	}
	return errors.Join(use(r, st), r.Close())
}

// withCalls is [App.withRunner] with the request's watcher. If use fails, the error
// says what was spent, since no run may hold it.
func (a *App) withCalls(ctx context.Context, calls Calls, options runner.Options, use func(context.Context, *runner.Runner) error) error {
	options.Notify = a.notify
	return a.withRunner(ctx, calls, options, func(r *runner.Runner, _ *results.Store) error {
		ctx, stop := calls.watch(ctx, r.Progress)
		defer stop()
		err := use(ctx, r)
		if spent := r.Progress().Spent; err != nil && spent > 0 {
			return notice.Wrap(err).Advise("This command spent %s", prose.Money(spent.USD()))
		}
		return err
	})
}

// forecastEach adds up what some work on each of the runs would cost.
func (a *App) forecastEach(ctx context.Context, calls Calls, runs []Run, of func(*runner.Runner, Run) (runner.RunForecast, error)) (total Forecast, _ error) {
	err := a.withRunner(ctx, calls, runner.Options{}, func(r *runner.Runner, _ *results.Store) (err error) {
		each := make([]runner.RunForecast, len(runs))
		for i, run := range runs {
			if each[i], err = of(r, run); err != nil {
				return err
			}
		}
		total = r.Total(each)
		return nil
	})
	return total, err
}
