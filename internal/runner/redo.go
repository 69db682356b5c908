package runner

import (
	"context"
	"errors"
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
func (j *Job) planRejudging(ctx context.Context, last *store.Run) error {
	s := j.runner.store
	j.rejudging.scope = j.runner.options.rejudges()
	if j.rejudging.scope != "" {
		return s.Get(ctx, `SELECT COALESCE(MAX(id), 0) FROM verdicts`).Scan(&j.rejudging.lastVerdict)
	}
	if last == nil || last.State == store.RunComplete {
		return nil
	}
	return j.readRejudging(ctx, last.Row)
}

func (j *Job) readRejudging(ctx context.Context, run store.Row) error {
	err := j.runner.store.Get(ctx, `SELECT scope, last_verdict FROM rejudgings WHERE run = $1`, run).Scan(&j.rejudging.scope, &j.rejudging.lastVerdict)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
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
	return tx.Exec(`
		INSERT INTO rejudgings (run, last_verdict, scope) VALUES ($1, $2, $3)
		ON CONFLICT (run) DO UPDATE SET last_verdict = excluded.last_verdict, scope = excluded.scope`,
		j.Run.Row, j.rejudging.lastVerdict, j.rejudging.scope)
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
	s := j.runner.store
	var redone evidence.Redone
	err := s.Get(ctx, `
		SELECT COUNT(*), COALESCE(SUM(failures), 0) FROM (
			SELECT COUNT(DISTINCT a.execution) AS failures FROM set_aside a CROSS JOIN run_rows r
			WHERE a.behaviour = $1 AND a.reason = $2 AND r.run = $3 AND r.case_id = a.case_id AND r.slot = a.slot AND r.execution > a.execution
			GROUP BY a.case_id, a.slot) places`,
		j.Run.Behaviour, string(store.AsideRedo), j.Run.Row).Scan(&redone.Executions, &redone.Failures)
	if err != nil {
		return err
	}
	for _, grading := range j.gradings {
		var verdicts int
		err := s.Get(ctx, `
			SELECT COUNT(*) FROM redone_results x CROSS JOIN items i CROSS JOIN run_rows r
			WHERE x.grading = $1 AND i.id = x.item AND r.run = $2 AND r.case_id = i.case_id AND r.item = x.item AND r.execution = x.execution`,
			grading, j.Run.Row).Scan(&verdicts)
		if err != nil {
			return err
		}
		redone.Verdicts += verdicts
	}
	j.Run.Manifest.Redone = redone
	return nil
}
