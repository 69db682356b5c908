package runner

import (
	"context"
	"errors"
	"slices"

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
	found, err := r.store.Examples(ctx, criterion, outcome, n)
	if err != nil {
		return nil, err
	}
	for _, stored := range found {
		example := judge.Example{ID: stored.Key, Outcome: outcome}
		var err error
		if stored.Saved != nil {
			example.View = *stored.Saved
		} else {
			example.View, err = r.store.View(ctx, stored.Execution, stored.Item)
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
