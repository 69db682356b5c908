package assay_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// withCriteria is [twoModels] with a judge named j, and criteria that each ask it a question.
func withCriteria(judge string, namesAndQuestions ...string) string {
	config, _, _ := strings.Cut(twoModels, "criteria:")
	config += "judges: {j: " + judge + "}\ncriteria:\n"
	for i := 0; i < len(namesAndQuestions); i += 2 {
		config += fmt.Sprintf("  %s: {question: %q, judge: j}\n", namesAndQuestions[i], namesAndQuestions[i+1])
	}
	return config
}

const jointJudge = "{model: grader, together: true}"

var numberedQuestion = regexp.MustCompile(`(?m)^Question (\d+): (.*)$`)

// answerEach writes an answer to each numbered question of a prompt, or to its only one.
func answerEach(prompt string, verdict func(question string) string) string {
	var lines []string
	for _, question := range numberedQuestion.FindAllStringSubmatch(prompt, -1) {
		lines = append(lines, fmt.Sprintf(`{"question": %s, "reason": "so", "verdict": %q}`, question[1], verdict(question[2])))
	}
	if lines == nil {
		return fmt.Sprintf(`{"reason": "so", "verdict": %q}`, verdict(""))
	}
	return strings.Join(lines, "\n")
}

// swayedJudge gives verdicts that depend on every byte of the prompt.
func swayedJudge(call testenv.ModelCall) (int, string) {
	if call.Model != "grader" {
		return answerAndJudge(call)
	}
	return http.StatusOK, answerEach(call.Prompt, func(question string) string {
		return evidence.PassIf(evidence.Hash(question, call.Prompt)[0]%2 == 0).String()
	})
}

func TestNoRequestIsSentTwice(t *testing.T) {
	w := newWorkbench(t, 5, swayedJudge)
	for _, config := range []string{
		withCriteria("{model: grader}", "ok", "Right?"),
		withCriteria("{model: grader}", "correct", "Right?", "twin", "Right?"),
		withCriteria("{model: grader, needs: [reference]}", "correct", "Right?"),
	} {
		w.configure(config)
		w.evaluate(assay.Options{})
		w.wantCalls(5, 5)
	}
	w.evaluate(assay.Options{Fresh: true})
	w.wantCalls(10, 10)

	// This template shows no question, so the question changes no request.
	w.configure(withCriteria(`{model: grader, template: "{{output}}"}`, "a", "Right?", "b", "Kind?"))
	w.evaluate(assay.Options{})
	w.wantCalls(10, 15)
}

func TestTogetherWarmEqualsCold(t *testing.T) {
	warm := newWorkbench(t, 12, swayedJudge)
	for _, step := range []struct {
		criteria []string
		calls    int
	}{
		{[]string{"a", "Right?", "b", "Kind?"}, 12},
		{[]string{"a", "Right?", "b", "Kind?", "c", "Brief?"}, 24},
		{[]string{"short", "Brief?", "b", "Kind?", "a", "Right?"}, 24},
		{[]string{"a", "Right?", "b", "Kind?"}, 24},
		{[]string{"a", "Right?"}, 36},
	} {
		cold := workbench{t, t.TempDir(), testenv.NewModelServer(t, swayedJudge)}
		cold.write("cases.jsonl", testenv.Lines(12, `{"input": "question %d?", "reference": "old"}`))
		var rates [2][]float64
		for i, w := range []workbench{cold, warm} {
			w.configure(withCriteria(jointJudge, step.criteria...))
			for _, criterion := range w.evaluate(assay.Options{}).Criteria {
				rates[i] = append(rates[i], criterion.Judged.Point)
			}
		}
		if diff := cmp.Diff(rates[0], rates[1]); diff != "" {
			t.Errorf("with %q (-cold +warm):\n%s", step.criteria, diff)
		}
		warm.wantCalls(12, step.calls)
	}
}

func TestAskingAgainForOneAnswerChangesNoOther(t *testing.T) {
	var again atomic.Bool
	w := newWorkbench(t, 4, func(call testenv.ModelCall) (int, string) {
		if call.Model != "grader" {
			return answerAndJudge(call)
		}
		return http.StatusOK, answerEach(call.Prompt, func(question string) string {
			switch {
			case again.Load():
				return "FAIL"
			case question != "Right?" && strings.Contains(call.Prompt, "question 2?"):
				return "garbled"
			}
			return "PASS"
		})
	})
	w.configure(withCriteria(jointJudge, "right", "Right?", "kind", "Kind?", "brief", "Brief?"))
	if run := w.evaluate(assay.Options{}); run.Criterion("right").Verdicts.Pass != 4 || run.Criterion("kind").Verdicts.Unknown != 1 {
		t.Errorf("got %+v", run.Criteria)
	}
	again.Store(true)
	run := w.evaluate(assay.Options{RedoUnknown: true})
	if run.Criterion("right").Verdicts.Pass != 4 || run.Criterion("kind").Verdicts.Fail != 1 || run.Criterion("brief").Verdicts.Fail != 1 {
		t.Errorf("got %+v", run.Criteria)
	}
	w.wantCalls(4, 5)
}

func TestAJointCallThatFailsIsNotSentForEachCriterion(t *testing.T) {
	w := newWorkbench(t, 2, func(call testenv.ModelCall) (int, string) {
		if call.Model == "grader" {
			return http.StatusOK, ""
		}
		return answerAndJudge(call)
	})
	w.configure(withCriteria(jointJudge, "a", "Right?", "b", "Kind?", "c", "Brief?"))
	w.refuses(assay.Options{}, "incomplete")
	w.wantCalls(2, 2)
}

func TestTogetherUnderACap(t *testing.T) {
	w := newWorkbench(t, 40, swayedJudge)
	w.configure(withCriteria(jointJudge, "a", "Right?", "b", "Kind?", "c", "Brief?"))
	w.refuses(assay.Options{MaxCostUSD: 0.004}, "stopped early")
	if calls := w.Calls("app") + w.Calls("grader"); calls*120 > 4000 || w.Calls("grader") == 0 {
		t.Errorf("%d calls under a cap of 4,000 microunits, %d of them the judge's", calls, w.Calls("grader"))
	}
	w.evaluate(assay.Options{})
	w.wantCalls(40, 40)
}

func TestMaterialIsPaidForOnce(t *testing.T) {
	t.Parallel()
	five := []string{"a", "Right?", "b", "Kind?", "c", "Brief?", "d", "Clear?", "e", "Whole?"}
	for _, rule := range []billing.Rule{billing.Prefix, billing.Anthropic, billing.OpenAI} {
		cost := func(passage, judge string, criteria ...string) float64 {
			mock := billing.New(rule, func(call billing.Call) string {
				return answerEach(call.Prompt, func(string) string { return "PASS" })
			})
			server := httptest.NewServer(mock)
			defer server.Close()
			w := workbench{t: t, dir: t.TempDir()}
			w.write("cases.jsonl", testenv.Lines(3, `{"input": "question %d?", "contexts": ["`+passage+`"], "output": "An answer."}`))
			_, judges, _ := strings.Cut(withCriteria(judge, criteria...), "judges:")
			w.write("assay.yaml", "datasets: {qa: {path: cases.jsonl}}\narms: {v1: {recorded: {path: cases.jsonl}}}\n"+
				"models: {grader: "+rule.Record(server.URL)+"}\njudges:"+judges)
			if run := w.evaluate(assay.Options{}); !mock.Bill().Matches(run.Usage.Cost.USD()) {
				t.Errorf("%s rule, %s: spent %v, and billed %+v", rule, judge, run.Usage.Cost.USD(), mock.Bill())
			}
			return mock.Bill().USD
		}
		const byDefault, questionFirst = "{model: grader}", "{model: grader, prompt_order: question_first}"
		long := strings.Repeat("A passage. ", 1000)
		apart := cost(long, questionFirst, five...)
		for what, c := range map[string]struct{ cost, most float64 }{
			"five criteria": {cost(long, byDefault, five...), 0.4 * apart},
			"together":      {cost(long, jointJudge, five...), 0.25 * apart},
			"one criterion": {cost(long, byDefault, five[:2]...), cost(long, questionFirst, five[:2]...)},
			"short traces":  {cost("Short.", byDefault, five...), cost("Short.", questionFirst, five...)},
		} {
			if c.cost > c.most {
				t.Errorf("%s rule, %s: $%f, want at most $%f", rule, what, c.cost, c.most)
			}
		}
	}
}

func TestVerdictsOfTheFirstReleaseAreKeptUnderOneKey(t *testing.T) {
	t.Parallel()
	const config = `
models: {m: {provider: fake, script: [{verdict: PASS}]}}
datasets: {d: {path: c.jsonl}}
arms: {a: {recorded: {path: c.jsonl}}}
criteria: {%s: {question: Is it right?, judge: {model: m}}}
run: {prompt_order: question_first}
`
	w := workbench{t: t, dir: t.TempDir()}
	w.write("c.jsonl", `{"input": "Hours?", "output": "Nine to five."}`)
	w.write("assay.yaml", fmt.Sprintf(config, "ok"))
	w.evaluate(assay.Options{})
	// That release kept this verdict under this key.
	w.age(`UPDATE verdicts SET hash = x'ddb57275e4f37300692e5eabf525cb9e0f2ed03432275765f47cc6de44fdb281'`)
	for _, name := range []string{"ok", "renamed"} {
		w.write("assay.yaml", fmt.Sprintf(config, name))
		if run := w.evaluate(assay.Options{}); run.Usage.Calls != 0 || run.Criterion(name).Verdicts.Pass != 1 {
			t.Errorf("as %s it made %d calls, for %+v", name, run.Usage.Calls, run.Criteria)
		}
	}
}
