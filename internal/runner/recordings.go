package runner

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
)

// recordings are the model calls of one repeat of one case. They are written behind,
// and so are durable once the execution that made them is.
type recordings struct {
	job *Job
	at  store.Place
	// from is the first generation that may be reused.
	from int
}

// key adds the repeat, so that repeats stay independent.
func (r recordings) key(call evidence.ID) evidence.ID {
	return evidence.Hash("call of a repeat", []any{call, r.at.Slot})
}

// Find implements [relay.Recordings].
func (r recordings) Find(ctx context.Context, key evidence.ID) ([]byte, error) {
	return r.job.runner.store.RecordedCall(ctx, r.at.Case, r.key(key), r.from)
}

// Keep implements [relay.Recordings].
func (r recordings) Keep(key evidence.ID, recording []byte) {
	generation := r.job.Run.Manifest.AskingAgain.Generation
	r.job.runner.store.WriteBehind(func(tx *store.Tx) error { return tx.PutRecordedCall(r.at.Case, r.key(key), generation, recording) })
}

// Drop implements [relay.Recordings].
func (r recordings) Drop(key evidence.ID) {
	r.job.runner.store.WriteBehind(func(tx *store.Tx) error { return tx.DeleteRecordedCall(r.at.Case, r.key(key)) })
}

// Pass implements [relay.Recordings].
func (r recordings) Pass(ctx context.Context, key evidence.ID, usage evidence.Usage) {
	s := r.job.runner.store
	key = r.key(key)
	// This serves only a piece of advice, which is not worth an error.
	if made, _ := s.CallWasMade(ctx, r.at.Case, key); !made {
		s.WriteBehind(func(tx *store.Tx) error { return tx.PutMadeCall(r.at.Case, key) })
	} else if r.from == 0 {
		r.job.repeated.calls.Add(1)
		r.job.repeated.cost.Add(int64(usage.Cost))
	}
}

// repeatedCalls counts the model calls that were paid for again for want of reuse_calls.
type repeatedCalls struct{ calls, cost atomic.Int64 }

// executeRecorded carries out a case with the recordings of its model calls at hand.
func (j *Job) executeRecorded(ctx context.Context, c evidence.Case, at store.Place) (evidence.Execution, error) {
	if !j.target.IsFunction() {
		return j.execute(ctx, c, int(at.Slot))
	}
	from, err := j.firstGeneration(ctx, at)
	if err != nil {
		return evidence.Execution{}, fatal(err)
	}
	ctx = relay.WithRecordings(ctx, recordings{j, at, from})
	result, err := j.execute(ctx, c, int(at.Slot))
	if !errors.Is(err, relay.ErrStale) {
		return result, err
	}
	j.spendBehind(applicationStage, result.Paid())
	if err := j.runner.store.Flush(); err != nil {
		return evidence.Execution{}, fatal(err)
	}
	return j.execute(ctx, c, int(at.Slot))
}

// firstGeneration returns the first generation of recordings that an execution may reuse.
func (j *Job) firstGeneration(ctx context.Context, at store.Place) (int, error) {
	again := j.Run.Manifest.AskingAgain
	if !again.FailedOnly {
		return again.Generation, nil
	}
	if failed, err := j.runner.store.FailedLast(ctx, j.Run, at); err != nil || !failed {
		return 0, err
	}
	return again.Generation, nil
}

// planAskingAgain takes what the options ask again, or else what a previous run that did not finish was to.
func (j *Job) planAskingAgain(ctx context.Context, last *store.Run) error {
	options, again := j.runner.options, &j.Run.Manifest.AskingAgain
	switch {
	case j.target == nil || !j.target.IsFunction():
	case options.Fresh || options.RedoFailed:
		generation, err := j.runner.store.LastCallGeneration(ctx)
		*again = evidence.AskingAgain{Generation: generation + 1, FailedOnly: options.RedoFailed}
		return err
	case last != nil && last.State != store.RunComplete:
		*again = last.Manifest.AskingAgain
	}
	return nil
}

// countReusedCalls enters in the manifest how many of the run's model calls were answered
// from recordings, and notes how many could have been.
func (j *Job) countReusedCalls(ctx context.Context) (err error) {
	// A job whose work was done by workers has no target here.
	kind := j.Run.Manifest.Target.Adapter
	if kind != "python" && kind != "javascript" && (j.target == nil || !j.target.IsFunction()) {
		return nil
	}
	if calls := j.repeated.calls.Load(); calls > 0 {
		saved := ""
		if cost := evidence.Microunits(j.repeated.cost.Load()); cost > 0 {
			saved = " and " + prose.Money(cost.USD())
		}
		j.note("Some model calls were the same as earlier ones. With reuse_calls: true on the arm, this run would have saved at least " +
			prose.Plural(int(calls), "call") + saved + ".")
	}
	j.Run.Manifest.ReusedCalls, err = j.runner.store.CountReusedCalls(ctx, j.Run.Row)
	return err
}
