package judge_test

import (
	"context"
	"errors"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// constant is a registered judge that gives the verdict in its options.
type constant evidence.Verdict

func (constant) Needs() evidence.Fields { return evidence.Fields{Requires: evidence.FieldReference} }

func (c constant) Judge(_ context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	c.Reason += view.Output
	return evidence.Verdict(c), nil
}

func TestMain(m *testing.M) {
	judge.Register("constant", func(options evidence.Value) (evidence.Judge, error) {
		var c constant
		err := json.Unmarshal(options.JSON(), &c)
		return c, err
	})
	m.Run()
}

func projectWith(t *testing.T, files map[string]string) judge.Env {
	t.Helper()
	return judge.Env{Dir: testenv.WriteFiles(t, t.TempDir(), files), Concurrency: 1}
}

func TestFunctionJudges(t *testing.T) {
	env := projectWith(t, map[string]string{
		"grade.py": `import json, os
def grade(view):
    assert view["reference"] is None and "metadata" not in view
    if view["output"] == "crash":
        os._exit(3)
    return json.loads(view["output"])
`,
		"grade.mjs": `export async function grade(view) {
  if (view.reference !== null || Object.keys(view).includes("metadata")) throw new Error("wrong view");
  if (view.output === "crash") process.exit(3);
  return JSON.parse(view.output);
}`,
	})
	for program, source := range map[string]string{"python3": `python: "grade.py:grade"`, "node": `javascript: "grade.mjs:grade"`} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			a := build(t, source, env)
			judged := func(output string) (evidence.Verdict, error) {
				view := fromYAML[evidence.View](t, `{steps: [{kind: user}, {kind: assistant}], metadata: {human: true}}`)
				view.Output = output
				return a.Judge(t.Context(), correct, view)
			}
			_, err := judged("not JSON")
			if raised, ok := errors.AsType[*subprocess.Raised](err); !ok {
				t.Errorf("an exception gave %v", err)
			} else {
				wantText(t, raised.Traceback, []string{"grade."}, nil)
			}
			_, err = judged("crash")
			if _, ok := errors.AsType[*subprocess.Died](err); !ok {
				t.Errorf("a crash gave %v", err)
			}
			for output, want := range map[string]string{
				`null`: "return true or false", `0.7`: "return true or false", `{"reason": "x"}`: "return true or false", `{"pass": true}`: "return true or false",
				`{"verdict": true, "probability": 7}`: "from 0 to 1", `{"verdict": false, "step": 3}`: "step must be from 1 to 2",
			} {
				_, err := judged(output)
				testenv.WantError(t, err, want)
			}
			for output, want := range map[string]string{
				`true`: `{"outcome":"PASS"}`, `"fail"`: `{"outcome":"FAIL"}`, `"UNKNOWN"`: `{"outcome":"UNKNOWN"}`,
				`{"verdict": false, "reason": "no", "probability": 0.1, "step": 2}`: `{"outcome":"FAIL","probability":0.1,"reason":"no","step":2}`,
			} {
				if got, err := judged(output); err != nil || string(evidence.Canonical(got)) != want {
					t.Errorf("%s gave %+v and %v", output, got, err)
				}
			}
		})
	}
}

func TestCommandJudge(t *testing.T) {
	testenv.Program(t, "sh")
	const check = `{command: [sh, -c, 'grep -q Paris && echo PASS || echo FAIL'], plain: true}`
	checkExamples(t, projectWith(t, nil), []example{{check, `output: Paris`, `PASS`}, {check, `output: Lyon`, `FAIL`}})
}

func TestEntryPointJudge(t *testing.T) {
	testenv.Program(t, "python3")
	env := projectWith(t, map[string]string{
		"shouty.py":                             "def grade(view, word):\n    return word in view['output']\n",
		"shouty-1.0.dist-info/METADATA":         "Metadata-Version: 2.1\nName: shouty\nVersion: 1.0\n",
		"shouty-1.0.dist-info/entry_points.txt": "[assay.adapters]\nshouty = shouty:grade\n",
	})
	t.Setenv("PYTHONPATH", env.Dir)
	const check = `{adapter: shouty, options: {word: HEY}}`
	checkExamples(t, env, []example{{check, `output: HEY you`, `PASS`}, {check, `output: hello`, `FAIL`}})
}

func TestRegisteredJudge(t *testing.T) {
	view := evidence.View{Output: "unasked for", Reference: evidence.Text("x")}
	if got := written(verdictOf(t.Context(), t, build(t, `{adapter: constant, options: {outcome: fail}}`, judge.Env{}), view)); got != "FAIL " {
		t.Errorf("got %q: the judge saw what it does not need", got)
	}
	_, err := build(t, `adapter: constant`, judge.Env{}).Judge(t.Context(), correct, view)
	testenv.WantError(t, err, "gave no verdict")

	for source, want := range map[string]int{`{adapter: constant, options: {outcome: pass}}`: 2, `{adapter: constant, options: {outcome: pass}, version: "1"}`: 1} {
		cache := memoryCache{}
		for _, scope := range []string{"one run", "one run", "another"} {
			verdictOf(judge.WithCache(t.Context(), cache), t, build(t, source, judge.Env{Scope: scope}), view)
		}
		if len(cache) != want {
			t.Errorf("%s was asked %d times over two runs, want %d", source, len(cache), want)
		}
	}
}
