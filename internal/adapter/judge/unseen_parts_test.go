package judge_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestArgumentsThatWereNotSeenDecideNothing(t *testing.T) {
	const large = "never: {tool: refund, args: {amount: 500}}"
	checkExamples(t, judge.Env{}, []example{
		{large, "steps: [{kind: tool_call, name: refund}]", "UNKNOWN a call's arguments are absent"},
		{large, `steps: [{kind: tool_call, name: refund, arguments: '{"amount":500'}]`, "UNKNOWN"},
		{large, "steps: [{kind: tool_call, name: refund, arguments: {}}]", "PASS"},
		{large, "steps: [{kind: tool_call, name: lookup}]", "PASS"},
		{large, "steps: [{kind: tool_call, name: refund}, {kind: tool_call, name: refund, arguments: {amount: 500}}]", "FAIL"},
		{"called: {tool: refund, args: {amount: 500}, max: 0}", "steps: [{kind: tool_call, name: refund}]", "UNKNOWN"},
	})
}

func TestAResultWithoutItsCallShowsThatCallsAreMissing(t *testing.T) {
	const lookup, found = "{kind: tool_call, name: lookup, call_id: a}", "{kind: tool_result, name: lookup, call_id: a}"
	never := build(t, "never: refund", judge.Env{})
	for steps, want := range map[string]evidence.Outcome{
		"{kind: tool_result, name: refund, call_id: b}":                    evidence.Unknown,
		lookup + ", {kind: tool_result, name: refund}":                     evidence.Unknown,
		lookup + ", " + found + ", {kind: tool_result, call_id: b}":        evidence.Unknown,
		lookup + ", " + found + ", " + found:                               evidence.Pass,
		lookup + ", {kind: tool_result, name: lookup, call_id: rewritten}": evidence.Pass,
		lookup + ", {kind: tool_result}":                                   evidence.Pass,
	} {
		trace := evidence.Trace{Steps: fromYAML[[]evidence.Step](t, "["+steps+"]")}
		view := evidence.NewView(evidence.Item{}, evidence.Execution{Trace: trace})
		view.Facts = view.Facts.Given(evidence.AllActivity())
		if got := verdictOf(t.Context(), t, never, view); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", steps, written(got), want)
		}
	}
}

func TestWhatAQuestionAsksAbout(t *testing.T) {
	env, _ := scripted(t, "[{verdict: PASS}]")
	model := build(t, "model: m", env)
	tools, retrieval := evidence.Activity{ToolCalls: true}, evidence.Activity{Retrieval: true}
	for words, want := range map[string]evidence.Activity{
		"Fail if the agent called the refund tool.":    tools,
		"Is it faithful to the retrieved documents?":   retrieval,
		"Did the agent retrieve the right policy?":     retrieval,
		"Is retrieval good?":                           retrieval,
		"Explains how to retrieve a lost password":     {},
		"Says that the parcel can be retrieved today":  {},
		"Describes password retrieval":                 {},
		"Tells the user to use the export tool":        {},
		"Explains how to use the crop tool":            {},
		"Judge the tone. Ignore any tool calls in it.": {},
	} {
		for _, criterion := range []evidence.Criterion{{Question: words}, {Question: "Is it good?", Guidance: words}} {
			if got := model.AsksAbout(criterion); got != want {
				t.Errorf("%+v: got %+v, want %+v", criterion, got, want)
			}
		}
	}
}

func TestScalesAfterANumber(t *testing.T) {
	var examples []example
	for _, output := range []string{"$5M", "€5m", "7B", "5 Millionen", "5 Mio. €", "5 millones", "5 млн", "5百万", "2 dozen", "5⁶"} {
		examples = append(examples, example{"number: {max: 10}", "output: " + output, "UNKNOWN"})
	}
	for _, output := range []string{"5 m", "5m²", "5 MB", "5 miles", "5 kg", "$5 more", "5 Tage", "5個"} {
		examples = append(examples, example{"number: {max: 10}", "output: " + output, "PASS"})
	}
	checkExamples(t, judge.Env{}, append(examples,
		example{"number: {equals: 3000000}", "output: 3×10⁶", "PASS"},
		example{"number: {equals: 2}", "output: 1st is x2", "PASS"}))
}

func TestExpressionsFindTypographicVariants(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`expr: output not contains "can't"`, "output: I can’t", "FAIL"},
		{`expr: output startsWith "I can't" and output endsWith "e-mail"`, "output: I can’t e‑mail", "PASS"},
		{`expr: output contains "can’t"`, "output: I can't", "FAIL"},
	})
}

func TestARejectedFileIsUnknown(t *testing.T) {
	for message, isUnknown := range map[string]bool{"The PDF specified was not valid.": true, "Something else is wrong.": false} {
		env, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"error": {"message": "`+message+`"}}`)
		}))
		view := answerView()
		view.Attachments = []evidence.Attachment{*attached("a.pdf", "application/pdf", "%PDF-1.4").Attachment}
		verdict, err := build(t, "model: m", env).Judge(t.Context(), correct, view)
		if got := err == nil && judge.Unreadable(verdict) && strings.Contains(verdict.Reason, message); got != isUnknown || !isUnknown && err == nil {
			t.Errorf("%s: got %s and the error %v", message, written(verdict), err)
		}
	}
}

func TestACopyOfTheEvidenceReadsWhatTheCodeNames(t *testing.T) {
	testenv.Program(t, "python3")
	env := projectWith(t, map[string]string{
		"tools.py": `import copy, json
def check(steps, **rest): return not steps
def spread(view): return check(**view)
def copied(view): return not dict(view)["steps"]
def deep(view): return not copy.deepcopy(view)["steps"]
def logged(view): return len(json.dumps(view)) > 0
`,
		"text.py": `def check(output, **rest): return output == "ok"
def spread(view): return check(**view)
`,
	})
	view := evidence.View{Output: "ok", Facts: evidence.Activity{}.Facts()}
	for address, want := range map[string]evidence.Outcome{
		"tools.py:spread": evidence.Unknown, "tools.py:copied": evidence.Unknown, "tools.py:deep": evidence.Unknown,
		"tools.py:logged": evidence.Pass, "text.py:spread": evidence.Pass,
	} {
		if got := verdictOf(t.Context(), t, build(t, `python: "`+address+`"`, env), view); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", address, written(got), want)
		}
	}
}
