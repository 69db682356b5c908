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
	return tx.Exec(`
		INSERT INTO examples (hash, case_key, place, body)
		SELECT $1, CAST($2 AS BIGINT), CAST($3 AS BIGINT), $4 WHERE $2 NOT IN (SELECT case_key FROM tombstones)
		ON CONFLICT (hash) DO UPDATE SET place = excluded.place WHERE excluded.place < examples.place`,
		e.Key[:], e.Case, e.Place, evidence.Canonical(e.Text))
}

// unsavedExamples lists what the judges of the latest runs were shown and no saved
// file has, without the text.
func unsavedExamples(ctx context.Context, st *store.Store) (examples []savedExample, err error) {
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	known, err := store.Collect(st.Query(ctx, `SELECT hash FROM examples`), func(row store.Scanner) (key evidence.ID, err error) {
		err = row.Scan(store.ScanID(&key))
		return key, err
	})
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
		var execution, item store.Row
		err := st.Get(ctx, `SELECT l.execution, l.item, i.case_key FROM labels l JOIN items i ON i.id = l.item WHERE l.hash = $1 LIMIT 1`, e.Key[:]).
			Scan(&execution, &item, &e.Case)
		if err == nil {
			e.Text, err = st.View(ctx, execution, item)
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
