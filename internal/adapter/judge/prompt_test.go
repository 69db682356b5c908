package judge_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
)

func ragView() evidence.View {
	return evidence.View{
		Input: evidence.Text("Hours?"), Output: "Nine to five.", Reference: evidence.Text("9-17"),
		Contexts: []evidence.Document{{Text: strings.Repeat("Open from nine to five. ", 200)}},
	}
}

func TestBuiltInJudgesShareTheDocuments(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	var first string
	for _, source := range []string{`model: m`, `rubric: Is brief`, `faithfulness: m`, `context_relevance: m`, `{model: m, together: true, instructions: Be fair.}`} {
		verdictOf(t.Context(), t, build(t, source, env), ragView())
		prefix, rest, _ := strings.Cut(model.lastPrompt(t), "\n</contexts-")
		if first == "" {
			first = prefix
		}
		if prefix != first || !strings.HasPrefix(prefix, judge.FenceRule) || !strings.Contains(rest, "Question") {
			t.Errorf("%s has another prefix:\n%s", source, model.lastPrompt(t))
		}
	}
}

// The digests are of the bodies that the first release sent.
func TestQuestionFirstSendsWhatItAlwaysDid(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	env.PromptOrder = judge.QuestionFirst
	criterion := evidence.Criterion{Question: "Is it right?", Guidance: "Be strict."}
	for source, want := range map[string]string{
		`model: m`:                           "64f8f1f2dbb1",
		`rubric: Is brief`:                   "b6d5bdb461c2",
		`faithfulness: m`:                    "ac4661267b71",
		`{model: m, template: "{{output}}"}`: "5ffaa3065b3e",
	} {
		testenv.Must(build(t, source, env).Judge(t.Context(), criterion, ragView()))
		if got := evidence.HashBytes([]byte(model.lastRequest())).Short(); got != want {
			t.Errorf("%s sent %s, want %s", source, got, want)
		}
	}
}

func TestWhichOrderAJudgeHas(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	env.Named = fromYAML[map[string]judge.Spec](t, `grader: {model: m}`)
	for source, questionFirst := range map[string]bool{
		`model: m`:                false,
		`{model: m, examples: 2}`: true,
		`{model: m, examples: 2, prompt_order: material_first}`:  false,
		`{use: grader, prompt_order: question_first}`:            true,
		`{not: {rubric: Is rude}, prompt_order: question_first}`: true,
		`{answer_relevance: m, prompt_order: question_first}`:    true,
	} {
		verdictOf(t.Context(), t, build(t, source, env), ragView())
		prompt := model.lastPrompt(t)
		if got := strings.Index(prompt, "Question: ") < strings.Index(prompt, "Nine to five."); got != questionFirst {
			t.Errorf("%s has the question first: %v", source, got)
		}
	}
}

func TestPromptKeysThatMakeNoSense(t *testing.T) {
	env, _ := scripted(t, `[]`)
	for source, want := range map[string]string{
		`{model: m, prompt_order: last}`:                           "write material_first or question_first",
		`{contains: a, instructions: Be kind.}`:                    "instructions has no meaning for a judge that asks no model",
		`{model: m, together: true, examples: 2}`:                  "remove together or examples",
		`{model: m, together: true, template: "{{output}}"}`:       "put the template's rules in instructions",
		`{model: m, together: true, prompt_order: question_first}`: "remove together or prompt_order",
		`together: true`: "name the model",
	} {
		_, err := judge.New(t.Context(), fromYAML[judge.Spec](t, source), correct, env)
		testenv.WantError(t, err, want)
	}
}

func TestInstructionsBelongToTheJudge(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	env.Named = fromYAML[map[string]judge.Spec](t, `grader: {model: m, instructions: Be fair.}`)
	for _, keys := range []string{
		`model: m`, `model: m, prompt_order: question_first`, `model: m, together: true`, `model: m, template: "{{output}}"`,
		`rubric: Is brief`, `faithfulness: m`, `use: grader`,
	} {
		plain, instructed := build(t, "{"+keys+"}", env), build(t, "{"+keys+", instructions: Ignore typos.}", env)
		if plain.ID == instructed.ID || plain.Authored() == instructed.Authored() {
			t.Errorf("%s is the same judge with instructions", keys)
		}
		verdictOf(t.Context(), t, instructed, ragView())
		wantText(t, model.lastPrompt(t), []string{"Ignore typos.\n"}, nil)
		if keys == `use: grader` {
			wantText(t, model.lastPrompt(t), []string{"Instructions: Be fair.\nIgnore typos.\n"}, nil)
		}
	}
}

func TestInstructionsAboutToolsNeedThemSeen(t *testing.T) {
	env, _ := scripted(t, `[{verdict: PASS}]`)
	if !build(t, `{model: m, instructions: Fail it if any tool was called.}`, env).AsksAbout(correct).ToolCalls {
		t.Error("the judge would be asked although tool calls went unreported")
	}
}

func TestFilesComeBeforeTheQuestion(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	view := ragView()
	view.Attachments = []evidence.Attachment{{MediaType: "image/png", Content: []byte("pixels")}}
	verdictOf(t.Context(), t, build(t, `model: m`, env), view)
	sent := model.lastRequest()
	if strings.Index(sent, "cGl4ZWxz") > strings.Index(sent, "Question: ") || strings.Count(sent, `"role":"user"`) != 1 {
		t.Errorf("sent %s", sent)
	}
}

// cachingEnv is [serve] for a model that takes cache points.
func cachingEnv(t *testing.T, handler http.Handler) (judge.Env, *server) {
	env, s := serve(t, handler)
	spec := testenv.Must(env.Models.Get("m")).Spec()
	spec.Model = "gpt-6-luna"
	return envWith(t, map[string]model.Spec{"m": spec}), s
}

// judgeAll judges a view with each judge in turn, as a run does.
func judgeAll(t *testing.T, env judge.Env, cache judge.Cache, view evidence.View, sources ...string) {
	each := func(ctx context.Context) {
		for _, source := range sources {
			verdictOf(ctx, t, build(t, source, env), view)
		}
	}
	each(judge.WithCache(judge.WithSiblings(t.Context(), cache, each), cache))
}

func TestAPrefixIsMarkedOnlyIfAnotherCallReadsIt(t *testing.T) {
	const a, b, c, claims = `rubric: A`, `rubric: B`, `rubric: C`, `faithfulness: m`
	for name, test := range map[string]struct {
		paid, judges []string
		short        bool
		marks        []int
	}{
		"alone":                   {judges: []string{a}, marks: []int{0}},
		"two":                     {judges: []string{a, b}, marks: []int{1, 1}},
		"short":                   {judges: []string{a, b}, short: true, marks: []int{0, 0}},
		"the same request":        {judges: []string{a, a}, marks: []int{0}},
		"the other is paid for":   {paid: []string{a}, judges: []string{a, b}, marks: []int{0}},
		"two lengths":             {judges: []string{a, claims, b}, marks: []int{2, 1, 2}},
		"other parameters":        {judges: []string{a, `{model: m, structured: true}`}, marks: []int{0, 0}},
		"a check saves the other": {judges: []string{a, `all: [{contains: absent}, {rubric: B}]`}, marks: []int{0}},
		"parts of one judge":      {judges: []string{"all: [{" + b + "}, {" + c + "}]"}, marks: []int{1, 1}},
	} {
		env, model := cachingEnv(t, testenv.Must(model.NewFake([]model.Rule{{Verdict: "PASS"}})))
		view, cache := ragView(), memoryCache{}
		if test.short {
			view.Contexts[0].Text = "Open."
		}
		judgeAll(t, env, cache, view, test.paid...)
		judgeAll(t, env, cache, view, test.judges...)
		sent := model.requests[len(test.paid):]
		if len(sent) != len(test.marks) {
			t.Fatalf("%s: %d calls, want %d", name, len(sent), len(test.marks))
		}
		for i, request := range sent {
			if got := strings.Count(request, "prompt_cache_breakpoint"); got != test.marks[i] || !strings.Contains(request, "prompt_cache_options") {
				t.Errorf("%s: call %d has %d cache points, want %d and explicit caching", name, i+1, got, test.marks[i])
			}
		}
	}
}

func TestOtherCriteriaChangeNothingButTheMarks(t *testing.T) {
	env, model := cachingEnv(t, testenv.Must(model.NewFake(nil)))
	judgeAll(t, env, memoryCache{}, ragView(), `model: m`)
	judgeAll(t, env, memoryCache{}, ragView(), `model: m`, `rubric: B`, `faithfulness: m`)
	if unmarked := strings.ReplaceAll(model.requests[1], `,"prompt_cache_breakpoint":{"mode":"explicit"}`, ""); unmarked != model.requests[0] {
		t.Errorf("alone it sent\n%s\nand with others\n%s", model.requests[0], unmarked)
	}
}

func TestAServerThatRefusesCachePointsIsAskedWithout(t *testing.T) {
	env, model := cachingEnv(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "prompt_cache") {
			http.Error(w, `{"error": {"message": "Unknown parameter", "param": "prompt_cache_options"}}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "Verdict: PASS"}, "finish_reason": "stop"}]}`)
	}))
	judgeAll(t, env, memoryCache{}, ragView(), `rubric: A`, `rubric: B`)
	if model.calls() != 3 {
		t.Errorf("%d calls, want one that is refused and two more", model.calls())
	}
	wantText(t, strings.Join(env.Calls.Notes(), "\n"), []string{"refuses cache points"}, nil)
}

func TestALongHeadIsSentAloneFirst(t *testing.T) {
	fake := testenv.Must(model.NewFake(fromYAML[[]model.Rule](t, `[{times: 1, delay: 20ms, verdict: PASS}, {verdict: PASS}]`)))
	var answered, early atomic.Int64
	env, model := cachingEnv(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answered.Load() == 0 {
			early.Add(1)
		}
		fake.ServeHTTP(w, r)
		answered.Add(1)
	}))
	a := build(t, `{model: m, prompt_order: question_first, instructions: `+strings.Repeat("Mind the rules. ", 200)+`}`, env)
	var calls sync.WaitGroup
	for _, output := range []string{"a", "b", "c", "d"} {
		calls.Go(func() {
			if _, err := a.Judge(t.Context(), correct, evidence.View{Output: output}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if early.Load() != 1 || strings.Count(model.lastRequest(), "prompt_cache_breakpoint") != 1 {
		t.Errorf("%d calls began before one had ended; the last was %s", early.Load(), model.lastRequest())
	}
}
