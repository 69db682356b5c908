package compare

import (
	"math"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

var letters = map[rune]evidence.Outcome{'P': evidence.Pass, 'F': evidence.Fail, 'U': evidence.Unknown, '-': evidence.NotApplicable}

// arm makes a table with a case for each letter, and a criterion for each string.
// The criteria are named c0, c1 and so on.
func arm(name string, criteria ...string) *results.Table {
	t := &results.Table{Run: store.Run{Name: "run-" + name, State: store.RunComplete, Manifest: evidence.Manifest{Arm: name}}}
	traits := &results.Traits{Status: evidence.Completed}
	for i := range criteria[0] {
		t.Rows = append(t.Rows, results.Row{Case: int64(i), Cluster: int32(i), Traits: traits})
	}
	for n, verdicts := range criteria {
		c := &results.CriterionColumn{Outcomes: outcomes(verdicts)}
		c.Criterion.Name, c.Judge = "c"+string(rune('0'+n)), "grader"
		t.Criteria = append(t.Criteria, c)
	}
	return t
}

// outcomes reads P, F, U and -. Any other letter is none.
func outcomes(text string) (list []evidence.Outcome) {
	for _, letter := range text {
		list = append(list, letters[letter])
	}
	return list
}

func labelled(t *results.Table, labels string) *results.Table {
	t.Criteria[0].Sample = &estimate.Sample{Labels: outcomes(labels), Uniform: true}
	return t
}

func near(tb testing.TB, what string, got, want float64) {
	tb.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		tb.Errorf("%s = %.6f, want %.6f", what, got, want)
	}
}
