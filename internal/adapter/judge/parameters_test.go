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
