package judge_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestTextChecks(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`equals: Paris`, `output: " Paris\n"`, `PASS`},
		{`equals: Paris`, `output: paris`, `FAIL expected "Paris", got "paris"`},
		{`iequals: STRASSE`, `output: Straße`, `PASS`},
		{`equals: "caf\u00e9"`, `output: "cafe\u0301"`, `PASS`},
		{`equals: 42`, `output: "42.0"`, `PASS`},
		{`equals: "1.10"`, `output: "1.1"`, `FAIL`},
		{`equals: {a: 1, b: 2}`, `output: '{"b": 2, "a": 1}'`, `PASS`},
		{`equals: "{{reference}}"`, `{output: '{"a": 1}', reference: '{"a":1}'}`, `PASS`},
		{`equals: "{{reference}}"`, `{output: b, reference: [a, b]}`, `PASS`},
		{`equals: "{{reference}}"`, `{output: '["a", "b"]', reference: [a, b]}`, `PASS`},
		{`equals: "{{reference}}"`, `{output: '["a"]', reference: [a, b]}`, `FAIL`},
		{`equals: "{{reference}}"`, `{output: '["a"]', reference: a}`, `FAIL`},
		{`equals: "{{reference}}"`, `{output: c, reference: [a, b]}`, `FAIL expected "a" or "b", got "c"`},
		{`equals: "{{reference}}"`, `output: ""`, `UNKNOWN missing evidence: reference`},
		{`equals: "{{reference}}"`, `{output: "{{input}}", input: x, reference: "{{input}}"}`, `PASS`},
		{`equals: "{{metadata.city}}"`, `{output: Rome, metadata: {city: Rome}}`, `PASS`},
		{`equals: "{{input.town}}"`, `{output: Rome, input: {city: Rome}}`, `UNKNOWN the variable {{input.town}} has no value`},
		{`contains: 1.50`, `output: costs 1.55`, `FAIL the output lacks "1.50"`},
		{`contains: Days`, `output: 30 days`, `FAIL`},
		{`icontains: Days`, `output: 30 dAYS`, `PASS`},
		{`contains: {any: [a, z]}`, `output: xyz`, `PASS`},
		{`contains: {all: [x, a, z]}`, `output: xyz`, `FAIL the output lacks "a"`},
		{`contains: {all: "{{reference}}"}`, `{output: xyz, reference: [x, z]}`, `PASS`},
		{`contains: {all: [x, "{{reference}}"]}`, `{output: xyz, reference: [a, z]}`, `PASS`},
		{`contains: "plan {{input.plan}}"`, `{output: your plan pro, input: {plan: pro}}`, `PASS`},
		{`starts_with: [Yes, No]`, `output: "\nNo, sorry"`, `PASS`},
		{`ends_with: "."`, `output: Done!`, `FAIL the output does not end with "."`},
		{`regex: '^\d{2}$'`, `output: "42\n"`, `PASS`},
		{`regex: '^{{reference}}$'`, `{output: abc, reference: a.c}`, `FAIL`},
		{`regex: '^{{reference}}!'`, `{output: "c++ (x!", reference: [go, "c++ (x"]}`, `PASS`},
		{`length: {max: 2}`, `output: 日本`, `PASS`},
		{`length: {min: 3, unit: words}`, `output: two  words`, `FAIL the output has 2 words, and should have at least 3`},
		{`length: {min: 2, max: 2, unit: lines}`, `output: "a\nb\n"`, `PASS`},
	})
}

func TestEmptyNeedleNeverPasses(t *testing.T) {
	var examples []example
	for _, check := range []string{
		`equals: "{{reference}}"`, `contains: "{{reference}}"`, `icontains: {all: "{{reference}}"}`, `contains: {all: [x, "{{reference}}"]}`,
		`starts_with: "{{reference}}"`, `ends_with: "{{reference}}"`, `regex: "{{reference}}"`, `no_leak: "{{reference}}"`,
		`number: {equals: "{{reference}}"}`, `not: {contains: "{{reference}}"}`,
	} {
		for _, reference := range []string{`""`, `" "`, `[]`, `[""]`, `null`} {
			examples = append(examples, example{check, `{output: x, reference: ` + reference + `}`, "UNKNOWN"})
		}
	}
	checkExamples(t, judge.Env{}, append(examples, example{`contains: "{{reference}}"`, `{output: x, reference: ["", y]}`, "FAIL"}))
}

func TestDataIsNeverAPattern(t *testing.T) {
	a := build(t, `regex: '^<{{reference}}>$'`, judge.Env{})
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[ab.*+?()\[\]{}|^$\\]{1,6}`)
		reference, output := text.Draw(r, "reference"), text.Draw(r, "output")
		for _, output := range []string{reference, output} {
			got := verdictOf(t.Context(), t, a, evidence.View{Output: "<" + output + ">", Reference: evidence.Text(reference)})
			if got.Outcome != evidence.PassIf(output == reference) {
				r.Fatalf("%q against %q gave %s", output, reference, written(got))
			}
		}
	})
}

func TestNumberChecks(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`number: {equals: 1234.5}`, `output: "2 items cost $1,234.50."`, `PASS`},
		{`number: {equals: 1, tolerance: 0.1}`, `output: "1.1"`, `PASS`},
		{`number: {equals: 1, tolerance: 0.1}`, `output: "1.11"`, `FAIL expected 1, got 1.11`},
		{`number: {equals: 200, relative: 0.01}`, `output: about 198`, `PASS`},
		{`number: {equals: -5}`, `output: "it is -$5"`, `PASS`},
		{`number: {equals: -5}`, `output: "−5"`, `PASS`},
		{`number: {equals: 20}`, `output: "10-20"`, `PASS`},
		{`number: {equals: 0.5}`, `output: "so .5"`, `PASS`},
		{`number: {equals: 1500}`, `output: "1.5e3"`, `PASS`},
		{`number: {equals: "{{reference}}"}`, `{output: "1000", reference: "1,000"}`, `PASS`},
		{`number: {equals: "{{reference}}"}`, `{output: "4", reference: 3 or 4}`, `UNKNOWN "3 or 4" is not one number`},
		{`number: {equals: 0}`, `output: none`, `FAIL the output holds no number`},
		{`number: {min: 1, max: 5}`, `output: "6"`, `FAIL expected 1 to 5, got 6`},
		{`max_latency_ms: 100`, `latency_ms: 100`, `PASS`},
		{`max_latency_ms: 100`, `latency_ms: 250`, `FAIL took 250.0 ms, over the limit of 100 ms`},
		{`max_latency_ms: 100`, `output: x`, `UNKNOWN missing evidence: latency_ms`},
		{`max_cost_usd: 0.01`, `cost_usd: 0.02`, `FAIL cost $0.02, over the limit of $0.01`},
		{`max_cost_usd: 0.01`, `output: x`, `UNKNOWN missing evidence: cost_usd`},
	})
}

func TestJSONChecks(t *testing.T) {
	env := judge.Env{Dir: t.TempDir()}
	testenv.WriteFile(t, env.Dir, "s.json", "\ufeff{\"type\": \"array\"}\r\n")
	const schema = `json_schema: {type: object, required: [n], properties: {n: {type: integer}}}`
	checkExamples(t, env, []example{
		{`is_json: true`, `output: ' [1] '`, `PASS`},
		{`is_json: true`, `output: '{} and more'`, `FAIL the output is not JSON`},
		{`is_json: true`, `output: ""`, `FAIL`},
		{schema, `output: '{"n": 3}'`, `PASS`},
		{schema, `output: '{"n": 3.5}'`, `FAIL the output breaks the schema: at '/n': got number, want integer`},
		{schema, `output: 'null'`, `FAIL`},
		{`contains_json: true`, `output: 'Here {it} is: {"n": 1}.'`, `PASS`},
		{`contains_json: true`, `output: 'Here: {"n": 1'`, `FAIL the output holds no JSON object`},
		{`contains_json: {required: [n]}`, `output: '{"m": 1} or {"n": 1}'`, `PASS`},
		{`contains_json: {required: [n]}`, `output: 'Here: {"m": {"n": 1}}'`, `FAIL the output's JSON breaks the schema`},
		{`json_schema: s.json`, `output: '[]'`, `PASS`},
		{`json_schema: s.json`, `output: '{}'`, `FAIL`},
		{`json_path: {path: $.a.b, equals: false}`, `output: '{"a": {"b": false}}'`, `PASS`},
		{`json_path: {path: $.a, equals: [1, 2]}`, `output: '{"a": 1}'`, `FAIL $.a is 1, not [1,2]`},
		{`json_path: {path: $.a, equals: "{{reference}}"}`, `{output: '{"a": 2}', reference: ["1", "2"]}`, `PASS`},
		{`json_path: {path: "$[*].ok", equals: true}`, `output: '[{"ok": true}, {"ok": false}]'`, `FAIL`},
		{`json_path: {path: $.a}`, `output: '{"b": 1}'`, `FAIL $.a is missing`},
		{`json_path: {path: $.a}`, `output: '{"a": null}'`, `FAIL $.a is null`},
	})
}

func TestExpression(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`expr: len(output) < 5 && "a" in tags`, `{output: abc, tags: [a]}`, `PASS`},
		{`expr: output == reference`, `{output: a, reference: b}`, `FAIL not true: output == reference`},
		{`expr: output != reference`, `output: a`, `UNKNOWN reference has no value`},
		{`expr: metadata.levle != "bad"`, `metadata: {level: bad}`, `UNKNOWN metadata.levle has no value`},
		{`expr: (metadata.level ?? "ok") == "ok"`, `output: a`, `PASS`},
		{`expr: len(output)`, `output: a`, `UNKNOWN`},
		{`expr: none(steps, .name == "rm")`, `gaps: [spans]`, `UNKNOWN missing evidence: a complete capture`},
	})
}

func TestRecorded(t *testing.T) {
	checkExamples(t, judge.Env{}, []example{
		{`recorded: {field: gpt4}`, `{recorded: true, metadata: {GPT4: "Yes"}}`, `PASS`},
		{`recorded: {field: gpt4}`, `{recorded: true, metadata: {GPT4: true, gpt4: 0}}`, `FAIL`},
		{`recorded: {field: gpt4}`, `{recorded: true, metadata: {gpt4: " "}}`, `UNKNOWN no verdict is recorded in gpt4`},
		{`recorded: {field: gpt4}`, `{recorded: true, metadata: {other: 1}}`, `UNKNOWN no verdict is recorded in gpt4`},
		{`recorded: {field: gpt4}`, `{recorded: true, metadata: {gpt4: maybe}}`, `UNKNOWN gpt4: "maybe" is not a verdict`},
		{`recorded: {field: "$.judges['a/b'].ok"}`, `{recorded: true, metadata: {Judges: {a/b: {ok: true}}}}`, `PASS`},
		{`recorded: {field: $.judges.ok}`, `{recorded: true, metadata: {judges: '{"ok": false}'}}`, `FAIL`},
		{`recorded: {expr: score >= 0.5}`, `{recorded: true, metadata: {Score: "0.70"}}`, `PASS`},
		{`recorded: {expr: label == 1}`, `{recorded: true, metadata: {label: "2"}}`, `FAIL`},
		{`recorded: {expr: label == 1}`, `{recorded: true, metadata: {label: NaN}}`, `UNKNOWN no verdict is recorded`},
		{`recorded: {expr: label == "1"}`, `{recorded: true, metadata: {label: "1"}}`, `PASS`},
		{`recorded: {expr: a && not b}`, `{recorded: true, metadata: {a: "TRUE", b: "no"}}`, `PASS`},
		{`recorded: {expr: 'judges["x"].winner == 1'}`, `{recorded: true, metadata: {judges: {x: {winner: null}}}}`, `UNKNOWN`},
		{`recorded: {field: v, probability: p}`, `{recorded: true, metadata: {v: 1, p: 97}}`, `PASS p is 97, which is no probability`},
		{`recorded: {field: gpt4}`, `metadata: {gpt4: true}`, `UNKNOWN missing evidence: a recorded row`},
	})
	a := build(t, `not: {recorded: {field: V, probability: $.p}}`, judge.Env{})
	got := verdictOf(t.Context(), t, a, fromYAML[evidence.View](t, `{recorded: true, metadata: {v: fail, p: "0,25"}}`).Select(a.Needs()))
	if got.Outcome != evidence.Pass || got.Probability == nil || *got.Probability != 0.75 {
		t.Errorf("got %+v, want PASS with 0.75", got)
	}
	if columns := a.Needs().Metadata; a.Exact || len(columns) != 2 || columns[0] != "V" || columns[1] != "p" {
		t.Errorf("Exact is %v and the columns are %q", a.Exact, columns)
	}
}

func BenchmarkCheck(b *testing.B) {
	a, view := build(b, `icontains: "{{reference}}"`, judge.Env{}), answerView()
	for b.Loop() {
		verdictOf(b.Context(), b, a, view)
	}
}
