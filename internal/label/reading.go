package label

import (
	"context"
	"errors"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Reading hands out traces with a question for each of one or more criteria, so that
// a trace is read once. Like its queues, it is for keeping and for concurrent use.
type Reading struct {
	queues []*Queue
	// common is nil if there is one queue.
	common *commonSample
}

// NewReading joins queues of the same runs. Several share one sample, as in [CommonSheet].
func NewReading(queues ...*Queue) *Reading {
	r := &Reading{queues: queues}
	if len(queues) > 1 {
		r.common = &commonSample{queues: queues}
	}
	return r
}

// Criteria lists the questions.
func (r *Reading) Criteria() (criteria []evidence.Criterion) {
	for _, q := range r.queues {
		criteria = append(criteria, q.Criterion())
	}
	return criteria
}

// Asked is an item with what is asked of it.
type Asked struct {
	Item
	// Tokens has one for each criterion, to give to [Answer]. It is empty where the
	// criterion does not apply, or where the answer is known or with someone else.
	Tokens []string
}

// Next is [Queue.Next] for every criterion. With several it may return more than request.N.
func (r *Reading) Next(ctx context.Context, request Request) (asked []Asked, err error) {
	if r.common == nil {
		items, err := r.queues[0].Next(ctx, request)
		for _, item := range items {
			asked = append(asked, Asked{item, []string{item.Token}})
		}
		return asked, err
	}
	if r.queues[0].options.Versus != nil {
		// Among a few rows, a pair's two sides would be easy to find.
		request.N = max(request.N, batch)
	}
	rows, err := r.common.rows(ctx, request)
	if err != nil {
		return nil, err
	}
	if r.queues[0].options.Versus != nil {
		shuffleRows(rows)
	}
	for _, row := range rows {
		item, err := readItem(ctx, r.queues[0].store, "", row.row)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		tokens := make([]string, len(row.cells))
		for i, cell := range row.cells {
			if cell.Asked {
				tokens[i] = tokenOf(cell.Key)
			}
		}
		asked = append(asked, Asked{item, tokens})
	}
	return asked, nil
}

// Tally is the progress on one criterion that a labeller may watch. How it moves
// says nothing of an item's verdict, which cannot be said of [Progress].
type Tally struct {
	// Total counts the traces or pairs, and Left is the most that nobody has answered or skipped.
	// Crashes need no label, but their number could tell the arm, so they are among both until the end.
	Total int `json:"total"`
	Left  int `json:"left"`
	// Needed is the most that are still needed for a corrected estimate.
	Needed int `json:"needed"`
	// Enough is what is needed in all.
	Enough int `json:"enough"`
	// Mine counts the labeller's own answers.
	Mine int `json:"mine"`
}

// Tallies counts each criterion's sample as the labeller's source has answered it.
func (r *Reading) Tallies(ctx context.Context, by Labeller) ([]Tally, error) {
	tallies := make([]Tally, len(r.queues))
	for i, q := range r.queues {
		var err error
		if tallies[i], err = q.tally(ctx, by); err != nil {
			return nil, err
		}
	}
	return tallies, nil
}

func (q *Queue) tally(ctx context.Context, by Labeller) (Tally, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.design.Votes.Refresh(ctx, q.store); err != nil {
		return Tally{}, err
	}
	asked, settled := q.design.Reached(by.source())
	total := q.design.Size() + q.design.Crashed()
	left, enough := total-asked-settled, min(stats.MinLabels, total)
	if left == q.design.Crashed() {
		left = 0
	}
	return Tally{Total: total, Left: left, Needed: min(max(enough-asked, 0), left), Enough: enough, Mine: q.answeredBy(by.Name)}, nil
}

// Keep renews the labeller's hold on some items, and returns the tokens of those that
// someone else has been given since it lapsed.
func Keep(st *store.Store, by Labeller, tokens []string) (lost []string, err error) {
	hold := store.Hold{Source: by.source(), Labeller: by.Name, Until: time.Now().Add(store.PageHold)}
	err = st.Write(func(tx *store.Tx) error {
		lost = nil
		for _, token := range tokens {
			kept, err := tx.RenewHandout(token, hold)
			if err != nil {
				return err
			}
			if !kept {
				lost = append(lost, token)
			}
		}
		return nil
	})
	return lost, err
}
