package report

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

const (
	mostClasses      = 200
	longestClassName = 100
)

// addClasses reports on each class, for the criteria that check a classification.
func addClasses(ctx context.Context, t *results.Table, st *store.Store, r *summary.RunReport) error {
	for _, c := range t.Criteria {
		key := judge.ClassKey(c.JudgeID)
		if key == nil {
			continue
		}
		answers, err := readAnswers(ctx, t, st, c, key)
		if err != nil {
			return err
		}
		if answers != nil && answers.areClasses() {
			r.Criterion(c.Name()).Classes = answers.classes(t)
		}
	}
	return nil
}

// classAnswers holds the keys of each row's reference and output. Both are empty for a
// row that the check did not decide, and the output's is if it can name no class.
type classAnswers struct {
	actual, predicted []string
	cases             int
	// names gives each class's key the first of its spellings in alphabetical order.
	names map[string]string
}

// readAnswers returns nil as soon as a reference shows that they are no classes.
func readAnswers(ctx context.Context, t *results.Table, st *store.Store, c *results.CriterionColumn, key func(string) string) (*classAnswers, error) {
	rows := make(map[store.RowKey]int, len(t.Rows))
	for i, row := range t.Rows {
		if c.Outcomes[i].Decided() {
			rows[store.RowKey{Item: row.ItemRow, Slot: row.Slot}] = i
		}
	}
	a := &classAnswers{actual: make([]string, len(t.Rows)), predicted: make([]string, len(t.Rows)), names: map[string]string{}}
	for text, err := range st.RunTexts(ctx, t.Run.Row) {
		if err != nil {
			return nil, err
		}
		i, decided := rows[text.RowKey]
		if !decided {
			continue
		}
		var item struct {
			Reference evidence.Value `json:"reference"`
		}
		if err := json.Unmarshal(text.ItemJSON, &item); err != nil {
			return nil, err
		}
		name := strings.TrimSpace(item.Reference.String())
		if name == "" {
			continue // the application failed on an item that has no class
		}
		actual := key(name)
		if known, ok := a.names[actual]; !ok || name < known {
			a.names[actual] = name
		}
		if len(a.names) > mostClasses || len(name) > longestClassName || name[0] == '{' || name[0] == '[' && !item.Reference.IsText() {
			return nil, nil //nolint:nilnil // there are no classes, which is no fault
		}
		a.actual[i] = actual
		if c.Outcomes[i] == evidence.Pass {
			a.predicted[i] = actual
		} else if text.TraceJSON != nil && !t.Rows[i].Status.Failed() {
			var trace evidence.Trace
			if err := json.Unmarshal(text.TraceJSON, &trace); err != nil {
				return nil, err
			}
			if output := key(trace.Output()); output != actual && len(output) <= longestClassName {
				a.predicted[i] = output
			}
		}
	}
	a.cases = t.CountCases(func(row int) bool { return a.actual[row] != "" })
	return a, nil
}

// areClasses tells classes, which cases share, from answers that are each case's own.
func (a *classAnswers) areClasses() bool {
	const few = 5
	n := len(a.names)
	return n > 1 && (a.cases >= 2*n || n <= few && a.cases > n)
}

func (a *classAnswers) classes(t *results.Table) []summary.Class {
	keys := slices.Sorted(maps.Keys(a.names))
	classes := make([]summary.Class, len(keys))
	for k, key := range keys {
		classes[k] = summary.Class{Name: a.names[key], PredictedAs: make([]int, len(keys))}
	}
	// A row's class is its place in keys, or -1.
	actual, predicted := placesIn(keys, a.actual), placesIn(keys, a.predicted)
	for row, k := range actual {
		if k < 0 {
			continue
		}
		classes[k].Actual++
		if as := predicted[row]; as >= 0 {
			classes[k].PredictedAs[as]++
			classes[as].Predicted++
		} else {
			classes[k].Other++
		}
	}
	for k := range classes {
		rightAmong := func(rows []int) func(row int32) evidence.Outcome {
			return func(row int32) evidence.Outcome {
				switch {
				case rows[row] != k:
					return evidence.NotApplicable
				case actual[row] == predicted[row]:
					return evidence.Pass
				}
				return evidence.Fail
			}
		}
		// Precision is a share of answers: a case that names the class in one repeat of five counts a fifth as much.
		classes[k].Precision = stats.Rate(t.TallyBy(rightAmong(predicted)))
		classes[k].Recall = estimate.RateOf(t, rightAmong(actual))
	}
	return classes
}

func placesIn(sorted, keys []string) []int {
	places := make([]int, len(keys))
	for i, key := range keys {
		place, found := slices.BinarySearch(sorted, key)
		if !found {
			place = -1
		}
		places[i] = place
	}
	return places
}
