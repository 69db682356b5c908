package app

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/notice"
)

// ReviewChoices is what there is to review.
type ReviewChoices struct {
	Runs []BlindRun
	// SomeOutOfDate is true if any of the runs is not of its arm as it now stands.
	SomeOutOfDate bool
}

// ReviewChoices lists the arms' latest runs.
func (a *App) ReviewChoices(ctx context.Context) (choices ReviewChoices, _ error) {
	p, err := a.Project()
	if err != nil {
		return choices, err
	}
	runs, err := a.queueRuns(ctx)
	if err != nil {
		return choices, err
	}
	choices.Runs = blindRuns(p, runs)
	choices.SomeOutOfDate = len(a.freshness(ctx, runs...).OutOfDate) > 0
	return choices, nil
}

// ReviewQueueRequest chooses a queue of traces to review.
type ReviewQueueRequest struct {
	// Run is a [QueueID], or any name of a run.
	Run, Evaluation string
	// Basis is the project's first if it is empty.
	Basis string
	// As is what the reviewer is: a person, unless it is set.
	As evidence.Source
}

// BlindReview is a place in a queue of traces to review.
type BlindReview struct {
	Queue QueueID
	Basis evidence.Basis
	// Bases names those that the project declares.
	Bases []string
	// Waiting counts the traces that the reviewer can have, and WithOthers those that others have open.
	Waiting, WithOthers, Done int
	// Last is the reviewer's own latest review in the queue, which may be nil.
	Last *review.OwnReview
	// Trace is nil past the end of the queue.
	Trace *review.BlindTrace
	// OutOfDate is true if the run is not of its arm as it now stands.
	OutOfDate bool
}

// NextBlindReview returns the trace most worth reviewing, after skipping some, and
// keeps it from other reviewers for a time.
func (a *App) NextBlindReview(ctx context.Context, request ReviewQueueRequest, skip int) (BlindReview, error) {
	p, err := a.Project()
	if err != nil {
		return BlindReview{}, err
	}
	run, basis, err := a.runAndBasis(ctx, request)
	if err != nil {
		return BlindReview{}, err
	}
	turn, err := a.reviewTurn(ctx, run, basis, request.As)
	if err != nil {
		return BlindReview{}, err
	}
	next, err := turn.Take(ctx, skip)
	if err != nil {
		return BlindReview{}, err
	}
	result := BlindReview{
		Queue: queueIDOf(run), Basis: basis.Basis, Bases: p.Bases.Names(),
		Waiting: len(turn.Rows), WithOthers: turn.WithOthers, Done: turn.Done, Last: turn.Last,
	}
	if next != nil {
		result.Trace = new(review.Blind(*next, basis))
	}
	result.OutOfDate = len(a.freshness(ctx, run).OutOfDate) > 0
	return result, nil
}

// ReturnToReview keeps a trace from other reviewers for longer, and returns how many of
// the queue's traces come before it. It is refused if another reviewer has the trace open.
func (a *App) ReturnToReview(ctx context.Context, request ReviewQueueRequest, trace evidence.ID) (skip int, _ error) {
	run, basis, err := a.runAndBasis(ctx, request)
	if err != nil {
		return 0, err
	}
	turn, err := a.reviewTurn(ctx, run, basis, request.As)
	if err != nil {
		return 0, err
	}
	granted, err := turn.Keep(trace)
	if err == nil && !granted {
		err = notice.Errorf(notice.Refused, "someone else has this trace open now")
	}
	return turn.Place(trace), err
}

func (a *App) reviewTurn(ctx context.Context, run Run, basis review.Basis, source evidence.Source) (*review.Turn, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	t, err := st.Whole(ctx, run)
	if err != nil {
		return nil, err
	}
	// The cache gives the same table for as long as it holds true.
	queue, err := a.shared.queues.reviews.get([2]any{t, basis.ID()}, func() (*review.Queue, error) { return review.QueueOf(ctx, st.Store, t, basis) })
	if err != nil {
		return nil, err
	}
	return queue.TurnOf(ctx, st.Store, basis, source)
}

// ReviewShownRequest reviews a trace that the reviewer has been shown.
type ReviewShownRequest struct {
	ReviewQueueRequest
	// Trace is the start of the trace's ID.
	Trace string
	// BasisVersion is the short ID of the basis that was shown with it.
	BasisVersion string
	review.Answer
}

// ReviewShown records a review or its withdrawal, and returns once it is durable. Unlike
// [App.AddReview] it searches no text, and says nothing of the run.
func (a *App) ReviewShown(ctx context.Context, request ReviewShownRequest) error {
	_, st, err := a.open(ctx)
	if err != nil {
		return err
	}
	run, basis, err := a.runAndBasis(ctx, request.ReviewQueueRequest)
	if err != nil {
		return err
	}
	if request.BasisVersion != basis.ID().Short() {
		return notice.Errorf(notice.OutOfDate, "the basis was edited after this page was opened: reload it, and read the new one")
	}
	t, rows, err := cases.WithTrace(ctx, st, run, request.Trace)
	if err != nil {
		return err
	}
	for c, err := range cases.Read(ctx, t, st.Store, rows[:min(1, len(rows))], browsingCases) {
		if err != nil {
			return err
		}
		if c.Trace == nil {
			return notice.Errorf(notice.NotFound, "this evidence was deleted")
		}
		_, err = review.Add(ctx, st.Store, basis, *c.Trace, request.Answer)
		return err
	}
	return notice.Errorf(notice.NotFound, "the run has no trace %q", request.Trace)
}

func (a *App) runAndBasis(ctx context.Context, request ReviewQueueRequest) (Run, review.Basis, error) {
	p, err := a.Project()
	if err != nil {
		return Run{}, review.Basis{}, err
	}
	run, err := a.queueRun(ctx, request.Run, request.Evaluation)
	if err != nil {
		return Run{}, review.Basis{}, err
	}
	basis, err := review.FindBasis(p, request.Basis)
	return run, basis, err
}
