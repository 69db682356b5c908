package judge_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
)

func TestThreeValuedLogic(t *testing.T) {
	env := judge.Env{Named: fromYAML[map[string]judge.Spec](t, `{p: {contains: a}, f: {contains: z}, u: {max_cost_usd: 1}}`)}
	var examples []example
	for source, want := range map[string]string{
		`not: p`: `FAIL must not satisfy p`, `not: f`: `PASS`, `not: u`: `UNKNOWN missing evidence`,
		`not: {icontains: A}`: `FAIL must not satisfy icontains "A"`,
		`all: [p, p]`:         `PASS`, `all: [p, u]`: `UNKNOWN`, `all: [u, f]`: `FAIL the output lacks "z"`,
		`any: [f, {equals: b}]`: `FAIL the output lacks "z"; expected "b"`, `any: [f, u]`: `UNKNOWN`, `any: [u, p]`: `PASS`,
	} {
		examples = append(examples, example{source, `output: a`, want})
	}
	checkExamples(t, env, examples)
}

func TestACheckSavesTheCall(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	checkExamples(t, env, []example{
		{`all: [{model: m}, {contains: z}]`, `output: a`, `FAIL`},
		{`any: [{not: {rubric: Is rude}}, {contains: a}]`, `output: a`, `PASS`},
		{`{model: m, needs: [reference, metadata.topic]}`, `output: a`, `UNKNOWN missing evidence: reference, metadata.topic`},
	})
	if model.calls() != 0 {
		t.Errorf("%d calls were made", model.calls())
	}
}

func TestAnOutageStaysAnError(t *testing.T) {
	for _, source := range []string{`not: {rubric: Is rude}`, `any: [{model: m}, {contains: z}]`, `all: [{model: m}, {max_cost_usd: 1}]`} {
		env, _ := scripted(t, `[{status: 503}]`)
		verdict, err := build(t, source, env).Judge(t.Context(), correct, evidence.View{Output: "a"})
		if _, ok := errors.AsType[*evidence.ApparatusError](err); !ok || verdict.Outcome.Valid() {
			t.Errorf("%s gave %q and the error %v", source, written(verdict), err)
		}
	}
}

func TestNestedJudgesShareTheCache(t *testing.T) {
	env, model := scripted(t, `[{verdict: PASS}]`)
	ctx, view := judge.WithCache(t.Context(), memoryCache{}), answerView()
	nested := build(t, `all: [{not: {not: {model: m}}}, {length: {min: 1}}]`, env)
	if before := nested.Forecast(ctx, correct, view); before.Calls != 1 || before.InputTokens == 0 {
		t.Errorf("the forecast is %+v, want one call", before)
	}
	verdictOf(ctx, t, build(t, `model: m`, env), view)
	view.LatencyMS, view.Tags = new(12.0), []string{"unseen"}
	verdictOf(ctx, t, nested, view)
	if after := nested.Forecast(ctx, correct, view); model.calls() != 1 || after.Calls != 0 {
		t.Errorf("%d calls were made and %d are forecast, want 1 and 0", model.calls(), after.Calls)
	}
	view.Reference = evidence.Text("corrected")
	if verdictOf(ctx, t, nested, view); model.calls() != 2 {
		t.Error("a new reference was not judged again")
	}
}

func TestCascade(t *testing.T) {
	env, model := scripted(t, `
- {contains: STRONG, verdict: FAIL, reason: strong}
- {contains: sure-pass, verdict: PASS, reason: cheap, probability: 0.95}
- {contains: sure-fail, verdict: FAIL, reason: cheap, probability: 0.05}
- {contains: doubt, verdict: PASS, probability: 0.6}
- {contains: bare, verdict: PASS}`)
	const cascade = `cascade: {cheap: {model: m, logprobs: true}, strong: {model: big, template: "STRONG {{output}}"}, threshold: 0.9}`
	checkExamples(t, env, []example{
		{cascade, `output: sure-pass`, `PASS cheap`},
		{cascade, `output: sure-fail`, `FAIL cheap`},
		{cascade, `output: doubt`, `FAIL strong`},
		{cascade, `output: bare`, `FAIL strong`},
		{cascade, `output: puzzling`, `FAIL strong`},
	})
	if model.calls() != 8 {
		t.Errorf("%d calls, want 8", model.calls())
	}
}

func TestExpectations(t *testing.T) {
	env, model := scripted(t, `[{contains: the pro plan, verdict: FAIL, reason: no plan named}, {verdict: PASS}]`)
	env.Named = fromYAML[map[string]judge.Spec](t, `short: {length: {max: 10}}`)
	a := judge.NewExpected(env).Judge()
	for source, want := range map[string]string{
		`output: a`: `NOT_APPLICABLE `,
		`{output: 30 Days, expect: [{icontains: 30 days}, short]}`:                  `PASS `,
		`{output: a, expect: [{rubric: Is polite}, {contains: z}]}`:                 `FAIL the output lacks "z"`,
		`{input: {plan: pro}, expect: [{rubric: "Names the {{input.plan}} plan"}]}`: `FAIL no plan named`,
		`{output: a, expect: [{use: short, needs: [reference]}, short]}`:            `UNKNOWN missing evidence: reference`,
	} {
		if got := written(verdictOf(t.Context(), t, a, fromYAML[evidence.View](t, source))); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
	if model.calls() != 1 {
		t.Errorf("%d calls, want 1", model.calls())
	}
	for i := range 5000 { // more than are remembered
		view := evidence.View{Output: fmt.Sprint(i), Expect: []evidence.Value{valueOf(t, map[string]int{"equals": i - i%2})}}
		if got := verdictOf(t.Context(), t, a, view); got.Outcome != evidence.PassIf(i%2 == 0) {
			t.Fatalf("item %d: %s", i, written(got))
		}
	}
}

func valueOf(tb testing.TB, v any) evidence.Value {
	tb.Helper()
	value, err := evidence.ValueOf(v)
	if err != nil {
		tb.Fatal(err)
	}
	return value
}

func TestExpectationsAreIdentifiedByWhatTheyUse(t *testing.T) {
	judgeOf := func(expect, named, m, schema string) *judge.Adapter {
		env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderFake, Model: m}})
		env.Dir, env.Named = projectWith(t, map[string]string{"s.json": schema}).Dir, fromYAML[map[string]judge.Spec](t, "j: "+named)
		expected := judge.NewExpected(env)
		if err := expected.Add(t.Context(), fromYAML[[]evidence.Value](t, expect)); err != nil {
			t.Fatal(err)
		}
		return expected.Judge()
	}
	// For each: whether the ID changes with the named judge, the model and the file.
	for expect, want := range map[string][3]bool{
		`[{equals: a}]`: {}, `[{not: j}]`: {0: true}, `[{rubric: Is kind}]`: {1: true}, `[{json_schema: s.json}]`: {2: true},
	} {
		before := judgeOf(expect, `{equals: a}`, "one", `{"type": "object"}`)
		if got := [3]bool{
			before.ID != judgeOf(expect, `{equals: b}`, "one", `{"type": "object"}`).ID,
			before.ID != judgeOf(expect, `{equals: a}`, "two", `{"type": "object"}`).ID,
			before.ID != judgeOf(expect, `{equals: a}`, "one", `false`).ID,
		}; got != want || before.Exact == want[1] || !before.Versioned {
			t.Errorf("%s: the ID changes as %v, want %v; Exact is %v, Versioned %v", expect, got, want, before.Exact, before.Versioned)
		}
	}
	if judgeOf(`[j]`, `{command: [grade]}`, "one", `{"type": "object"}`).Versioned {
		t.Error("expectations that use an unversioned judge count as versioned")
	}
}

func TestFaultyExpectations(t *testing.T) {
	for source, want := range map[string]string{
		`[{equals: a}, {icontians: a}]`: `expect[1]: unknown key "icontians" (did you mean "icontains"?)`,
		`[{not: {command: [grade]}}]`:   `a dataset cannot name code to run`,
		`[{rubric: Is polite}]`:         `there is no model to ask`,
		`[Paris]`:                       `no judge is named "Paris"`,
	} {
		testenv.WantError(t, judge.NewExpected(judge.Env{}).Add(t.Context(), fromYAML[[]evidence.Value](t, source)), want)
	}
}

func BenchmarkDistinctExpectations(b *testing.B) {
	a, view := judge.NewExpected(judge.Env{}).Judge(), answerView()
	for i := 0; b.Loop(); i++ {
		view.Expect = []evidence.Value{valueOf(b, map[string]string{"icontains": fmt.Sprint(i)})}
		verdictOf(b.Context(), b, a, view)
	}
}
