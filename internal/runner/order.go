package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// Order describes runs that have begun, for other processes to carry out. It
// holds no code, address or secret: a worker has its own, and see [Join].
type Order struct {
	Stage Stage               `json:"stage"`
	Runs  []OrderedRun        `json:"runs"`
	Cap   evidence.Microunits `json:"cap"`
	// Commit is the project's git commit, if it is in a repository.
	Commit      string      `json:"commit"`
	Redactor    evidence.ID `json:"redactor,omitzero"`
	Unversioned bool        `json:"unversioned"`
	// Locks are those that must stay taken until the order is concluded.
	Locks []string `json:"locks"`
}

// OrderedRun is one run of an [Order], as it stood at the start.
type OrderedRun struct {
	Name string `json:"name"`
	Arm  string `json:"arm"`
	// Pending counts the rows to do, and Unrun those with no execution among them.
	Pending int `json:"pending"`
	Unrun   int `json:"unrun"`
	// Calls is true if the arm's target may be called.
	Calls bool `json:"calls"`
	// Shares is true if another run of the order may make the same executions.
	Shares bool `json:"shares"`
	// Proven is true if the application had already been seen to work.
	Proven bool `json:"proven"`
}

// Delegate is [Runner.Start] for jobs that workers will do. It needs no key.
func (r *Runner) Delegate(ctx context.Context) (Order, []*Job, error) {
	r.delegated = true
	jobs, err := r.Start(ctx)
	if err != nil {
		return Order{}, nil, err
	}
	order := Order{
		Stage: r.options.Stage, Cap: r.ledger.Limit(), Commit: gitSHA(ctx, r.project.Dir),
		Redactor: r.calls.RedactorID(), Unversioned: slices.ContainsFunc(jobs, (*Job).hasUnversioned),
	}
	for _, job := range jobs {
		order.Locks = append(order.Locks, store.RunLock(job.Run.Manifest.Behaviour))
		order.Runs = append(order.Runs, OrderedRun{
			Name: job.Run.Name, Arm: job.Run.Manifest.Arm, Pending: job.pending, Unrun: job.unrun,
			Calls: job.target != nil, Proven: job.breakdown.alive,
			Shares: slices.ContainsFunc(jobs, func(other *Job) bool { return other != job && other.Run.Behaviour == job.Run.Behaviour }),
		})
	}
	return order, jobs, nil
}

// storedJob returns a run of an order as a job with no adapters yet.
func (r *Runner) storedJob(ctx context.Context, ordered OrderedRun) (*Job, error) {
	run, err := r.store.Run(ctx, ordered.Name)
	if err != nil {
		return nil, err
	}
	job := &Job{Run: run, runner: r, instrument: &instrument{}, pending: ordered.Pending, unrun: ordered.Unrun}
	if err := job.readRejudging(ctx, run.Row); err != nil {
		return nil, err
	}
	for _, id := range gradingsOf(run.Manifest) {
		row, err := r.store.Grading(ctx, id)
		if err != nil {
			return nil, err
		}
		job.gradings = append(job.gradings, row)
	}
	return job, nil
}

// gradingsOf lists a run's columns of results in the order of its graders.
func gradingsOf(manifest evidence.Manifest) (ids []evidence.ID) {
	for _, criterion := range manifest.Criteria {
		ids = append(ids, criterion.Grading)
	}
	for _, metric := range manifest.Metrics {
		ids = append(ids, metric.Grading)
	}
	return ids
}

// Conclude is [Runner.Finish] for an order whose workers have stopped. Any
// process may call it, as it builds no adapter. It returns why the work ended
// early, or nil.
func Conclude(ctx context.Context, p *project.Project, s *store.Store, order Order, accounts []Account, stop error) (cause, err error) {
	r, err := New(p, s, Options{Stage: order.Stage})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for _, account := range accounts {
		for _, note := range account.Notes {
			r.calls.Note(note)
		}
	}
	jobs := make([]*Job, len(order.Runs))
	for i, ordered := range order.Runs {
		if jobs[i], err = r.storedJob(ctx, ordered); err != nil {
			return nil, err
		}
		if ordered.Calls {
			stop = errors.Join(stop, jobs[i].discardBroken(ctx, i, ordered.Proven, accounts))
		}
	}
	_, err = r.Finish(ctx, jobs, stop)
	if stopped, ok := errors.AsType[*Stopped](err); ok {
		return stopped.Cause, nil
	}
	return nil, err
}
