package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// admit keeps the jobs that the project's goals and rounds allow. An arm that was
// asked for by name is refused where one that was not is skipped.
func (r *Runner) admit(jobs []*Job) (admitted []*Job, _ error) {
	var (
		reasons      []string
		skipped      = map[string][]string{}
		wrongDataset error
	)
	for _, job := range jobs {
		name := job.Run.Manifest.Arm
		arm, _ := r.project.Arms.Get(name)
		round, err := r.project.Membership(arm)
		why := r.whySkipped(name, round)
		switch {
		case err != nil:
		case round != nil && round.Dataset != job.evaluation.Dataset:
			wrongDataset = notice.Errorf(notice.Refused, "arm %s is in round %s, which is on the dataset %s and not %s: evaluate it on the round's dataset, or take it out of the round", name, round.ID, round.Dataset, job.evaluation.Dataset)
		case why != "" && len(r.options.Arms) == 0:
			if skipped[why] == nil {
				reasons = append(reasons, why)
			}
			skipped[why] = append(skipped[why], name)
		case round != nil && !round.IsOpen():
			err = yamlfile.At(notice.Errorf(notice.Refused, "%s: name an open round here, or none, to run the arm again", why), "round")
		case arm.Goal == "" && r.project.GoalPolicy.Requires(time.Now()):
			err = notice.Errorf(notice.Refused, "every run from %s must name a goal, says %s/policy.yaml: add goal to this arm", r.project.GoalPolicy.RequiredFrom, project.GoalsFolder)
		default:
			admitted = append(admitted, job)
		}
		if err != nil {
			return nil, r.project.Locate(yamlfile.At(err, "arms", name))
		}
	}
	for _, why := range reasons {
		if r.options.Notify != nil {
			arms := strings.Join(slices.Compact(skipped[why]), ", ")
			r.options.Notify(notice.New(notice.ArmSkipped, arms, "Skipped %s: %s.", arms, why))
		}
	}
	if len(admitted) == 0 {
		return nil, cmp.Or[error](wrongDataset, notice.Errorf(notice.Refused, "there is nothing to evaluate, as every arm was skipped: add an arm, or give one the open round"))
	}
	return admitted, nil
}

// whySkipped is empty for an arm that takes part in an evaluation of every arm.
// Own is the round that the arm names, if any.
func (r *Runner) whySkipped(arm string, own *project.Round) string {
	if own != nil && !own.IsOpen() {
		return fmt.Sprintf("round %s of %s is closed", own.ID, own.Goal)
	}
	for _, round := range r.project.Rounds {
		switch {
		case !round.IsOpen(), own != nil && own != round:
		case round.Retires(arm):
			return fmt.Sprintf("retired in round %s of %s", round.ID, round.Goal)
		case own == nil && slices.Contains(round.Carried, arm):
			return fmt.Sprintf("carried into round %s of %s with its stored run", round.ID, round.Goal)
		}
	}
	return ""
}
