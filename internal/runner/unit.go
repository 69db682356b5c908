package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Do makes and stores what a unit lacks. What was paid for is committed when it
// returns; the rest may be written behind. A failure of the unit alone is
// recorded, to be planned again; Do returns only what should stop the run.
//
// Once ctx is cancelled no further step begins, but the one under way finishes.
func (j *Job) Do(ctx context.Context, unit Unit) error {
	if ctx.Err() != nil || !j.rounds.isDue(unit) {
		return nil
	}
	defer j.countDone(unit)
	if unit.execution == 0 && j.target == nil && !j.Run.Manifest.Recorded {
		return nil // judging calls no application, so the case is left for an evaluation
	}
	calling := j.withOverhead(context.WithoutCancel(ctx), applicationStage)
	items, err := unit.decode()
	if err != nil {
		return j.record(unit, "", err)
	}
	execution, err := j.executionFor(calling, &unit, items)
	if err != nil {
		return j.record(unit, "", err)
	}
	for i, item := range items {
		if err := j.fillCase(calling, item.Case); err != nil {
			return j.record(unit, "", err)
		}
		view := j.view(item, execution)
		judging := j.withSiblings(calling, unit.items[i].graded, view, execution.Trace.Execution)
		for g, graded := range unit.items[i].graded {
			if graded || ctx.Err() != nil || j.rounds.hasFailed(unit, j.graders[g].name) {
				continue
			}
			at := place{Cell: store.Cell{Execution: unit.execution, Item: unit.items[i].row}, grading: j.gradings[g], of: unit.Case}
			if err := j.grade(judging, j.graders[g], at, view, execution.Trace.Execution); err != nil {
				if err := j.record(unit, j.graders[g].name, err); err != nil {
					return err
				}
			}
		}
	}
	return unit.stop
}

func (j *Job) view(item evidence.Item, execution evidence.Execution) evidence.View {
	view := evidence.NewView(item, execution)
	view.Recorded, view.Facts = j.Run.Manifest.Recorded, view.Facts.Given(j.Run.Manifest.Reported())
	if j.recording != nil {
		view.Facts &^= evidence.FactUnstated // the file has just been read, and says no more
	}
	view.Attachments = item.Case.Attachments // a recorded transcript may leave them out
	return view
}

func (u Unit) decode() ([]evidence.Item, error) {
	items := make([]evidence.Item, len(u.items))
	for i, pending := range u.items {
		if pending.body == nil {
			return nil, store.ErrForgotten
		}
		if err := json.Unmarshal(pending.body, &items[i]); err != nil {
			return nil, fatal(err)
		}
	}
	return items, nil
}

// executionFor returns the unit's execution, which it makes and commits if
// there is none.
func (j *Job) executionFor(ctx context.Context, unit *Unit, items []evidence.Item) (evidence.Execution, error) {
	s := j.runner.store
	switch {
	case unit.execution != 0:
		execution, err := s.Execution(ctx, unit.execution)
		if err == nil {
			err = j.fillSteps(ctx, execution.Trace.Steps)
		}
		return execution, err
	case j.Run.Manifest.Recorded:
		return evidence.Execution{}, notice.Errorf(notice.InvalidFile, "%s has no row for this case: add one, or leave the case out with where: under the dataset", j.Run.Manifest.Target.Address)
	}

	calling, batched := j.batchExecution(ctx, *unit, items[0].Case)
	defer batched.Close()
	calling, meter := call.WithMeter(calling)
	made, failure := j.executeRecorded(calling, items[0].Case, unit.Place)
	execution, stands, err := j.standing(ctx, *unit, items, made, failure == nil)
	if !stands {
		j.spendBehind(applicationStage, made.Paid())
		return made, cmp.Or(failure, err)
	}
	if stopsRun(failure) {
		unit.stop = failure
	}
	interrupted := execution.Facts.Has(evidence.FactOutage)
	if interrupted {
		j.runner.calls.Note(interruptedNote)
	}
	j.breakdown.observe(execution.Trace)
	if batched.Replied() {
		execution = asDirect(execution)
	}
	encoded := store.EncodeExecution(execution)
	spent := metered(made.Paid(), meter)
	spent.Results = 1
	var added bool
	err = s.Write(func(tx *store.Tx) (err error) {
		if unit.execution, added, err = tx.PutExecution(j.Run.Behaviour, unit.Case, j.slotFor(*unit, execution.Trace), encoded); err != nil {
			return err
		}
		if interrupted && added {
			if err := tx.SetAside(unit.execution, store.AsideInterrupted); err != nil {
				return err
			}
		}
		tx.Spend(j.Run.Row, applicationStage, spent)
		return cmp.Or(batched.Consume(tx), j.link(tx, *unit))
	})
	if err != nil {
		return execution, fatal(err)
	}
	if !added {
		// Another worker got there first, and its execution is the one to grade.
		return j.executionFor(ctx, unit, items)
	}
	return execution, nil
}

// slotFor says where an execution is kept. A reading that was lost is the apparatus's
// fault, so such a trace goes in a slot of this run's own, and the next run makes another.
// If the application failed too it stays, since a failure is never retried away.
func (j *Job) slotFor(unit Unit, trace evidence.Trace) int64 {
	lost := slices.ContainsFunc(trace.Observations, func(o evidence.Observation) bool {
		return o.Lost != "" && slices.Contains(trace.Gaps, o.Gap())
	})
	if !lost || trace.Execution.Failed() || trace.Execution == evidence.Interrupted {
		return unit.Slot
	}
	return -(int64(j.Run.Row)<<32 | unit.Slot)
}

// link gives the unit's rows of the run their execution.
func (j *Job) link(tx *store.Tx, unit Unit) error {
	return tx.Link(j.Run.Row, unit.Place, unit.execution)
}

// fillSteps reads the content of the steps' attachments.
func (j *Job) fillSteps(ctx context.Context, steps []evidence.Step) error {
	for _, step := range steps {
		if step.Attachment == nil {
			continue
		}
		// An imported trace may name a file that was never captured.
		if err := j.runner.store.FillAttachment(ctx, step.Attachment); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func fatal(err error) error { return &evidence.ApparatusError{Err: err, Fatal: true} }

// record stores why a stage of a unit is unfinished, and returns the failure if
// it should stop the run.
func (j *Job) record(unit Unit, stage string, failure error) error {
	if j.rounds.putsOff(unit, stage, failure) || errors.Is(failure, call.ErrDraining) {
		return nil
	}
	j.runner.failed.Add(1)
	message := []byte(secret.Scrub(notice.Describe(failure)))
	j.runner.store.WriteBehind(func(tx *store.Tx) error {
		return tx.PutRunError(j.Run.Row, unit.Place, stage, message)
	})
	if stopsRun(failure) {
		return failure
	}
	return nil
}

func stopsRun(failure error) bool {
	apparatus, ok := errors.AsType[*evidence.ApparatusError](failure)
	return ok && apparatus.Fatal
}
