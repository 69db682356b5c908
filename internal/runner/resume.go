package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// previousRun is the last run of a job's arm and evaluation, if it was of the
// same behaviour.
type previousRun struct {
	*store.Run
	// resumed is true if the user asked to continue the command that made it.
	resumed bool
}

func (r *Runner) previousRuns(ctx context.Context, jobs []*Job) ([]previousRun, error) {
	previous := make([]previousRun, len(jobs))
	unfinished := map[string]bool{}
	for i, job := range jobs {
		last, manifest := job.earlier, job.Run.Manifest
		if last == nil {
			runs, err := r.store.RunsOf(ctx, manifest.Arm)
			if err != nil {
				return nil, err
			}
			at := slices.IndexFunc(runs, func(run store.Run) bool { return run.Manifest.Evaluation == manifest.Evaluation })
			if at < 0 || !job.ranSameCode(runs[at].Manifest) {
				continue
			}
			last = &runs[at]
		}
		previous[i].Run = last
		unfinished[last.Scope] = unfinished[last.Scope] || last.State != store.RunComplete
	}
	// The arms that an interrupted command did finish are not paid for again.
	for i, last := range previous {
		previous[i].resumed = r.options.Resume && last.Run != nil && unfinished[last.Scope]
	}
	return previous, nil
}

// inherit decides what the job takes over: which generation of executions, and
// whether it continues the previous run or makes a new one.
func (j *Job) inherit(ctx context.Context, last previousRun) error {
	r := j.runner
	j.Run.Scope = r.scope
	if last.resumed {
		j.Run.Scope = last.Scope
	}
	if r.options.Stage == JudgeOnly {
		j.replaced = last.Run // nil if a recorded arm's file now has other outputs
	}
	if err := j.setInstrument(ctx); err != nil {
		return err
	}

	switch {
	case j.recording != nil:
	case j.earlier != nil, last.resumed:
		j.Run.Behaviour = last.Behaviour
	case j.executor.Versioned && !r.options.Fresh:
		latest, err := r.store.LatestBehaviour(ctx, j.executionsKey())
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		j.Run.Behaviour = latest.Row
	}

	if err := j.planRejudging(ctx, last.Run); err != nil {
		return err
	}
	if err := j.planAskingAgain(ctx, last.Run); err != nil {
		return err
	}
	if err := j.findAside(ctx); err != nil {
		return err
	}
	if err := j.findRelaxed(ctx); err != nil {
		return err
	}
	if err := j.findSlow(ctx); err != nil {
		return err
	}

	if last.Run == nil || r.options.Fresh {
		return nil
	}
	if !last.resumed && last.State == store.RunOpen && j.earlier == nil && j.hasUnversioned() {
		if r.project.HasGiven { // a test or a notebook's cell must be able to run again as it is
			return nil
		}
		return j.askIfPaid(ctx, *last.Run)
	}
	if j.continues(last) {
		j.Run.Row, j.Run.Name, j.Run.Created, j.Run.Reused = last.Row, last.Name, last.Created, last.Reused
		for _, note := range last.Notes {
			j.note(note)
		}
	}
	return nil
}

func (j *Job) hasUnversioned() bool {
	return j.unversioned || j.executor != nil && !j.executor.Versioned
}

// continues reports whether the job is the rest of the previous run.
func (j *Job) continues(last previousRun) bool {
	was, now := last.Manifest, j.Run.Manifest
	sameRows := last.Behaviour == j.Run.Behaviour && was.Evaluation == now.Evaluation && was.DatasetDigest == now.DatasetDigest &&
		was.Split == now.Split && was.Sample == now.Sample && was.Seed == now.Seed && was.Repeats == now.Repeats
	switch {
	// Importing again costs nothing, and may bring other verdicts or labels.
	case !sameRows, j.recording != nil && last.State == store.RunComplete:
		return false
	// The previous run keeps the executions and the verdicts that this one replaces.
	case len(j.aside) > 0, len(was.Criteria) > 0 && j.runner.options.RedoUnknown:
		return false
	case j.earlier != nil && len(was.Criteria)+len(was.Metrics) == 0:
		return true
	case last.State == store.RunComplete && !j.keepsGradings(was):
		return false
	default:
		return was.Instrument() == now.Instrument() && (last.resumed || last.State == store.RunOpen && !j.unversioned)
	}
}

// askIfPaid refuses to choose between old results and paying again, unless the
// run that was cut short holds nothing.
func (j *Job) askIfPaid(ctx context.Context, last store.Run) error {
	size, err := j.runner.store.RunSize(ctx, last.Row)
	if err != nil || size.Executed == 0 {
		return err
	}
	cutShort := notice.Errorf(notice.Ambiguous, "run %s of arm %s was cut short with %d of %d rows run, and assay cannot tell whether the code has changed since",
		last.Name, last.Manifest.Arm, size.Executed, size.Rows)
	return cutShort.Advise("Pass %s to keep that work, or %s to start again. With version: or sources: declared, it resumes by itself", notice.Resume, notice.Fresh)
}
