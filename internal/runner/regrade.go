package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// ChangedVerdicts names a criterion or metric on which an earlier release gave the run a
// verdict that this one would not, or returns "". It calls nothing: checks are
// computed again, and a paid verdict must still be under its key.
func ChangedVerdicts(ctx context.Context, p *project.Project, s *store.Store, run store.Run) (criterion string, err error) {
	r, err := New(p, s, Options{Evaluations: []string{run.Manifest.Evaluation}})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	job, err := r.soleJob("", run.Manifest.Evaluation)
	if err == nil {
		err = job.load(ctx, map[string]dataset.Dataset{})
	}
	if err == nil {
		job.Run.Manifest.Reports = run.Manifest.Reports
		err = job.buildInstrument(ctx)
	}
	if err != nil {
		return "", err
	}
	reader := &Job{runner: r, Run: store.Run{Manifest: run.Manifest}}
	for _, then := range run.Manifest.Criteria {
		i := slices.IndexFunc(job.graders, func(g grader) bool { return g.judge != nil && g.criterion == then.Criterion })
		if i < 0 || !job.graders[i].judge.Versioned || job.graders[i].gradingOf(then.Generation) == then.Grading {
			continue
		}
		if same, err := reader.sameOutcomes(ctx, run.Row, then.Grading, job.graders[i]); err != nil || !same {
			return then.Criterion.Name, err
		}
	}
	// A metric that counts steps has lost its value where they were not reported.
	for _, then := range run.Manifest.Metrics {
		i := slices.IndexFunc(job.graders, func(g grader) bool { return g.metric != nil && g.name == then.Name })
		if i < 0 || run.Manifest.Rules == evidence.Rules || !job.graders[i].metric.AsksAbout.Any() {
			continue
		}
		if same, err := reader.sameOutcomes(ctx, run.Row, then.Grading, job.graders[i]); err != nil || !same {
			return then.Name, err
		}
	}
	return "", nil
}

// sameOutcomes reports whether a grader, paying for nothing, gives each outcome that a run has stored.
func (j *Job) sameOutcomes(ctx context.Context, run store.Row, grading evidence.ID, g grader) (bool, error) {
	s := j.runner.store
	results, err := s.RunOutcomes(ctx, run, grading)
	if err != nil {
		return false, err
	}
	ctx = judge.WithCache(ctx, paidVerdicts{s})
	for _, result := range results {
		item, errItem := s.Item(ctx, result.Item)
		execution, errExecution := s.Execution(ctx, result.Execution)
		if err := errors.Join(errItem, errExecution, j.fillCase(ctx, item.Case), j.fillSteps(ctx, execution.Trace.Steps)); err != nil {
			return false, err
		}
		outcome, err := g.outcome(ctx, j.view(item, execution), execution.Trace.Execution)
		if errors.Is(err, store.ErrNotFound) {
			return false, nil
		}
		if err != nil || outcome != result.Outcome {
			return false, err
		}
	}
	return true, nil
}

// outcome is what the store would hold as the outcome of the grader's result.
func (g grader) outcome(ctx context.Context, view evidence.View, status evidence.ExecutionStatus) (evidence.Outcome, error) {
	if g.metric != nil {
		measurement, err := g.measure(ctx, view)
		return measurement.StoredOutcome(), err
	}
	verdict, err := g.verdict(ctx, view, status)
	return verdict.Outcome, err
}

// paidVerdicts is the cache of verdicts, without the means to pay for one.
type paidVerdicts struct{ store *store.Store }

// Through returns [store.ErrNotFound] for a verdict that would have to be paid for.
func (c paidVerdicts) Through(ctx context.Context, lookup judge.Lookup, _ paidCall) (evidence.Verdict, error) {
	found, err := findVerdict(ctx, c.store, lookup)
	if err == nil && !found.served {
		err = store.ErrNotFound
	}
	return found.Verdict, err
}

// Has implements [judge.Cache].
func (c paidVerdicts) Has(ctx context.Context, lookup judge.Lookup) bool {
	found, _ := findVerdict(ctx, c.store, lookup) // what cannot be read is not served
	return found.served
}
