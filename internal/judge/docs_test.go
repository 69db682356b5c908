package judge_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/assay-eval/assay/internal/judge"
	"github.com/assay-eval/assay/internal/llm"
	"github.com/assay-eval/assay/internal/testenv"
)

func TestManualExamples(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "judges.md"))
	if err != nil {
		t.Fatal(err)
	}
	code := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(manual)[1]
	env := envWith(t, map[string]llm.Spec{"m": {Provider: llm.ProviderFake}, "small": {Provider: llm.ProviderFake}})
	env.Dir = projectWith(t, map[string]string{"checks.py": string(code), "checks.js": ""}).Dir
	env.Named = fromYAML[map[string]judge.Spec](t, `grader: {model: small}`)

	rows := regexp.MustCompile("(?m)^\\| `([^`]*: [^`]*)` \\|").FindAllSubmatch(manual, -1)
	if len(rows) < 39 {
		t.Errorf("only %d judges were found in the manual's tables", len(rows))
	}
	for _, row := range rows {
		build(t, string(row[1]), env)
	}

	testenv.Program(t, "python3")
	const check = `python: "checks.py:grade"`
	checkExamples(t, env, []example{{check, `output: see http://localhost`, `PASS`}, {check, `output: no`, `FAIL no link`}})
}
