package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// An outage leaves no execution, with one exception: if a check already fails on
// what was seen, the interrupted execution is kept. It is set aside at once, so that
// the next run makes another. That one takes its place only if it shows the same
// violations, since a violation must not be retried away.

const interruptedNote = "Some cases broke a rule and then met an outage. Those failures stand, and their other criteria are UNKNOWN. " +
	"The next eval runs them again, and takes the new result if it breaks the same rules."

// interruptions are the interrupted executions that earlier runs kept. They are read
// once, when the first case has been run.
type interruptions struct {
	once sync.Once
	rows map[store.Place]store.Row
	err  error
}

// violation is a grader that fails an item of a unit, by their positions.
type violation struct{ item, grader int }

// standing returns the execution that counts for a unit: the one just made, or an
// earlier one whose violations it lacks. It reports false if there is none to store.
// Whole says that the new one ended in no error.
func (j *Job) standing(ctx context.Context, unit Unit, items []evidence.Item, made evidence.Execution, whole bool) (_ evidence.Execution, ok bool, _ error) {
	if !whole && !made.Facts.Has(evidence.FactOutage) {
		return made, false, nil
	}
	earlier, found, err := j.interruptedBefore(ctx, unit)
	if err != nil || !found && whole {
		return made, err == nil, err
	}
	shown := j.violations(ctx, items, made, evidence.Crashed)
	if !whole && len(shown) > 0 {
		// A check of the state may fail only because the work was not done yet.
		if err := j.executor.AddStartReadings(ctx, items[0].Case, made.Repeat, &made.Trace); err != nil {
			return made, false, err
		}
		made.Latency = evidence.NoLatency
		shown = j.violations(ctx, items, made, evidence.Interrupted)
	}
	isGone := func(v violation) bool { return !slices.Contains(shown, v) }
	if found && slices.ContainsFunc(j.violations(ctx, items, earlier, evidence.Interrupted), isGone) {
		return earlier, true, nil
	}
	return made, whole || len(shown) > 0, nil
}

// violations lists what a check finds fault with, if an execution is taken to have
// crashed or been interrupted. Neither costs a call.
func (j *Job) violations(ctx context.Context, items []evidence.Item, execution evidence.Execution, status evidence.ExecutionStatus) (found []violation) {
	for i, item := range items {
		view := j.view(item, execution)
		for g, grader := range j.graders {
			if grader.metric != nil {
				continue
			}
			verdict, err := grader.verdict(ctx, view, status)
			if err == nil && (verdict.Violation || status == evidence.Interrupted && verdict.Outcome == evidence.Fail) {
				found = append(found, violation{i, g})
			}
		}
	}
	return found
}

func (j *Job) interruptedBefore(ctx context.Context, unit Unit) (_ evidence.Execution, found bool, _ error) {
	s, kept := j.runner.store, &j.interruptions
	kept.once.Do(func() { kept.rows, kept.err = j.readInterruptions(ctx) })
	row, found := kept.rows[unit.Place]
	if !found || kept.err != nil {
		return evidence.Execution{}, false, kept.err
	}
	execution, err := s.Execution(ctx, row)
	if errors.Is(err, store.ErrForgotten) {
		return execution, false, nil
	}
	if err != nil {
		return execution, false, err
	}
	return execution, true, j.fillSteps(ctx, execution.Trace.Steps)
}

func (j *Job) readInterruptions(ctx context.Context) (map[store.Place]store.Row, error) {
	interrupted, err := j.runner.store.LatestSetAside(ctx, j.Run.Behaviour, store.AsideInterrupted)
	latest := map[store.Place]store.Row{}
	for _, execution := range interrupted {
		latest[execution.Place] = execution.Row
	}
	return latest, err
}
