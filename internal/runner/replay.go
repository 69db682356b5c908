package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/runner/session"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Replay is what came of driving an application through a run's recorded turns.
type Replay struct {
	Run string `json:"run"`
	// Arm is the one that was driven.
	Arm string `json:"arm"`
	// Stored is true if that is the arm as the run had it, so that the result is
	// evidence about the run.
	Stored bool `json:"stored"`
	// Traces counts those replayed, Differing those with a step that differs, and
	// Mismatches those steps.
	Traces     int `json:"traces"`
	Differing  int `json:"differing"`
	Mismatches int `json:"mismatches"`
	// Errors counts the traces that could not be replayed, and Error is one's cause.
	Errors   int     `json:"errors"`
	Error    string  `json:"error,omitempty"`
	SpentUSD float64 `json:"spent_usd"`
	// Examples are the first differing traces, in the dataset's order.
	Examples []Divergence `json:"examples"`
}

// Divergence is a trace whose replay differed.
type Divergence struct {
	Name       string             `json:"name"`
	Trace      evidence.ID        `json:"trace"`
	Mismatches int                `json:"mismatches"`
	First      session.Difference `json:"first"`

	order int
}

// mostExamples bounds the text that a replay holds.
const mostExamples = 100

// Replay drives an arm, as it now is, through the user's turns of every trace of
// a run, and compares the steps. It calls no participant and no judge.
func (r *Runner) Replay(ctx context.Context, run store.Run, arm string) (Replay, error) {
	job, subjects, err := r.replayJob(ctx, run, arm)
	if err == nil {
		err = job.executor.ReadyToReplay()
	}
	if err == nil {
		err = job.logTestRead(ctx, "replay")
	}
	if err != nil {
		return Replay{}, err
	}
	tally := &replayTally{Replay: Replay{Run: run.Name, Arm: arm, Stored: job.ranSameCode(run.Manifest)}}
	spent := r.ledger.Spent()
	err = r.each(ctx, len(subjects), func(ctx context.Context, i int) error {
		divergence, err := job.replay(ctx, subjects[i], tally.Stored)
		divergence.order = i
		return tally.add(divergence, err)
	})
	err = errors.Join(err, ctx.Err())
	tally.SpentUSD = (r.ledger.Spent() - spent).USD()
	return tally.Replay, err
}

// replayJob returns the job that drives an arm, and the traces of a run that still have their text.
func (r *Runner) replayJob(ctx context.Context, run store.Run, arm string) (*Job, []Subject, error) {
	r.options.Arms, r.options.Evaluations = []string{arm}, []string{run.Manifest.Evaluation}
	jobs, err := r.armJobs()
	if err != nil {
		return nil, nil, err
	}
	job := jobs[0]
	if job.target == nil {
		return nil, nil, notice.Errorf(notice.InvalidRequest, "arm %s is recorded, so there is nothing to call", arm).
			Advise("name the arm to drive with %s", notice.Against)
	}
	if err := job.load(ctx, map[string]dataset.Dataset{}); err != nil {
		return nil, nil, err
	}
	job.Run = run
	cells, err := r.store.UnforgottenExecutions(ctx, run.Row)
	subjects := make([]Subject, len(cells))
	for i, cell := range cells {
		subjects[i] = Subject{Execution: cell.Execution, Item: cell.Item}
	}
	return job, subjects, err
}

func (j *Job) replay(ctx context.Context, s Subject, keep bool) (d Divergence, err error) {
	st := j.runner.store
	item, err := st.Item(ctx, s.Item)
	if err != nil {
		return d, err
	}
	recorded, err := st.Execution(ctx, s.Execution)
	if err == nil {
		err = j.fillCase(ctx, item.Case)
	}
	if err != nil {
		return d, err
	}
	differences, err := j.executor.Replay(ctx, item.Case, recorded.Repeat, recorded)
	if err != nil {
		return d, err
	}
	if len(differences) > 0 {
		d = Divergence{Name: item.Name, Trace: recorded.Trace.ID(), Mismatches: len(differences), First: differences[0]}
	}
	if !keep {
		return d, nil
	}
	err = st.Write(func(tx *store.Tx) error { return tx.PutReplay(s.Execution, d.Mismatches) })
	if err != nil {
		return d, fatal(err)
	}
	return d, nil
}

type replayTally struct {
	mu sync.Mutex
	Replay
}

// add counts one replay, and returns its failure if that should stop the rest.
func (t *replayTally) add(d Divergence, failure error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if apparatus, ok := errors.AsType[*evidence.ApparatusError](failure); ok && apparatus.Fatal {
		return failure
	}
	if failure != nil {
		t.Errors, t.Error = t.Errors+1, secret.Scrub(notice.Describe(failure))
		return nil
	}
	t.Traces++
	if d.Mismatches > 0 {
		t.Differing, t.Mismatches = t.Differing+1, t.Mismatches+d.Mismatches
		at, _ := slices.BinarySearchFunc(t.Examples, d, func(a, b Divergence) int { return a.order - b.order })
		t.Examples = slices.Insert(t.Examples, at, d)[:min(len(t.Examples)+1, mostExamples)]
	}
	return nil
}
