package project_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const complete = `
datasets:
  support: {path: cases.jsonl, kind: single_turn, fields: {input: {q: question, plan: plan}, reference: gold}}
  outputs: {path: ./outputs.jsonl}
models:
  small: {provider: openai, model: some-model, base_url: "http://localhost:8080/v1", price: {input: 0.15, output: 0.60}}
  large: {provider: fake}
arms:
  v1: {model: small, prompt: "Answer briefly: {{input}}", params: {temperature: 0}}
  qa: {matrix: {prompt_file: [prompts/a.txt, b.txt], model: [small, large]}}
  v2: {python: "app.py:answer", version: 1.10, timeout: 30}
  live:
    http:
      url: http://localhost:9000/ask
      headers: {Authorization: "Bearer ${APP_KEY}"}
      body: {q: "{{input}}"}
      answer_path: $.answer
  old:
    recorded:
      path: outputs.jsonl
      where: system == "DPR"
      labels: {correct: human, cites: {expr: label == 1}}
      sampling: random
judges:
  earlier: {recorded: {field: gpt4}}
  grader: {model: small}
criteria:
  correct: {question: "Does the answer agree with the reference?", judge: grader}
  no_apology: {judge: {not: {icontains: sorry}}}
  cites: {question: "Does it cite a policy?", judge: grader, when: '"policy" in tags'}
metrics:
  size: {expr: len(output)}
redact: {patterns: ['\d{16}']}
database: postgres://assay:${PASSWORD}@localhost/assay
run: {repeats: 2, retries: 0, max_cost_usd: 5}
`

// base takes three lines, so a test's own text starts on line 4.
const base = `datasets: {cases: {path: cases.jsonl}}
models: {small: {provider: fake}, large: {provider: fake}}

`

// load writes assay.yaml and further pairs of name and content, and loads them.
func load(t *testing.T, config string, files ...string) (*project.Project, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("ASSAY_DATABASE_URL", "")
	files = append(files, project.FileName, config)
	for i := 0; i < len(files); i += 2 {
		if err := disk.WriteFile(files[i], []byte(files[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	return project.Load(".")
}

func mustLoad(t *testing.T, config string, files ...string) *project.Project {
	t.Helper()
	p, err := load(t, config, files...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestLoad(t *testing.T) {
	p := mustLoad(t, complete, "data/configs/v3.yaml", "model: local", "data/models/local.yml", "provider: fake", "data/configs/notes.md", "?")
	same(t, "arms", strings.Join(p.Arms.Names(), " "), "v1 qa-a-small qa-a-large qa-b-small qa-b-large v2 live old v3")
	same(t, "criteria", p.Criteria.Names(), []string{"correct", "no_apology", "cites"})
	same(t, "settings", p.Run, project.Settings{Concurrency: 16, Repeats: 2, MaxCostUSD: 5})
	same(t, "default model", p.DefaultModel, "small")
	same(t, "database", p.Database, "postgres://assay:${PASSWORD}@localhost/assay")
	arm, _ := p.Arms.Get("qa-b-large")
	same(t, "matrix arm", arm.PromptFile+" "+arm.Model, "b.txt large")
	arm, _ = p.Arms.Get("v2")
	same(t, "version", arm.Version, "1.10")
	arm, _ = p.Arms.Get("old")
	same(t, "recorded arm's dataset", arm.Dataset, "outputs")
	evaluation, _ := p.Evaluations.Get("outputs")
	same(t, "evaluation", fmt.Sprint(evaluation.Dataset, " ", evaluation.Estimator, " ", len(evaluation.Criteria)), "outputs auto 3")

	t.Setenv("ASSAY_DATABASE_URL", "postgres://localhost/other")
	below, err := project.Load(filepath.Join("data", "configs"))
	if err != nil || below.Dir != p.Dir || below.Database != "postgres://localhost/other" {
		t.Errorf("from a folder below: %+v, %v", below, err)
	}
}

func TestNoProject(t *testing.T) {
	if _, err := project.Load(t.TempDir()); !errors.Is(err, project.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestMatrixOverlaysItsOwnCopy(t *testing.T) {
	p := mustLoad(t, base+`arms:
  a:
    model: small
    params: {seed: 1, top_p: null}
    matrix: {params.temperature: [0, 0.7], prompt: ["Say {{input}}", "{{input}}"], version: [1.10]}`)
	same(t, "names", p.Arms.Names(), []string{"a-0-prompt1-1.10", "a-0-prompt2-1.10", "a-0.7-prompt1-1.10", "a-0.7-prompt2-1.10"})
	same(t, "first", string(evidence.Canonical(p.Arms[0].Spec.Params)), `{"seed":1,"temperature":0,"top_p":null}`)
	same(t, "last", string(evidence.Canonical(p.Arms[3].Spec.Params)), `{"seed":1,"temperature":0.7,"top_p":null}`)
	same(t, "version", p.Arms[0].Spec.Version, "1.10")
}

func TestMatrixGivesEachCombinationOnce(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		want, axes := 1, []string{}
		for i, values := range rapid.SliceOfN(rapid.SliceOfNDistinct(rapid.IntRange(0, 20), 1, 3, rapid.ID), 1, 3).Draw(t, "axes") {
			encoded, _ := json.Marshal(values)
			want, axes = want*len(values), append(axes, fmt.Sprintf("params.p%d: %s", i, encoded))
		}
		config := base + "arms: {a: {model: small, matrix: {" + strings.Join(axes, ", ") + "}}}"
		if err := os.WriteFile(filepath.Join(dir, project.FileName), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := project.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		distinct := map[string]bool{}
		for _, arm := range p.Arms {
			distinct[string(evidence.Canonical(arm.Spec.Params))] = true
		}
		if len(p.Arms) != want || len(distinct) != want {
			t.Fatalf("%d arms with %d settings, want %d", len(p.Arms), len(distinct), want)
		}
	})
}

func TestRecordedFilesAreDatasets(t *testing.T) {
	p := mustLoad(t, `arms:
  a: {recorded: {path: out.csv, where: s == "a", fields: {input: q, output: first}}}
  b: {recorded: {path: ./out.csv, where: s == "b", fields: {input: q, output: second}}}
  c: {recorded: {path: other/out.csv}}`)
	var got []string
	for _, arm := range p.Arms {
		dataset, _ := p.Datasets.Get(arm.Spec.Dataset)
		got = append(got, arm.Spec.Dataset+": "+dataset.Where)
	}
	same(t, "datasets", got, []string{`out: (s == "a") or (s == "b")`, `out: (s == "a") or (s == "b")`, "out-2: "})
	same(t, "evaluations", p.Evaluations.Names(), []string{"out", "out-2"})
}

func TestEvaluationsChooseCriteriaAndJudges(t *testing.T) {
	p := mustLoad(t, base+`criteria: {a: {judge: {contains: x}}, b: {question: Good, judge: {contains: y}}}
evaluations:
  quick: {criteria: [b], split: dev}
  full: {criteria: {b: {model: large}, a: null}, estimator: ppi}`)
	quick, full := p.Evaluations[0].Spec, p.Evaluations[1].Spec
	same(t, "quick", fmt.Sprint(quick.Dataset, quick.Criteria.Names(), quick.Split), "cases[b]dev")
	same(t, "full", string(evidence.Canonical(full.Criteria)), `{"a":{"judge":{"contains":"x"}},"b":{"judge":{"model":"large"},"question":"Good"}}`)
	same(t, "the criterion's own judge", p.Criteria[1].Spec.Judge.Model, "")
}

func TestFaults(t *testing.T) {
	for config, want := range map[string]string{
		"crieria: {}":                                        `assay.yaml:4: unknown key "crieria" (did you mean "criteria"?)`,
		"arms:\n  a:\n    model: smal":                       `assay.yaml:6: arms.a.model: there is no model named "smal" (did you mean "small"?)`,
		"arms:\n  a:":                                        "assay.yaml:5: arms.a: say what to evaluate",
		"arms: {a: {model: small, dataset: case}}":           `arms.a.dataset: there is no dataset named "case"`,
		"arms: {a: {model: small, recorded: {path: x.csv}}}": "a recorded arm calls nothing",
		"arms: {baseline: {model: small}}":                   "arms.baseline: baseline stands for",
		"arms: {../a: {model: small}}":                       "cannot be a name",
		"arms:\n  a:\n    recorded:\n      path: x.csv\n      labels: {corect: h}\ncriteria: {correct: {}}": `assay.yaml:8: arms.a.recorded.labels.corect: there is no criterion named "corect" (did you mean "correct"?)`,
		"arms:\n  a:\n    matrix:\n      version: [1, 2]\n      model:\n        - small\n        - lage":    `assay.yaml:10: arms.a.matrix.model[1]: there is no model named "lage"`,
		"arms: {a: {matrix: {mdoel: [small, large]}}}":                                                      `arms.a.matrix.mdoel: unknown key "mdoel" (did you mean "model"?)`,
		"arms: {a: {matrix: {model: [[small]]}}}":                                                           "arms.a.matrix.model[0]: expected text, found a list",
		"arms: {a: {matrix: {model: []}}}":                                                                  "arms.a.matrix.model: list at least one value",
		"arms: {a: {matrix: {model: [small]}}, a-small: {model: large}}":                                    `two arms would be named "a-small"`,
		"arms: {a: {model: small, matrix: {prompt_file: [x/p.txt, y/p.txt]}}}":                              `two arms would be named "a-p"`,
		"criteria: {all: {}}":                                           "criteria.all: all is a built-in criterion",
		"criteria: {a: {judge: {model: small}}}":                        "give the criterion a question",
		"judges: {j: {not: {model: small}}}\ncriteria: {a: {judge: j}}": "assay.yaml:5: criteria.a.judge: a model judge needs",
		"criteria: {a: {judge: small}}":                                 `"small" is a model, not a judge`,
		"criteria: {a: {judge: {all: [{contains: x}, gone]}}}":          `criteria.a.judge.all[1]: there is no judge named "gone"`,
		"criteria: {a: {judge: {faithfulness: {model: big}}}}":          `there is no model named "big"`,
		`criteria: {a: {when: '"x" in tag'}}`:                           `criteria.a.when: unknown variable "tag" (did you mean "tags"?)`,
		"judges: {a: {not: b}, b: {any: [a]}}":                          "judges.a: a judge cannot use itself: a uses b uses a",
		"criteria: {a: {}}\nmetrics: {a: {expr: '1'}}":                  "metrics.a: a criterion has this name too",
		"evaluations: {e: {criteria: [a]}}":                             `there is no criterion named "a"`,
		"evaluations: {e: {estimator: rogan_gladden}}":                  `(did you mean "rogan_gladen"?)`,
		"run: {concurrency: 0}":                                         "run.concurrency: must be from 1 to",
		"run: {max_cost_usd: 0}":                                        "leave it out for no cap",
		"run: {rubric_model: tiny}":                                     `run.rubric_model: there is no model named "tiny"`,
	} {
		_, err := load(t, base+config)
		if len(yamlfile.Faults(err)) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want only %s", config, err, want)
		}
	}
}

func TestFaultsInOtherFiles(t *testing.T) {
	_, err := load(t, base+"run: {repeats: 0}", "data/configs/a.yaml", "# An arm.\nmodel: gone")
	if got := filepath.ToSlash(fmt.Sprint(err)); !strings.Contains(got, "data/configs/a.yaml:2: model: there is no model") || !strings.Contains(got, "assay.yaml:4: run.repeats") {
		t.Errorf("got %v", err)
	}
	_, err = load(t, base, "data/models/small.yaml", "provider: fake")
	if !strings.Contains(fmt.Sprint(err), `small.yaml:1: "small" is also declared in assay.yaml`) {
		t.Errorf("got %v", err)
	}
}

func TestSchemaAgreesWithLoad(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	for _, file := range project.Schemas() {
		if err := compiler.AddResource(file.Name, decoded(t, file.Spec)); err != nil {
			t.Fatal(err)
		}
		if _, err := compiler.Compile(file.Name); err != nil {
			t.Fatal(err)
		}
	}
	schema := compiler.MustCompile("project")
	for config, good := range map[string]bool{
		complete: true,
		"criteria:\n  a:\n  b: {judge: {not: {any: [{contains: 30}]}}}": true,
		"crieria: {}": false,
		"criteria: {a: {judge: {not: {any: [{cntains: x}]}}}}": false,
		"run: {repeats: two}":             false,
		"arms: {a: {python: [app.py]}}":   false,
		"arms: {a: {matrix: {model: x}}}": false,
	} {
		var value evidence.Value
		if _, err := yamlfile.Parse("", []byte(config), &value); err != nil {
			t.Fatal(err)
		}
		_, loadErr := load(t, config)
		if schemaErr := schema.Validate(decoded(t, value)); (schemaErr == nil) != good || (loadErr == nil) != good {
			t.Errorf("%q: the schema says %v and Load says %v", config, schemaErr, loadErr)
		}
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	schema, _ := project.Schemas().Get("project")
	for name, definition := range schema.Defs {
		for key, property := range definition.Properties {
			if property.Description == "" {
				t.Errorf("%s has no jsonschema tag on %s", name, key)
			}
		}
	}
}

func decoded(t *testing.T, v any) any {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return document
}
