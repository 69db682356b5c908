package app

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// knownBeforeARun are the parts of a view that come from the item alone.
const knownBeforeARun = evidence.FieldInput | evidence.FieldHistory | evidence.FieldContexts | evidence.FieldFixtures |
	evidence.FieldReference | evidence.FieldRelevant | evidence.FieldExpect | evidence.FieldTags

// casesAsked counts the cases that each criterion's when holds for. It leaves out a criterion
// that has none, or one that the items alone do not settle.
func casesAsked(ctx context.Context, st *store.Store, evaluation project.Evaluation, rows dataset.Dataset) (map[string]int, error) {
	conditions, counts := map[string]*judge.When{}, map[string]int{}
	for _, c := range evaluation.Criteria {
		when, err := judge.NewWhen(c.Spec.When)
		if err != nil {
			return nil, err
		}
		if when != nil && readsOnlyItems(when.Needs(), rows.Columns) {
			conditions[c.Name], counts[c.Name] = when, 0
		}
	}
	if len(conditions) == 0 {
		return counts, nil
	}
	// The items are read once this query has ended, since it holds a connection.
	var refs []store.KeyedItem
	for ref, err := range st.DatasetItems(ctx, rows.Row, evaluation.Split) {
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	for _, ref := range refs {
		item, err := st.Item(ctx, ref.Item)
		if err != nil {
			return nil, err
		}
		view := evidence.NewView(item, evidence.Execution{})
		for name, when := range conditions {
			holds, err := when.Holds(view)
			if err != nil { // an evaluation reports it
				delete(conditions, name)
				delete(counts, name)
			} else if holds {
				counts[name]++
			}
		}
	}
	return counts, nil
}

// readsOnlyItems reports whether a dataset with some columns of metadata has all that is needed.
func readsOnlyItems(needs evidence.Fields, columns []string) bool {
	isOfRun := func(column string) bool {
		return !slices.ContainsFunc(columns, func(known string) bool { return strings.EqualFold(known, column) })
	}
	return (needs.Reads|needs.Requires)&^knownBeforeARun == 0 && len(needs.Observed) == 0 && !slices.ContainsFunc(needs.Metadata, isOfRun)
}

// addNeverAsked counts no case for a criterion whose when reads the answer, if it has held
// for no trace in any arm's latest run. It looks at no verdict.
func addNeverAsked(ctx context.Context, st *results.Store, name string, evaluation project.Evaluation, asked map[string]int) error {
	runs, err := st.Runs(ctx)
	if err != nil {
		return err
	}
	runs = store.OfEvaluation(store.Latest(runs), name)
	for _, c := range evaluation.Criteria {
		if _, counted := asked[c.Name]; counted || c.Spec.When == "" {
			continue
		}
		never := len(runs) > 0
		for _, run := range runs {
			table, err := st.Whole(ctx, run)
			if err != nil {
				return err
			}
			column := table.Criterion(c.Name)
			never = never && column != nil && column.When == c.Spec.When &&
				!slices.ContainsFunc(column.Outcomes, func(o evidence.Outcome) bool { return o != evidence.NotApplicable })
		}
		if never {
			asked[c.Name] = 0
		}
	}
	return nil
}
