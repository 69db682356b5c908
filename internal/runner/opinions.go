package runner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Judge builds a judge as a run of an evaluation would. It calls nothing, and is closed
// with the runner. With no evaluation, the criterion is asked together with no other.
func (r *Runner) Judge(ctx context.Context, evaluation string, spec judge.Spec, criterion evidence.Criterion) (*judge.Adapter, error) {
	return r.judgeAmong(ctx, r.peersIn(evaluation), spec, criterion)
}

func (r *Runner) judgeAmong(ctx context.Context, peers []judge.Peer, spec judge.Spec, criterion evidence.Criterion) (*judge.Adapter, error) {
	env := r.judgeEnv(r.scope)
	env.Peers = peers
	adapter, err := judge.New(ctx, spec, criterion, env)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, adapter.Close)
	return adapter, r.useCode(ctx, adapter.ID, adapter.Code())
}

// Reviewer builds the judge by which a model reviews whole traces. It calls nothing.
func (r *Runner) Reviewer(model string, needs evidence.Fields) (*judge.Adapter, error) {
	return judge.NewReviewer(model, needs, r.judgeEnv(r.scope))
}

// Subject locates a stored execution and the item to judge it by.
type Subject struct {
	Execution, Item store.Row
	// Versus, if set, is the execution whose output a pairwise judge reads as answer a.
	Versus store.Row
}

// Opinion is a verdict, and what it took to reach, whichever command paid.
type Opinion struct {
	evidence.Verdict
	store.Effort
}

// Opinions has a judge answer for some of a run's traces, through the verdict
// cache and under the spending cap. It makes no run, and changes none.
func (r *Runner) Opinions(ctx context.Context, of store.Run, adapter *judge.Adapter, criterion evidence.Criterion, subjects []Subject) ([]Opinion, error) {
	if err := adapter.Ready(); err != nil {
		return nil, fmt.Errorf("judge %s: %w", adapter.Name, err)
	}
	// The job has no row, so that the run is not charged.
	job := &Job{runner: r, Run: store.Run{Manifest: of.Manifest}}
	opinions := make([]Opinion, len(subjects))
	err := r.eachInRounds(ctx, len(subjects), func(ctx context.Context, i int) (err error) {
		opinions[i], err = job.opinion(ctx, adapter, criterion, subjects[i])
		return err
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, notice.Wrap(fmt.Errorf("judge %s: %w", adapter.Name, err)).Advise("The verdicts so far are stored: run the command again to go on")
	}
	return opinions, nil
}

func (j *Job) opinion(ctx context.Context, adapter *judge.Adapter, criterion evidence.Criterion, subject Subject) (_ Opinion, err error) {
	defer subprocess.RecoverWithStack(&err)
	of, err := j.runner.store.CaseOfItem(ctx, subject.Item)
	if err != nil {
		return Opinion{}, err
	}
	cache := &verdictCache{job: j, of: of}
	view, err := j.viewOf(ctx, subject)
	if err != nil {
		return Opinion{}, err
	}
	verdict, err := adapter.Judge(judge.WithCache(ctx, cache), criterion, view)
	return Opinion{verdict, cache.effort}, err
}

func (j *Job) viewOf(ctx context.Context, subject Subject) (view evidence.View, err error) {
	s := j.runner.store
	item, err := s.Item(ctx, subject.Item)
	if err != nil {
		return view, err
	}
	execution, err := s.Execution(ctx, subject.Execution)
	if err == nil {
		err = cmp.Or(j.fillCase(ctx, item.Case), j.fillSteps(ctx, execution.Trace.Steps))
	}
	view = j.view(item, execution)
	if err != nil || subject.Versus == 0 {
		return view, err
	}
	other, err := s.Execution(ctx, subject.Versus)
	return judge.Pair(view, other.Trace.Output(), view.Output), err
}
