package app

import (
	"context"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/runner/batch"
	"github.com/assay-eval/assay/notice"
)

// CancelledBatches is the result of [App.CancelProviderBatches].
type CancelledBatches struct {
	// Batches is empty if none was under way.
	Batches []BatchOutcome `json:"batches"`
	// Shared is true if the store is one that workers can use.
	Shared bool `json:"-"`
}

// BatchOutcome is what became of a provider's batch that was to be cancelled.
type BatchOutcome = batch.Outcome

// CancelProviderBatches stops the providers' batches of some arms, or of all, and waits
// for them to end. The replies that were made are kept for the next evaluation.
func (a *App) CancelProviderBatches(ctx context.Context, arms []string, calls Calls) (CancelledBatches, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return CancelledBatches{}, err
	}
	result := CancelledBatches{Shared: st.Server() != nil}
	err = a.withCalls(ctx, calls, runner.Options{Arms: arms}, func(ctx context.Context, r *runner.Runner) (err error) {
		result.Batches, err = r.CancelBatches(ctx)
		return err
	})
	return result, err
}

// refuseProviderBatches keeps from workers, which know nothing of providers' batches,
// an evaluation that asks for them or whose calls may be in one.
func (a *App) refuseProviderBatches(ctx context.Context, request EvaluateRequest) error {
	if request.Batch {
		return notice.Errorf(notice.InvalidRequest, "a provider does the work of a batch, so workers have no part in it").
			Advise("give %s or %s", notice.Batch, notice.Distributed)
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	unfinished, err := batch.Unfinished(ctx, st.Store, request.Arms)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	arm := unfinished[0].Arm
	return notice.Errorf(notice.Refused, "calls of arm %s are in a provider's batch, and workers would pay for them again", arm).
		Advise("collect them with %s, or cancel them with %s", notice.Eval.On().With(notice.Arm, arm), notice.Eval.On().Set(notice.Cancel).With(notice.Arm, arm))
}
