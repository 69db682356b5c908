package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/store"
)

// Turn is a queue as it now stands for one reviewer. Its Rows leave out what the
// reviewer's source has reviewed, and what its other reviewers have open.
type Turn struct {
	Queue
	// WithOthers counts the traces that wait, and that others have open.
	WithOthers int
	// Last is the reviewer's latest review of the queue's traces. It may be nil.
	Last *OwnReview

	store *store.Store
	basis evidence.ID
	hold  store.Hold
}

// TurnOf brings the queue up to date for the reviewer that ctx names, who is a person unless
// source says otherwise. That costs far less than ordering a large run again.
func (q *Queue) TurnOf(ctx context.Context, st *store.Store, basis Basis, source evidence.Source) (*Turn, error) {
	hold := store.Hold{Source: cmp.Or(source, evidence.ByPerson), Labeller: store.Actor(ctx), Until: time.Now().Add(store.PageHold)}
	t := &Turn{Queue: Queue{Table: q.Table, Rows: make([]int32, 0, len(q.order))}, store: st, basis: basis.ID(), hold: hold}
	reviews, err := st.RunReviews(ctx, q.Table.Run.Row)
	if err != nil {
		return nil, err
	}
	held, err := st.HeldFromReviewer(ctx, t.basis, hold.Source, hold.Labeller)
	if err != nil {
		return nil, err
	}
	slices.Sort(held)
	// done has the place of an execution's review among reviews, the reviewer's own if there is one.
	done, last := map[store.Row]int{}, -1
	for i, r := range reviews {
		_, known := done[r.Execution]
		if r.Basis == t.basis && r.Source == hold.Source && (!known || r.Reviewer == hold.Labeller) {
			done[r.Execution] = i
		}
	}
	for _, at := range q.order {
		row := &q.Table.Rows[at]
		review, isDone := done[row.ExecutionRow]
		_, isHeld := slices.BinarySearch(held, row.Trace)
		switch {
		case isDone:
			t.Done++
			if reviews[review].Reviewer == hold.Labeller {
				last = max(last, review)
			}
		case isHeld:
			t.WithOthers++
		default:
			t.Rows = append(t.Rows, at)
		}
	}
	if last >= 0 {
		t.Last = &OwnReview{Trace: reviews[last].Trace, Answer: reviews[last].Verdict}
	}
	return t, nil
}

// Take reads the next trace after skipping some, and keeps it from other reviewers
// for [store.PageHold]. It returns nil past the end of the queue.
func (t *Turn) Take(ctx context.Context, skip int) (*cases.Case, error) {
	for {
		next, err := t.Next(ctx, t.store, skip, 1)
		if err != nil || len(next) == 0 {
			return nil, err
		}
		granted, err := t.Keep(next[0].TraceID)
		if err != nil || granted {
			return &next[0], err
		}
		// Someone was quicker.
		skip++
	}
}

// Keep holds a trace for the reviewer, or renews the hold. It reports false if another has it.
func (t *Turn) Keep(trace evidence.ID) (granted bool, err error) {
	err = t.store.Write(func(tx *store.Tx) error {
		granted, err = tx.HoldForReview(t.basis, trace.Key(), t.hold)
		return err
	})
	return granted, err
}

// Place is how many traces to skip to come to one, or 0 if it does not wait.
func (t *Turn) Place(trace evidence.ID) int {
	key := trace.Key()
	return max(slices.IndexFunc(t.Rows, func(at int32) bool { return t.Table.Rows[at].Trace == key }), 0)
}

// OwnReview is what a reviewer must know of their own review to undo it.
type OwnReview struct {
	Trace  evidence.ID
	Answer evidence.ReviewVerdict
}
