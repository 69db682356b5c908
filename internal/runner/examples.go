package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/store"
)

// examples returns up to n labelled traces of the train split for a judge's
// prompt, passes and fails in turn. It takes those of the saved files and then the
// earliest labels, so that neither labelling more nor a fresh checkout changes the judge.
func (r *Runner) examples(ctx context.Context, criterion evidence.Criterion, n int) ([]judge.Example, error) {
	passes, err := r.labelled(ctx, criterion.ID(), evidence.Pass, n)
	if err != nil {
		return nil, err
	}
	fails, err := r.labelled(ctx, criterion.ID(), evidence.Fail, n)
	if err != nil {
		return nil, err
	}
	var examples []judge.Example
	for i := range n {
		for _, class := range [][]judge.Example{fails, passes} {
			if i < len(class) && len(examples) < n {
				examples = append(examples, class[i])
			}
		}
	}
	if r.examplesOptional && len(examples) == 0 {
		return slices.Repeat([]judge.Example{{Outcome: evidence.Pass}}, n), nil
	}
	return examples, nil
}

// labelled returns train traces whose latest label has the given outcome.
func (r *Runner) labelled(ctx context.Context, criterion evidence.ID, outcome evidence.Outcome, n int) (examples []judge.Example, err error) {
	for row, err := range r.store.Query(ctx, `
		SELECT l.hash, COALESCE(l.execution, 0), COALESCE(l.item, 0), x.body FROM labels l
		LEFT JOIN items i ON i.id = l.item LEFT JOIN examples x ON x.hash = l.hash
		WHERE l.criterion = $1 AND l.outcome = $2 AND (i.split = 'train' OR x.id IS NOT NULL)
			AND l.id = (SELECT m.id FROM labels m WHERE m.hash = l.hash ORDER BY m.created_ms DESC, m.id DESC LIMIT 1)
		ORDER BY x.id IS NULL, x.place, x.hash, l.id LIMIT $3`, criterion[:], int64(outcome), n) {
		example := judge.Example{Outcome: outcome}
		var execution, item store.Row
		var saved []byte
		if err == nil {
			err = row.Scan(store.ScanID(&example.ID), &execution, &item, &saved)
		}
		if err == nil && saved != nil {
			err = json.Unmarshal(saved, &example.View)
		} else if err == nil {
			example.View, err = r.store.View(ctx, execution, item)
		}
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		examples = append(examples, example)
	}
	return examples, nil
}
