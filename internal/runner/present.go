package runner

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// Present is what an evaluation would measure if it began now.
type Present struct {
	Manifest evidence.Manifest
	// Unversioned is true if assay cannot tell when the application, a judge or a
	// metric changes.
	Unversioned bool
	// GraderFiles has the digest of each file that a judge or a metric loads and does not declare.
	GraderFiles map[string]evidence.ID
	// Needs has what the judge of each criterion reads.
	Needs map[string]evidence.Fields
}

// Describe returns the manifest that a run of the arm would have now, and calls
// nothing. With no arm, it describes only the dataset and the instrument.
func Describe(ctx context.Context, p *project.Project, s *store.Store, arm, evaluation string) (_ Present, err error) {
	r, err := New(p, s, Options{Arms: []string{arm}, Evaluations: []string{evaluation}})
	if err != nil {
		return Present{}, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	job, err := r.soleJob(arm, evaluation)
	if err == nil {
		err = job.load(ctx, map[string]dataset.Dataset{})
	}
	if err == nil {
		err = job.setInstrument(ctx)
	}
	if err != nil {
		return Present{}, err
	}
	needs := map[string]evidence.Fields{}
	for _, g := range job.graders {
		if g.judge != nil {
			needs[g.name] = g.needs()
		}
	}
	files, err := job.graderFiles(ctx)
	return Present{job.Run.Manifest, job.hasUnversioned(), files, needs}, err
}

func (r *Runner) soleJob(arm, evaluation string) (*Job, error) {
	if arm != "" {
		jobs, err := r.armJobs()
		if err != nil {
			return nil, err
		}
		return jobs[0], nil
	}
	chosen, err := choose("evaluation", r.project.Evaluations, []string{evaluation})
	if err != nil {
		return nil, err
	}
	manifest := evidence.Manifest{Evaluation: evaluation, Split: chosen[0].Spec.Split}
	return &Job{Run: store.Run{Manifest: manifest}, runner: r, evaluation: chosen[0].Spec}, nil
}
