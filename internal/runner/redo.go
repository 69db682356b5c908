package runner

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/store"
)

// The scopes of a rejudging.
const (
	allVerdicts        = "all"
	unreadableVerdicts = "unreadable"
)

// rejudging says which cached verdicts a run asks for again: those in its scope that
// were stored before it was requested. The zero rejudging asks for none.
type rejudging struct {
	scope       string
	lastVerdict store.Row
}

func (a rejudging) covers(stored store.StoredVerdict) bool {
	return stored.Row <= a.lastVerdict && (a.scope == allVerdicts || judge.Unreadable(stored.Verdict))
}

// rejudges returns the scope of the rejudging that the options ask for, or "".
func (o Options) rejudges() string {
	switch {
	case o.Stage == RunOnly:
		return ""
	case o.Fresh:
		return allVerdicts
	case o.RedoUnknown:
		return unreadableVerdicts
	}
	return ""
}

// planRejudging takes the options' rejudging, or else that of a previous run that did not finish.
func (j *Job) planRejudging(ctx context.Context, last *store.Run) (err error) {
	j.rejudging.scope = j.runner.options.rejudges()
	if j.rejudging.scope != "" {
		j.rejudging.lastVerdict, err = j.runner.store.LastVerdict(ctx)
		return err
	}
	if last == nil || last.State == store.RunComplete {
		return nil
	}
	return j.readRejudging(ctx, last.Row)
}

func (j *Job) readRejudging(ctx context.Context, run store.Row) (err error) {
	j.rejudging.scope, j.rejudging.lastVerdict, err = j.runner.store.Rejudging(ctx, run)
	return err
}

// putRejudging stores the run's rejudging, and makes its generations the ones that later runs reuse.
func (j *Job) putRejudging(tx *store.Tx) error {
	if j.rejudging.scope == "" {
		return nil
	}
	for _, criterion := range j.Run.Manifest.Criteria {
		if err := tx.PutGeneration(criterion.Criterion.ID(), criterion.Generation); err != nil {
			return err
		}
	}
	return tx.PutRejudging(j.Run.Row, j.rejudging.scope, j.rejudging.lastVerdict)
}

// placeResults completes the key of a grader's results with the generations of its code
// and criterion. Judging again begins a generation, so earlier runs keep their results.
func (r *Runner) placeResults(ctx context.Context, g *grader) error {
	owner, code := g.code()
	if err := r.useCode(ctx, owner, code); err != nil {
		return err
	}
	g.grading = code.Cover(g.grading)
	g.firstGrading = g.grading
	if g.judge == nil || g.judge.Exact {
		return nil
	}
	var ordered bool
	g.generation, ordered = r.orderedGenerations[g.criterion.ID()]
	if !ordered {
		count, err := r.store.Generations(ctx, g.criterion.ID())
		if err != nil {
			return err
		}
		g.generation = max(count-1, 0)
		if r.options.rejudges() != "" {
			g.generation++
		}
	}
	g.grading = g.gradingOf(g.generation)
	return nil
}

// gradingOf returns the key of the grader's results in one generation of its criterion.
func (g grader) gradingOf(generation int) evidence.ID {
	if generation == 0 {
		return g.firstGrading
	}
	return evidence.Hash("grading again", []any{g.firstGrading, generation})
}

// keepsGradings reports whether the job's results go where those of an earlier run are.
func (j *Job) keepsGradings(earlier evidence.Manifest) bool {
	return slices.Equal(gradingsOf(earlier), gradingsOf(j.Run.Manifest))
}

// countRedone enters in the manifest how much of the run stands in for results that
// were redone on request, by this run or by an earlier one.
func (j *Job) countRedone(ctx context.Context) error {
	redone, err := j.runner.store.CountRedone(ctx, j.Run, j.gradings)
	if err != nil {
		return err
	}
	j.Run.Manifest.Redone = redone
	return nil
}
