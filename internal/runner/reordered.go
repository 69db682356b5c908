package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// ExplainReordering says why the judges of some criteria count as new, and gives both
// ways on. It returns "" for no criteria, and else sentences that follow a line break.
func ExplainReordering(criteria []string) string {
	if len(criteria) == 0 {
		return ""
	}
	return "\n" + reordering(criteria)
}

func reordering(criteria []string) string {
	return fmt.Sprintf("Built-in judges now read the material before the question, which costs less and makes a new judge for %s. "+
		"To keep the former one with its verdicts, write prompt_order: question_first under run: in assay.yaml. "+
		"Or judge each arm again, then promote the baseline again and freeze any contract again. Labels count either way.", notice.List(criteria))
}

// notifyReordered tells of the judges that are new only by the order of their prompts,
// before any of them is paid for. It goes by the latest judged run of each evaluation,
// or in a store that has none by the latest baseline.
func (r *Runner) notifyReordered(ctx context.Context, jobs []*Job) error {
	mayBeNew := func(j *Job) bool {
		return j.pending > 0 && slices.ContainsFunc(j.Run.Manifest.Criteria, func(c evidence.GradedCriterion) bool { return !c.QuestionFirstID.IsZero() })
	}
	if r.options.Notify == nil || !slices.ContainsFunc(jobs, mayBeNew) {
		return nil
	}
	runs, err := r.store.Runs(ctx)
	if err != nil {
		return err
	}
	var criteria []string
	for _, job := range jobs {
		if now := job.Run.Manifest; mayBeNew(job) {
			criteria = append(criteria, now.ReorderedSince(r.lastJudged(runs, now.Evaluation))...)
		}
	}
	if criteria = slices.Compact(slices.Sorted(slices.Values(criteria))); len(criteria) > 0 {
		r.options.Notify(notice.New(notice.JudgeReordered, notice.List(criteria), "%s", reordering(criteria)))
	}
	return nil
}

// lastJudged takes runs that are newest first. It returns the zero manifest if there is none.
func (r *Runner) lastJudged(runs []store.Run, evaluation string) evidence.Manifest {
	for _, run := range runs {
		if run.Manifest.Evaluation == evaluation && len(run.Manifest.Criteria) > 0 {
			return run.Manifest
		}
	}
	if r.options.Baselines != nil {
		for _, promoted := range slices.Backward(r.options.Baselines()) {
			if promoted.Evaluation == evaluation {
				return promoted
			}
		}
	}
	return evidence.Manifest{}
}
