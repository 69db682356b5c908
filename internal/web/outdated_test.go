package web_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestPagesSayWhenAnArmHasChanged(t *testing.T) {
	s := newSite(t, map[string]string{
		"assay.yaml": `
datasets: {d: {path: d.jsonl}}
models: {m: {provider: fake}}
arms: {a: {model: m, prompt_file: a.txt}, b: {model: m}}
criteria: {c: {judge: {contains: good}}}`,
		"a.txt":   "good {{input}}",
		"d.jsonl": `{"input": "q1"}` + "\n" + `{"input": "q2"}`,
	})
	s.assay("eval")
	lacks(t, s.get("/"), "out of date")
	testenv.WriteFiles(t, s.dir, map[string]string{"a.txt": "bad {{input}}"})
	for _, path := range []string{"/", "/runs", "/runs/a", "/runs/a/cases", "/compare?a=a&b=b", "/leaderboard", "/arms/a"} {
		holds(t, s.get(path), "of a is out of date")
	}
	lacks(t, s.get("/runs/b"), "out of date")
}
