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
// before any of them is paid for.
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
		if !mayBeNew(job) {
			continue
		}
		reordered, err := r.reorderedCriteria(ctx, job.Run.Manifest, runs)
		if err != nil {
			return err
		}
		criteria = append(criteria, reordered...)
	}
	criteria = slices.Compact(slices.Sorted(slices.Values(criteria)))
	if len(criteria) > 0 {
		r.options.Notify(notice.New(notice.JudgeReordered, notice.List(criteria), "%s", reordering(criteria)))
	}
	return nil
}

// reorderedCriteria goes by the evaluation's latest judged run, among runs that are newest
// first. A fresh checkout has none, and goes by its latest baseline or its saved calibrations.
func (r *Runner) reorderedCriteria(ctx context.Context, now evidence.Manifest, runs []store.Run) (criteria []string, _ error) {
	for _, run := range runs {
		if run.Manifest.Evaluation == now.Evaluation && len(run.Manifest.Criteria) > 0 {
			return now.ReorderedSince(run.Manifest), nil
		}
	}
	if r.options.Baselines != nil {
		for _, promoted := range slices.Backward(r.options.Baselines()) {
			if promoted.Evaluation == now.Evaluation {
				return now.ReorderedSince(promoted), nil
			}
		}
	}
	for _, c := range now.Criteria {
		saved, err := store.CalibrationsOf[calibratedJudge](ctx, r.store, c.Criterion.ID())
		if err != nil {
			return nil, err
		}
		has := func(judge evidence.ID) bool {
			return slices.ContainsFunc(saved, func(s *calibratedJudge) bool { return s.Judge == judge })
		}
		if !c.QuestionFirstID.IsZero() && has(c.QuestionFirstID) && !has(c.JudgeID) {
			criteria = append(criteria, c.Criterion.Name)
		}
	}
	return criteria, nil
}

// calibratedJudge is the part of a saved calibration that says whose it is.
type calibratedJudge struct {
	Judge evidence.ID `json:"judge"`
}
