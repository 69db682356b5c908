package judge_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

func TestEditDistance(t *testing.T) {
	long := strings.Repeat("ab", 10_001)
	checkExamples(t, judge.Env{}, []example{
		{`edit_distance: {to: kitten, max: 3}`, `output: " sitting\n"`, `PASS`},
		{`edit_distance: {to: kitten, max: 2}`, `output: sitting`, `FAIL the edit distance to "kitten" is 3,`},
		{`edit_distance: {max: 1}`, `{output: 東京都, reference: [大阪, 東京]}`, `PASS`},
		{`edit_distance: {to: "caf\u00e9", max: 0}`, `output: "cafe\u0301"`, `PASS`},
		{`edit_distance: {max: 9}`, `output: x`, `UNKNOWN missing evidence: reference`},
		{`edit_distance: {max: 9}`, `{output: ` + long + `, reference: ab}`, `FAIL the edit distance to "ab" is 20000 or more`},
		{`edit_distance: {max: 9}`, `{output: ` + long + `, reference: x` + long + `}`, `UNKNOWN`},
	})
}

func TestSimilar(t *testing.T) {
	env, _ := scripted(t, `[]`)
	checkExamples(t, env, []example{
		{`similar: {model: m}`, `{output: red green blue cyan, reference: red green blue pink}`, `PASS the similarity to "red green blue pink" is 0.75`},
		{`similar: {model: m, min: 0.76}`, `{output: red green blue cyan, reference: red green blue pink}`, `FAIL the similarity`},
		{`similar: {model: m, to: [one, two words], min: 1}`, `output: Two words.`, `PASS`},
		{`similar: {model: m, to: one}`, `output: " "`, `FAIL the output is empty`},
		{`similar: {model: m, to: one}`, `output: "?"`, `UNKNOWN`},
		{`similar: {model: m}`, `output: one`, `UNKNOWN missing evidence: reference`},
	})
}

func TestSimilarTellsAnOutageFromARefusal(t *testing.T) {
	replying := func(status int, body string) judge.Env {
		env, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }))
		return env
	}
	const similar = `similar: {model: m, to: one}`
	_, err := build(t, similar, replying(http.StatusUnauthorized, "bad key")).Judge(t.Context(), correct, evidence.View{Output: "one"})
	if _, ok := errors.AsType[*evidence.ApparatusError](err); !ok {
		t.Errorf("a bad key gave %v", err)
	}
	for _, tooLong := range []string{
		`{"error": {"message": "This model's maximum context length is 8192 tokens, however you requested 9000 tokens"}}`,
		`{"error": {"message": "Invalid 'input[0]': maximum input length is 8192 tokens."}}`,
	} {
		checkExamples(t, replying(http.StatusBadRequest, tooLong), []example{{similar, `output: one`, `UNKNOWN the model would not embed`}})
	}
}
