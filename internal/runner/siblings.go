package runner

import (
	"context"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
)

// peersOf returns an evaluation's criteria, of which a judge may ask several together.
func peersOf(evaluation project.Evaluation) []judge.Peer {
	peers := make([]judge.Peer, len(evaluation.Criteria))
	for i, c := range evaluation.Criteria {
		peers[i] = judge.Peer{Criterion: criterionOf(c), When: c.Spec.When, Judge: c.Spec.Judge}
	}
	return peers
}

// peersIn is [peersOf] for the evaluation that a run names, and is empty if there is none.
func (r *Runner) peersIn(name string) []judge.Peer {
	name, _, _ = strings.Cut(name, "@") // a label set's name may follow
	evaluation, _ := r.project.Evaluations.Get(name)
	return peersOf(evaluation)
}

// withSiblings returns the context in which to judge one trace. Graded says which of
// the job's graders have their result.
func (j *Job) withSiblings(ctx context.Context, graded []bool, view evidence.View, status evidence.ExecutionStatus) context.Context {
	return judge.WithSiblings(ctx, &verdictCache{job: j}, func(ctx context.Context) {
		for i, g := range j.graders {
			if !graded[i] && g.judge != nil && !g.judge.Exact {
				_, _ = g.verdict(ctx, view, status) // a fault is met again when the criterion is judged
			}
		}
	})
}
