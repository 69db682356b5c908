package judge_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func TestChecksThatCannotFailAreRefused(t *testing.T) {
	env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderFake}})
	testenv.WriteFile(t, env.Dir, "slip.json", `{"type": "array", "items": {"tpye": "string"}}`)
	testenv.WriteFile(t, env.Dir, "judge.txt", "{{output}}\n{% if reference %}x{% endif %}")
	for source, want := range map[string]string{
		`json_schema: {}`:   `all JSON is valid`,
		`json_schema: true`: `all JSON is valid`,
		`json_schema: {title: a, required: [], properties: {a: {description: b}}}`:                `all JSON is valid`,
		`json_schema: {$ref: "#/$defs/a", $defs: {a: {}}}`:                                        `all JSON is valid`,
		`json_schema: {anyOf: [{type: object}, {}]}`:                                              `all JSON is valid`,
		`json_schema: {name: a, schema: {type: object}}`:                                          `wrapper`,
		"json_schema:\n  properties:\n    a:\n      minLenght: 1":                                 `test.yaml:4: json_schema.properties.a.minLenght: "minLenght" is no keyword of JSON Schema (did you mean "minLength"?)`,
		`json_schema: {type: object, id: {type: string}}`:                                         `put it under properties`,
		`json_schema: slip.json`:                                                                  `slip.json: items.tpye`,
		`json_schema: {type: array, minLength: 1}`:                                                `is for the type string`,
		`json_schema: {type: string, format: datetime}`:                                           `did you mean "date-time"`,
		`json_schema: {type: string, then: {minLength: 1}}`:                                       `without if`,
		`json_schema: {type: string, pattern: '^(?!-)'}`:                                          `look-around`,
		`json_schema: {$schema: "http://json-schema.org/draft-07/schema#", prefixItems: [false]}`: `has no prefixItems`,
		`regex: "\bno\b"`:              `backspace`,
		`never: {assistant: "\bno\b"}`: `backspace`,
		`regex: '\\d+'`:                `matches a backslash`,
		`regex: /sorry/i`:              `the slashes`,
		`regex: 'yes|no|'`:             `every text matches`,
		`regex: '^\d*'`:                `every text matches`,
		`regex: '^[\s\S]*$'`:           `every text matches`,
		`not: {regex: '$100'}`:         `no text can match`,
		`contains: "\boxed"`:           `control characters`,
		`equals: "{{output}}"`:         `with itself`,
		`expr: "true"`:                 `always true`,
		`recorded: {expr: "true"}`:     `the same verdict`,
		`json_schema: {type: object, properties: {additionalProperties: false}}`: `move them out one level`,
		`json_schema: {type: array, items: [{type: string}]}`:                    `at '/items'`,
		`expr: 1 > 2`:                                  `always false`,
		`expr: len(output) >= 0`:                       `always true`,
		`expr: output == "a" or true`:                  `always true`,
		`expr: output != "{{reference}}"`:              `is not filled in here`,
		`expr: 'output matches "\bno\b"'`:              `quoting has changed`,
		`length: {min: 0}`:                             `cannot fail`,
		`called: {tool: a, min: 0}`:                    `cannot fail`,
		`never: delete_*`:                              `matched exactly`,
		`any: [{regex: a}, {not: {regex: a}}]`:         `its opposite`,
		`number: {equals: "1,5"}`:                      `can be read as 1.5 or 5`,
		`rubric: "{% if vip %}Kind{% endif %}"`:        `Jinja`,
		`contains: "{% if input.vip %}a{% endif %}"`:   `Jinja`,
		`{model: m, template: "{# note #}{{output}}"}`: `Jinja`,
		`{model: m, template: "{{ output | trim }}"}`:  `Jinja`,
		`{model: m, template_file: judge.txt}`:         `on line 2 of the template`,
	} {
		var spec judge.Spec
		document, err := yamlfile.Parse("test.yaml", []byte(source), &spec)
		if err == nil {
			_, err = judge.New(t.Context(), spec, correct, env)
			err = document.Locate(err)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}

func TestChecksThatOnlyLookFaultyAreKept(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`json_schema: {type: object, x-note: a, properties: {schema: {type: integer, format: int32, nullable: true}, requird: {const: {a: 1}}}}`, `output: '{"schema": "a"}'`, `FAIL`},
		{`json_schema: {$ref: "#/$defs/a", $defs: {a: {type: array, items: {$ref: "#"}}}}`, `output: '[[]]'`, `PASS`},
		{`regex: "[\x00-\x08]"`, `output: a`, `FAIL`},
		{`regex: '\\boxed'`, `output: '\boxed{1}'`, `PASS`},
		{`regex: /api/users`, `output: /api/users`, `PASS`},
		{`regex: '^\d*$'`, `output: a`, `FAIL`},
		{`regex: '^.*$'`, `output: "a\nb"`, `FAIL`},
		{`never: {assistant: '.*'}`, `steps: [{kind: assistant, text: a}]`, `FAIL`},
		{`contains: "{% endfor %}"`, `output: "{% endfor %}"`, `PASS`},
		{`contains: "{%{{!}} if input %}"`, `output: "{% if input %}"`, `PASS`},
		{`expr: -len(output) < 0`, `output: a`, `PASS`},
	})
}
