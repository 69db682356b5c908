package judge_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

func TestFaithfulness(t *testing.T) {
	env, model := scripted(t, `
- {contains: mixed, reply: '{"claims": [{"claim": "Open daily", "supported": true}, {"claim": "Entry is free", "supported": false}]}'}
- {contains: vague, reply: '{"claims": [{"claim": "Open daily"}]}'}
- {contains: wordy, reply: '{"claims": [{"claim": "Open daily", "supported": "partly"}]}'}
- {contains: shrug, reply: '{"claims": []}'}
- {contains: other, reply: '{"verdict": "PASS"}'}
- {reply: 'Here: {"claims": [{"claim": "Open daily", "supported": true}]}'}`)
	const check, documents = `faithfulness: {}`, `, contexts: [{text: A leaflet}]}`
	checkExamples(t, env, []example{
		{check, `{output: mixed` + documents, `FAIL 1 of 2 claims unsupported: "Entry is free"`},
		{check, `{output: vague` + documents, `UNKNOWN`},
		{check, `{output: wordy` + documents, `UNKNOWN`},
		{check, `{output: other` + documents, `UNKNOWN`},
		{check, `{output: shrug` + documents, `PASS the answer makes no factual claim`},
		{check, `{output: 'shrug {"claims": []}'` + documents, `UNKNOWN`},
		{check, `{output: good, reference: sentinel, retrieved: [{text: A page}]` + documents, `PASS 1 of 1 claims supported`},
		{check, `{output: good, retrieved: [{id: d1}]}`, `UNKNOWN missing evidence`},
	})
	wantText(t, model.lastPrompt(t), []string{"A page"}, []string{"A leaflet", "sentinel"})
}

func TestRelevanceNeedsNoQuestion(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	view := fromYAML[evidence.View](t, `{input: Hello, output: At nine, contexts: [{text: A leaflet}],
  steps: [{kind: user, text: Hello}, {kind: assistant, text: Hi}, {kind: user, text: "When?"}, {kind: assistant, text: At nine}]}`)
	for source, seen := range map[string][2]string{`answer_relevance: m`: {"At nine", "A leaflet"}, `context_relevance: m`: {"A leaflet", "At nine"}} {
		verdict, err := build(t, source, env).Judge(t.Context(), evidence.Criterion{Name: "relevant"}, view)
		question := fromYAML[judge.Spec](t, source).Question()
		if err != nil || verdict.Outcome != evidence.Pass || question == "" {
			t.Errorf("%s: got %+v and %v, for the question %q", source, verdict, err, question)
		}
		wantText(t, model.lastPrompt(t), []string{question, judge.Fence("input", "When?"), "assistant: Hi", seen[0]}, []string{seen[1]})
	}
}

func TestPairwise(t *testing.T) {
	env, model := scripted(t, `
- {regex: 'first_answer-\w+>\ngood', reply: '{"reason": "right", "verdict": "FIRST"}'}
- {regex: 'second_answer-\w+>\ngood', reply: '{"reason": "right", "verdict": "SECOND"}'}
- {contains: evenly, reply: '{"reason": "alike", "verdict": "TIE"}'}
- {reply: 'Verdict: first'}`)
	a, ctx := build(t, `pairwise: m`, env), judge.WithCache(t.Context(), memoryCache{})
	for answers, want := range map[[2]string]string{
		{"poor", "good"}:   "PASS with a shown first: right",
		{"good", "poor"}:   "FAIL with a shown first: right",
		{"poor", "weak"}:   "UNKNOWN the orders disagree: each time the judge preferred the answer shown first",
		{"poor", "evenly"}: "UNKNOWN a tie with b shown first: alike",
		{"good", "good"}:   "UNKNOWN a tie: the two answers are the same",
	} {
		if got := written(verdictOf(ctx, t, a, judge.Pair(answerView(), answers[0], answers[1]))); got != want {
			t.Errorf("%q: got %q, want %q", answers, got, want)
		}
	}
	aFirst, bFirst := a.Orders()
	biased := judge.Pair(answerView(), "poor", "weak")
	if verdictOf(ctx, t, aFirst, biased).Outcome != evidence.Fail || verdictOf(ctx, t, bFirst, biased).Outcome != evidence.Pass {
		t.Error("the single orders do not show the bias")
	}
	if got := verdictOf(ctx, t, a, answerView()); got.Outcome != evidence.Unknown || model.calls() != 6 {
		t.Errorf("a single answer gave %s, after %d calls in all; want UNKNOWN and 6", written(got), model.calls())
	}
}
