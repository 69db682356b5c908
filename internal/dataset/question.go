package dataset

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// questions finds a dataset's items by what their user asked. A trace from another
// tool shows no more of its case than that, and has an ID that no dataset knows.
type questions struct {
	index itemIndex
	// traced holds the items that are imported traces themselves.
	traced map[store.Row]bool
	// turns counts the rows that have joined each question that several traces asked.
	turns map[int64]int
}

func newQuestions(ctx context.Context, st *store.Store, items itemIndex) (*questions, error) {
	q := &questions{traced: map[store.Row]bool{}, turns: map[int64]int{}}
	for _, ref := range items {
		item, err := st.Item(ctx, ref.Item)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		q.index = append(q.index, keyedItem{item.Case.Question().ID().Key(), ref.ItemRef})
		if item.Case.Source != "" {
			q.traced[ref.Item] = true
		}
	}
	q.index.sort()
	return q, nil
}

// find returns the items of the case that asks the same as c. Imported traces that
// ask the same are joined in turn. Other cases that do differ in something that c
// does not show, such as their contexts, so it joins none of them.
func (q *questions) find(c evidence.Case) itemIndex {
	if c.Input.IsZero() || len(c.Contexts)+len(c.Attachments) > 0 || !c.Fixtures.IsZero() || c.Participant != nil {
		return nil
	}
	key := c.Question().ID().Key()
	found := q.index.find(key)
	switch {
	case !slices.ContainsFunc(found, func(item keyedItem) bool { return item.Case != found[0].Case }):
		return found
	case slices.ContainsFunc(found, func(item keyedItem) bool { return !q.traced[item.Item] }):
		return nil
	}
	turn := q.turns[key] % len(found)
	q.turns[key]++
	return found[turn : turn+1]
}
