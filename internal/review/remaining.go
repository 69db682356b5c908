package review

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Remaining returns the queue without the traces that a person has reviewed since
// it was made. That costs far less than ordering a large run again.
func (q *Queue) Remaining(ctx context.Context, st *store.Store, basis Basis) (*Queue, error) {
	reviews, err := st.RunReviews(ctx, q.Table.Run.Row)
	id, done := basis.ID(), map[store.Row]bool{}
	for _, r := range reviews {
		if r.Basis == id && r.Source == evidence.ByPerson {
			done[r.Execution] = true
		}
	}
	rest := *q
	rest.Rows = make([]int32, 0, len(q.Rows))
	for _, row := range q.Rows {
		if done[q.Table.Rows[row].ExecutionRow] {
			rest.Done++
		} else {
			rest.Rows = append(rest.Rows, row)
		}
	}
	return &rest, err
}
