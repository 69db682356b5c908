package maintenance

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
)

// forgetJoined deletes the imported traces that join some cases by asking the same.
// It needs the cases' text, so it comes before their erasure.
func forgetJoined(ctx context.Context, p *project.Project, st *store.Store, cases []Case) (changed []string, err error) {
	var joined []evidence.ID
	var questions map[evidence.ID]bool
	for _, arm := range p.Arms {
		recorded := arm.Spec.Recorded
		if recorded == nil || recorded.Format != ingest.Imported {
			continue
		}
		if dataset, declared := p.Datasets.Get(arm.Spec.Dataset); !declared || dataset.SameFile(recorded.Source) {
			continue
		}
		if questions == nil {
			if questions, err = questionsOf(ctx, st, cases); err != nil {
				return nil, err
			}
		}
		asking, err := archive.CasesAsking(p.Path(recorded.Path), questions)
		if err != nil {
			return nil, err
		}
		joined = append(joined, asking...)
	}
	if len(joined) == 0 {
		return nil, nil
	}
	return archive.Forget(p.Dir, joined)
}

func questionsOf(ctx context.Context, st *store.Store, cases []Case) (map[evidence.ID]bool, error) {
	questions := map[evidence.ID]bool{}
	chosen := make(map[store.Row]bool, len(cases))
	for _, c := range cases {
		chosen[c.row] = true
	}
	var items []store.Row
	for first, err := range st.FirstItems(ctx) {
		if err != nil {
			return nil, err
		}
		if chosen[first.Case] {
			items = append(items, first.Item)
		}
	}
	for _, row := range items {
		item, err := st.Item(ctx, row)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		questions[item.Case.Question().ID()] = true
	}
	return questions, nil
}
