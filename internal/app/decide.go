package app

import (
	"context"
	"errors"
	"time"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// evaluator reads the runs, baselines and label sets as they now stand. Its reads of
// the test split are logged under the purpose.
func (a *App) evaluator(ctx context.Context, purpose string) (*project.Project, *goal.Evaluator, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	evaluator, err := goal.Open(ctx, p, st, purpose)
	return p, evaluator, err
}

// decision is the sole right to change the project's rounds and baselines. Its App,
// project and evaluator were read after any earlier change had ended.
type decision struct {
	app       *App
	project   *project.Project
	evaluator *goal.Evaluator
	release   func()
}

// decide waits until no other process is changing rounds or baselines. The caller releases the decision.
func (a *App) decide(ctx context.Context, operation notice.Operation) (d decision, err error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return d, err
	}
	if d.release, err = lockDecisions(ctx, st.Store); err != nil {
		return d, err
	}
	if d.app, err = a.Reload(); err == nil {
		d.project, d.evaluator, err = d.app.evaluator(ctx, string(operation))
	}
	if err != nil {
		d.release()
	}
	return d, err
}

func lockDecisions(ctx context.Context, st *store.Store) (release func(), err error) {
	timeout := time.After(time.Minute)
	for {
		release, err = st.Lock(ctx, "decisions")
		if !errors.Is(err, store.ErrLocked) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout:
			return nil, notice.Errorf(notice.Locked, "another assay has been changing a round or a baseline for a minute: try again when it has finished")
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// PromoteRequest asks for a run to become the baseline.
type PromoteRequest struct {
	// Name is an arm or a run, and Evaluation chooses among an arm's runs.
	Name, Evaluation string
	// Reason is a sentence.
	Reason string
	// Goal is by default the arm's.
	Goal string
}

// Promote writes a run's results to a new baseline's file. It refuses a run that is
// incomplete, out of date, or not accepted by its goal's contract.
func (a *App) Promote(ctx context.Context, request PromoteRequest) (*baseline.Baseline, error) {
	d, err := a.decide(ctx, notice.RunPromote)
	if err != nil {
		return nil, err
	}
	defer d.release()
	run, err := d.app.runNamed(ctx, request.Name, request.Evaluation)
	if err != nil {
		return nil, err
	}
	return d.evaluator.Promote(ctx, run, baseline.Promotion{Reason: request.Reason, Goal: request.Goal})
}
