package label

import (
	"cmp"
	"context"
	"encoding/base32"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Request asks a queue for items.
type Request struct {
	By    Labeller
	Order Order
	// N is the most items to return; 0 means 1.
	N int
	// Except lists tokens not to return, such as those being shown or skipped.
	// Without it a labeller gets the same unanswered items again, as after a reload.
	Except []string
	// Overlap also hands out what others hold or have answered, to measure agreement.
	Overlap bool
	// TakeOver also hands out unanswered items that others hold.
	TakeOver bool
	// Hold is how long the items are kept from other labellers. The default is [store.PageHold].
	Hold time.Duration
}

// Next returns items that the labeller is to answer, drawing more as needed.
// It returns none when nothing is left.
func (q *Queue) Next(ctx context.Context, r Request) ([]Item, error) {
	for {
		tasks, err := q.handOut(ctx, r, batch)
		if err != nil || len(tasks) == 0 {
			return nil, err
		}
		if items, err := q.items(ctx, tasks); err != nil || len(items) > 0 {
			return items, err
		}
	}
}

// handOut reserves tasks, drawing at least so many at a time.
func (q *Queue) handOut(ctx context.Context, r Request, least int) (tasks []task, err error) {
	r.Order, r.N = cmp.Or(r.Order, Default), max(r.N, 1)
	if !slices.Contains(Orders(), r.Order) {
		return nil, notice.Errorf(notice.InvalidRequest, "there is no queue %q: use one of %q", r.Order, Orders())
	}
	if err := r.By.Validate(); err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.freeze(ctx, r.Order); err != nil {
		return nil, err
	}
	if err := q.design.Votes.Refresh(ctx, q.store); err != nil {
		return nil, err
	}
	for next, more := 0, true; len(tasks) < r.N && more; {
		var wanted []task
		for ; next < len(q.tasks) && len(tasks)+len(wanted) < r.N; next++ {
			if t := q.tasks[next]; q.wants(r, t) {
				wanted = append(wanted, t)
			}
		}
		if len(wanted) > 0 {
			wanted, err = q.reserve(r, wanted)
			tasks = append(tasks, wanted...)
		} else {
			more, err = q.draw(ctx, r.Order, r.By.source(), max(r.N-len(tasks), least))
		}
		if err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

// wants reports whether a task is one for the request, if nobody else holds it.
func (q *Queue) wants(r Request, t task) bool {
	votes := q.design.Votes
	open := r.Overlap || votes.Outcome(t.key, r.By.source()) == 0
	return open && !votes.Has(t.key, r.By.Name) && !slices.Contains(r.Except, tokenOf(t.key))
}

// reserve returns the tasks that the labeller may have.
func (q *Queue) reserve(r Request, wanted []task) (got []task, err error) {
	err = q.store.Write(func(tx *store.Tx) (err error) {
		got, err = q.reserveIn(tx, r, wanted)
		return err
	})
	return got, err
}

// reserveIn lets the database decide, so that processes do not collide either.
func (q *Queue) reserveIn(tx *store.Tx, r Request, wanted []task) (got []task, _ error) {
	criterion := q.Criterion().ID()
	hold := store.Hold{Source: r.By.source(), Labeller: r.By.Name, Until: time.Now().Add(cmp.Or(r.Hold, store.PageHold)), TakeOver: r.TakeOver}
	for _, t := range wanted {
		granted, err := tx.PutHandout(tokenOf(t.key), t.handout(criterion), hold)
		if err != nil {
			return nil, err
		}
		if granted || r.Overlap {
			got = append(got, t)
		}
	}
	return got, nil
}

// tokenOf begins with a letter, so that no spreadsheet takes it for a number.
func tokenOf(key evidence.ID) string {
	return "t" + strings.ToLower(base32.StdEncoding.EncodeToString(key[:10]))
}

// items reads the tasks' evidence, and drops for good those whose case was forgotten.
func (q *Queue) items(ctx context.Context, tasks []task) (items []Item, err error) {
	for _, t := range tasks {
		item, err := readItem(ctx, q.store, tokenOf(t.key), t.row)
		switch {
		case errors.Is(err, store.ErrForgotten):
			q.mu.Lock()
			q.tasks = slices.DeleteFunc(q.tasks, func(other task) bool { return other.key == t.key })
			q.mu.Unlock()
		case err != nil:
			return nil, err
		default:
			items = append(items, item)
		}
	}
	return items, nil
}

// unknownToken is the error for a token that no queue handed out.
func unknownToken(token string) *notice.Error {
	return notice.Errorf(notice.InvalidRequest, "no queue of this project handed out the token %q", token)
}

func (t task) handout(criterion evidence.ID) store.Handout {
	return store.Handout{Key: t.key, Criterion: criterion, CaseKey: t.row.Case, Execution: t.row.ExecutionRow, Item: t.row.ItemRow, Place: t.place}
}

func findHandout(ctx context.Context, st *store.Store, token string) (store.Handout, error) {
	h, err := st.Handout(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		err = unknownToken(token)
	}
	return h, err
}
