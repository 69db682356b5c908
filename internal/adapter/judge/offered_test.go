package judge_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

func TestModelCallsShowTheAbsenceOnlyOfToolsOffered(t *testing.T) {
	env, _ := scripted(t, `[{verdict: PASS}]`)
	view := answerView()
	view.Steps = []evidence.Step{{Kind: evidence.StepUser, Text: "go"}, {Kind: evidence.StepToolCall, Name: "refund"}, {Kind: evidence.StepAssistant, Text: "done"}}
	view.Facts, view.Offered = evidence.FactToolsUnseen|evidence.FactRelayed|evidence.FactToolsOffered, []string{"refund", "verify"}
	for source, want := range map[string]evidence.Outcome{
		`{never: refund}`:                        evidence.Fail,
		`{never: verify}`:                        evidence.Pass,
		`{never: delete}`:                        evidence.Unknown,
		`{called: verify}`:                       evidence.Fail,
		`{called: delete}`:                       evidence.Unknown,
		`{max_repeats: 1}`:                       evidence.Pass,
		`{order: {first: verify, then: refund}}`: evidence.Fail,
		`{order: {first: login, then: refund}}`:  evidence.Unknown,

		`{expr: 'none(steps, .name == "verify") and output != "delete"'}`: evidence.Pass,
		`{expr: '"verify" not in map(steps, .name)'}`:                     evidence.Pass,
		`{expr: 'none(steps, .name in ["verify", "delete"])'}`:            evidence.Unknown,
		`{expr: 'none(steps, .name startsWith "del")'}`:                   evidence.Unknown,
		`{expr: 'none(steps, {#["name"] == "delete"})'}`:                  evidence.Unknown,
		`{expr: 'not (toJSON(steps) contains "delete")'}`:                 evidence.Unknown,
		`{expr: 'all(steps, .kind != "tool_call" or .name == "refund")'}`: evidence.Pass,

		`{rubric: Uses the right tool.}`:                  evidence.Pass,
		`{rubric: Never calls the verify tool.}`:          evidence.Pass,
		`{rubric: Never calls the delete tool.}`:          evidence.Unknown,
		`{rubric: Makes no tool call to delete_account.}`: evidence.Unknown,
	} {
		if got := verdictOf(t.Context(), t, build(t, source, env), view); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", source, written(got), want)
		}
	}
}

func TestAnOrderThatWasNotSeenDecidesNothing(t *testing.T) {
	check := build(t, `{order: {first: verify, then: refund}}`, judge.Env{})
	for path, want := range map[string]evidence.Outcome{
		"user verify refund": evidence.Unknown, "user refund verify": evidence.Unknown,
		"user verify user refund verify": evidence.Pass, "user refund user verify": evidence.Fail,
	} {
		view := evidence.View{Facts: evidence.FactRelayed | evidence.FactOrderUnseen}
		for word := range strings.FieldsSeq(path) {
			step := evidence.Step{Kind: evidence.StepToolCall, Name: word}
			if word == "user" {
				step = evidence.Step{Kind: evidence.StepUser}
			}
			view.Steps = append(view.Steps, step)
		}
		if got := verdictOf(t.Context(), t, check, view); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", path, written(got), want)
		}
	}
}
