package runner

import (
	"context"
	"errors"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

const (
	// leastCrashes is how many equal crashes, and nothing else, mean a broken set-up.
	leastCrashes = 5
	// probes is how many more cases are then tried, spread over the rest, in case
	// the dataset merely begins with its hard ones.
	probes = 16
)

// breakdown tells an application that is not working at all from one that fails
// on some cases. The second is behaviour; the first must not be scored.
type breakdown struct {
	mu      sync.Mutex
	crashes int
	message string
	// alive is set once an execution has ended in any other way.
	alive bool
}

func (b *breakdown) observe(trace evidence.Trace) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if trace.Execution != evidence.Crashed {
		b.alive = true
		return
	}
	message := trace.Steps[len(trace.Steps)-1].Text
	b.alive = b.alive || b.crashes > 0 && outage.WithoutIDs(message) != outage.WithoutIDs(b.message)
	b.crashes, b.message = b.crashes+1, message
}

func (b *breakdown) suspected() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.alive && b.crashes >= leastCrashes
}

// recallBreakdown starts the job's watch from the executions that it reuses. Crashes
// alone, as a run that was killed may have left, do not show that the application works.
// None of the job's units may be under way.
func (j *Job) recallBreakdown(ctx context.Context) error {
	if j.target == nil {
		return nil
	}
	works, err := j.runner.store.SeenWorking(ctx, j.Run)
	j.breakdown.crashes, j.breakdown.alive = 0, works
	if err != nil || works {
		return err
	}
	err = j.eachExecution(ctx, func(_ store.Row, trace evidence.Trace) bool {
		j.breakdown.observe(trace)
		return !j.breakdown.alive
	})
	if errors.Is(err, store.ErrForgotten) {
		j.breakdown.alive, err = true, nil // its message may have been another
	}
	return err
}

// discardBreakdown takes the crashes of a broken set-up out of the run, and sets
// them aside so that no later run is served them. A crash stands if it is also
// in a run in which the application worked.
func (j *Job) discardBreakdown() error {
	if !j.breakdown.suspected() {
		return nil
	}
	err := j.runner.store.Write(func(tx *store.Tx) error {
		crashes, err := tx.UnconfirmedCrashes(j.Run)
		if err != nil {
			return err
		}
		for _, crash := range crashes {
			if err := tx.SetAside(crash, store.AsideBroken); err != nil {
				return err
			}
		}
		return tx.UnlinkAll(j.Run.Row)
	})
	if err != nil {
		return err
	}
	return notice.Errorf(notice.BrokenSetup, "arm %s failed in the same way on all %d cases tried, so its set-up is broken and nothing was scored:\n%s",
		j.Run.Manifest.Arm, j.breakdown.crashes, j.breakdown.message)
}
