package runner

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// separateTimeouts gives an arm its own executions where another differs from it only
// by a longer timeout. They have one behaviour, and would otherwise share the first's.
func separateTimeouts(jobs []*Job) {
	longest := map[evidence.ID]time.Duration{}
	for _, job := range jobs {
		if behaviour := job.Run.Manifest.Behaviour; job.target != nil {
			longest[behaviour] = max(longest[behaviour], job.target.Timeout())
		}
	}
	for _, job := range jobs {
		job.apart = job.target != nil && job.target.Timeout() < longest[job.Run.Manifest.Behaviour]
	}
}

// findSlow adds to what the job sets aside the executions that a lower timeout would have ended.
func (j *Job) findSlow(ctx context.Context) error {
	if j.target == nil || j.Run.Behaviour == 0 {
		return nil
	}
	slow, err := tooSlow(ctx, j.runner.store, j.reuse(), j.target.Timeout())
	if err != nil {
		return err
	}
	listed := map[store.Row]bool{}
	for _, e := range j.aside {
		listed[e.Row] = true
	}
	for _, e := range slow {
		if !listed[e.Row] {
			j.aside = append(j.aside, storedFailure{e, store.AsideSlow})
		}
	}
	j.onceSlow, err = j.runner.store.LatestSetAside(ctx, j.Run.Behaviour, store.AsideSlow)
	return err
}

// tooSlow lists the reusable executions that may not fit a timeout. The timeout bounds
// each turn and only their total is stored, so one that took longer still fits if a run
// with a timeout as low holds it.
func tooSlow(ctx context.Context, s *store.Store, of store.Reuse, timeout time.Duration) ([]store.PlacedExecution, error) {
	if timeout == 0 {
		return nil, nil
	}
	slow, err := s.ReusableSlow(ctx, of, timeout)
	if err != nil || len(slow) == 0 {
		return nil, err
	}
	runs, err := s.Runs(ctx)
	if err != nil {
		return nil, err
	}
	var asStrict []store.Row
	for _, run := range runs {
		if was := run.Manifest.TimeoutMS; run.Behaviour == of.Behaviour && was > 0 && was <= timeout.Milliseconds() {
			asStrict = append(asStrict, run.Row)
		}
	}
	return s.ReusableSlow(ctx, of, timeout, asStrict...)
}
