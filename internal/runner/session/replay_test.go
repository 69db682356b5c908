package session_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/runner/session"
)

// spell writes a step for each letter: s is a system message, u the user's, and any other a reply.
func spell(letters string) (steps []evidence.Step) {
	for _, letter := range letters {
		kind, special := map[rune]evidence.StepKind{'s': evidence.StepSystem, 'u': evidence.StepUser}[letter]
		if !special {
			kind = evidence.StepAssistant
		}
		steps = append(steps, evidence.Step{Kind: kind, Text: string(letter)})
	}
	return steps
}

func TestDifferencesAreFoundTurnByTurn(t *testing.T) {
	for name, test := range map[string]struct {
		recorded, replayed string
		steps              []int
	}{
		"the same":                  {"uaub", "uaub", nil},
		"a recorded system message": {"suaub", "uaub", nil},
		"another answer":            {"uaub", "uauc", []int{4}},
		"an extra step":             {"uaub", "uacub", []int{2}},
		"a missing step":            {"uacub", "uaub", []int{3}},
		"an early end":              {"uaub", "ua", []int{3, 4}},
		"no recorded turn":          {"a", "ua", []int{1, 1}},
	} {
		var steps []int
		for _, d := range session.Differences(spell(test.recorded), spell(test.replayed)) {
			steps = append(steps, d.Step)
		}
		if diff := cmp.Diff(test.steps, steps); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
