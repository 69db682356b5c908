package runner

import (
	"slices"

	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/notice"
)

// useReference turns the jobs on a label set's dataset into jobs against its
// answers, and drops the others. Their runs get an evaluation of their own, so
// that an arm's latest run stays the one on its usual reference.
func (r *Runner) useReference(jobs []*Job) ([]*Job, error) {
	var datasets []string
	for _, job := range jobs {
		datasets = append(datasets, job.evaluation.Dataset)
	}
	set, err := dataset.FindAnswerSet(r.project.Dir, r.options.Reference, datasets...)
	if err != nil {
		return nil, err
	}
	if err := r.loader.UseAnswers(set); err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(job *Job) bool { return job.evaluation.Dataset != set.Dataset })
	for _, job := range jobs {
		manifest := &job.Run.Manifest
		if job.earlier != nil && manifest.Recorded {
			return nil, notice.Errorf(notice.InvalidRequest, "run %s was read from a file: name its arm, which must still be in the project", job.earlier.Name)
		}
		manifest.Evaluation, manifest.LabelSet = manifest.Evaluation+"@"+set.Name, &set.LabelSet
	}
	if r.delegated {
		return nil, notice.Errorf(notice.InvalidRequest, "workers cannot score against a label set").
			Advise("run the arms with them, and then %s here", notice.Judge.With(notice.Reference, set.Name))
	}
	return jobs, nil
}
