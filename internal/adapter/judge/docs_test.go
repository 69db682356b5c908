package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/manual"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
)

func TestManualExamples(t *testing.T) {
	page := manual.Read(t, "docs/judges.md")
	env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderFake}, "small": {Provider: model.ProviderFake}, "embeddings": {Provider: model.ProviderFake}})
	env.Dir = projectWith(t, map[string]string{"checks.py": page.Code("python")[0], "checks.js": "export function grade() {}"}).Dir
	env.Named = fromYAML[map[string]judge.Spec](t, `grader: {model: small}`)

	rows := slices.DeleteFunc(page.Rows, func(code string) bool { return !strings.Contains(code, ": ") })
	if len(rows) < 39 {
		t.Errorf("only %d judges were found in the manual's tables", len(rows))
	}
	for _, row := range rows {
		build(t, row, env)
	}

	testenv.Program(t, "python3")
	const check = `python: "checks.py:grade"`
	checkExamples(t, env, []example{{check, `output: see http://localhost`, `PASS`}, {check, `output: no`, `FAIL no link`}})
}
