package judge_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAJudgeThatWantsATextIsNotGivenTheView(t *testing.T) {
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	env := projectWith(t, map[string]string{
		"checks.py": `def named(model_output): return "sorry" not in model_output
def typed(s: str): return len(s) < 80
def second(view, reference): return view["output"] != reference
def whole(response: dict, criterion): return response["output"] == "ok"
`,
		"checks.mjs": `export const named = (modelOutput) => !/sorry/.test(modelOutput);
export const second = (view, expected) => view.output !== expected;
export const whole = ({ output, reference }) => output === "ok";
`,
	})
	for spec, refusal := range map[string]string{
		`python: "checks.py:named"`:       "model_output would be given the whole view",
		`python: "checks.py:typed"`:       "s would be given the whole view",
		`python: "checks.py:second"`:      "reference would be given the criterion",
		`javascript: "checks.mjs:named"`:  "modelOutput would be given the whole view",
		`javascript: "checks.mjs:second"`: "expected would be given the criterion",
	} {
		_, err := build(t, spec, env).Judge(t.Context(), evidence.Criterion{}, evidence.View{Output: "sorry"})
		if err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v, want %q", spec, err, refusal)
		}
	}
	for _, spec := range []string{`python: "checks.py:whole"`, `javascript: "checks.mjs:whole"`} {
		if got := verdictOf(t.Context(), t, build(t, spec, env), evidence.View{Output: "ok"}); got.Outcome != evidence.Pass {
			t.Errorf("%s: got %s, want a pass", spec, written(got))
		}
	}
}

func TestMetadataThatAJudgeWasNotShownIsNotEmpty(t *testing.T) {
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	env := projectWith(t, map[string]string{
		"checks.py":  `def grade(view): return view.get("metadata", {}).get("must", "") in view["output"]`,
		"checks.mjs": `export const grade = (view) => view.output.includes(view.metadata?.must ?? "");`,
	})
	view := fromYAML[evidence.View](t, `{output: sorry, metadata: {must: refund}}`)
	for _, spec := range []string{`python: "checks.py:grade"`, `javascript: "checks.mjs:grade"`} {
		_, err := build(t, spec, env).Judge(t.Context(), evidence.Criterion{}, view)
		if err == nil || !strings.Contains(err.Error(), "needs: [metadata.COLUMN]") {
			t.Errorf("%s: got %v, want advice", spec, err)
		}
		if got := verdictOf(t.Context(), t, build(t, "{"+spec+", needs: [metadata.must]}", env), view); got.Outcome != evidence.Fail {
			t.Errorf("%s with needs: got %s, want a failure", spec, written(got))
		}
	}
}

func TestAnOutputEqualsTheValueThatItSpells(t *testing.T) {
	testenv.Program(t, "python3")
	env := projectWith(t, map[string]string{"checks.py": `def grade(view):
    assert (view["output"] == view["reference"]) != (view["reference"] != view["output"])
    return view["output"] == view["reference"]
`})
	a := build(t, `python: "checks.py:grade"`, env)
	for view, want := range map[string]evidence.Outcome{
		`{output: "4", reference: 4}`:               evidence.Pass,
		`{output: '{"k": 1}', reference: {k: 1}}`:   evidence.Pass,
		`{output: '["a", "b"]', reference: [a, b]}`: evidence.Pass,
		`{output: "5", reference: 4}`:               evidence.Fail,
		`{output: four, reference: 4}`:              evidence.Fail,
		`{output: "4.0", reference: "4"}`:           evidence.Fail,
	} {
		if got := verdictOf(t.Context(), t, a, fromYAML[evidence.View](t, view)); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", view, written(got), want)
		}
	}
}
