package label

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// savedExample is a trace that a judge is shown, which a checkout without the
// trace needs in order to build the same judge.
type savedExample struct {
	Key  evidence.ID `json:"key"`
	Case int64       `json:"case,string"`
	// Place orders a judge's examples.
	Place int           `json:"place"`
	Text  evidence.View `json:"text"`
}

// Validate checks a line of a file.
func (e *savedExample) Validate() error {
	if e.Key.IsZero() || e.Place < 0 {
		return errors.New("an example needs the key of its label, and a place from 0")
	}
	return nil
}

func putSavedExample(tx *store.Tx, e *savedExample) error {
	return tx.PutExample(e.Key, e.Case, e.Place, e.Text)
}

// unsavedExamples lists what the judges of the latest runs were shown and no saved
// file has, without the text.
func unsavedExamples(ctx context.Context, st *store.Store) (examples []savedExample, err error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	known, err := st.ExampleKeys(ctx)
	for _, run := range store.Latest(runs) {
		for _, c := range run.Manifest.Criteria {
			for place, key := range c.Examples {
				if !slices.Contains(known, key) {
					known, examples = append(known, key), append(examples, savedExample{Key: key, Place: place})
				}
			}
		}
	}
	return examples, err
}

func exampleFacts(ctx context.Context, st *store.Store, withText bool) (facts []Fact, err error) {
	if !withText {
		return nil, nil
	}
	examples, err := unsavedExamples(ctx, st)
	for _, e := range examples {
		at, caseKey, err := st.LabelledCell(ctx, e.Key)
		if err == nil {
			e.Case = caseKey
			e.Text, err = st.View(ctx, at.Execution, at.Item)
		}
		if errors.Is(err, store.ErrForgotten) || errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// No example shows these.
		e.Text.Fixtures, e.Text.Metadata, e.Text.Tags, e.Text.LatencyMS, e.Text.CostUSD = evidence.Value{}, nil, nil, nil, nil
		facts = append(facts, Fact{Body: e})
	}
	return facts, err
}
