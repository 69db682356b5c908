package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/version"
	"github.com/assay-eval/assay/notice"
)

// Team is what a worker's runner has in common with those of other workers.
type Team struct {
	Ledger call.Ledger
	Pacer  call.Pacer
}

// Join builds an order's jobs from the worker's own project and environment. It
// refuses unless they would do and measure exactly what the runs' manifests say.
// The runner must be closed.
func Join(ctx context.Context, p *project.Project, s *store.Store, order Order, team Team, concurrency int) (*Runner, []*Job, error) {
	r, err := New(p, s, Options{Stage: order.Stage, Concurrency: concurrency, team: team})
	if err != nil {
		return nil, nil, err
	}
	jobs, err := r.join(ctx, order)
	if err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	return r, jobs, nil
}

func (r *Runner) join(ctx context.Context, order Order) (jobs []*Job, err error) {
	if r.calls.RedactorID() != order.Redactor {
		return nil, notice.Errorf(notice.Mismatch, "this checkout's redact: differs from the run's")
	}
	// A fingerprint cannot see into unversioned code, so the commit stands in.
	if commit := gitSHA(ctx, r.project.Dir); order.Unversioned && order.Commit != "" && commit != "" && commit != order.Commit {
		return nil, notice.Errorf(notice.Mismatch, "the run has unversioned code from commit %.12s, and this checkout is at %.12s: check out the run's commit", order.Commit, commit)
	}
	for _, ordered := range order.Runs {
		job, err := r.storedJob(ctx, ordered)
		if err != nil {
			return nil, err
		}
		if err := job.rebuild(ctx, ordered); err != nil {
			return nil, fmt.Errorf("run %s: %w", ordered.Name, err)
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func (j *Job) rebuild(ctx context.Context, ordered OrderedRun) error {
	r, manifest := j.runner, j.Run.Manifest
	if manifest.AssayVersion != version.String() {
		return notice.Errorf(notice.Mismatch, "it was planned by assay %s, and this is assay %s: install the same version on both", manifest.AssayVersion, version.String())
	}
	evaluations, err := choose("evaluation", r.project.Evaluations, []string{manifest.Evaluation})
	if err != nil {
		return err
	}
	r.takeGenerations(manifest)
	j.evaluation, j.shares = evaluations[0].Spec, ordered.Shares
	if err := r.store.DatasetSummary(ctx, manifest.DatasetDigest, &j.dataset.Summary); err != nil {
		return err
	}
	if ordered.Calls {
		if err := j.rebuildTarget(ctx); err != nil {
			return err
		}
	}
	if err := j.buildInstrument(ctx); err != nil {
		return err
	}
	planned := gradingsOf(manifest)
	for i, g := range j.graders {
		if i >= len(planned) || g.grading != planned[i] {
			return mismatch("criterion or metric " + g.name)
		}
	}
	if len(j.graders) != len(planned) {
		return mismatch("list of criteria and metrics")
	}
	if err := j.ready(); err != nil {
		return err
	}
	return j.projectCosts(ctx)
}

func (j *Job) rebuildTarget(ctx context.Context) error {
	r, manifest := j.runner, j.Run.Manifest
	r.options.Arms, r.options.Evaluations = []string{manifest.Arm}, []string{manifest.Evaluation}
	own, err := r.armJobs()
	if err != nil {
		return err
	}
	j.target = own[0].target
	if j.target != nil {
		if err := j.setExecutor(); err != nil {
			return err
		}
	}
	if j.executor == nil || j.executor.Behaviour != manifest.Behaviour {
		return mismatch("arm " + manifest.Arm)
	}
	return r.useCode(ctx, manifest.Behaviour, j.executor.Code())
}

func mismatch(part string) error {
	return notice.Errorf(notice.Mismatch, "its fingerprint cannot be matched, as this checkout's %s differs", part)
}

// Drain ends every wait for a retry, when the work is stopped.
func (r *Runner) Drain() { r.calls.Drain() }

// inTeam reports whether other processes work on the same runs.
func (r *Runner) inTeam() bool { return r.options.team != Team{} }

// claim waits until no other worker is paying for the same thing.
func (r *Runner) claim(ctx context.Context, key evidence.ID) (release func(), err error) {
	for {
		release, err = r.store.Lock(ctx, "pay-"+key.String())
		if !errors.Is(err, store.ErrLocked) {
			return release, err
		}
	}
}
