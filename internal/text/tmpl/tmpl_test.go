package tmpl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

func value(json string) evidence.Value {
	v, err := evidence.ParseValue([]byte(json))
	if err != nil {
		panic(err)
	}
	return v
}

var view = evidence.View{
	Input:    value(`{"question":"a < b & {{output}}?","n":9007199254740993,"price":12345678.5,"none":null,"ok":false,"list":[1,null]}`),
	Output:   "yes",
	Contexts: []evidence.Document{{Text: "First."}, {ID: "faq", Text: "Second."}},
	Steps: []evidence.Step{
		{Kind: evidence.StepUser, Text: "hi"},
		{Kind: evidence.StepToolCall, Name: "find", Arguments: value(`{"q":1}`)},
	},
	Tags:     []string{"policy"},
	Metadata: map[string]evidence.Value{"type": evidence.Text("faq")},
}

var vars = tmpl.ViewVars(view, ^evidence.Field(0))

func render(source string) string {
	template, err := tmpl.Parse(source)
	if err != nil {
		return err.Error()
	}
	text, err := template.Render(vars)
	if err != nil {
		return err.Error()
	}
	return text
}

func TestRender(t *testing.T) {
	for source, want := range map[string]string{
		"{{ input.question }}":                                "a < b & {{output}}?",
		"{{input.n}} {{input.price}} {{input.ok}}":            "9007199254740993 12345678.5 false",
		"{{metadata}} {{tags}} {{input.list}}":                `{"type":"faq"} ["policy"] [1,null]`,
		"{{contexts}}|{{retrieved}}":                          "[1] First.\n\n[faq] Second.|",
		"{{steps}}":                                           "1. user: hi\n2. tool_call find: {\"q\":1}",
		"{{#contexts}}\n- {{text}} {{output}}\n{{/contexts}}": "- First. yes\n- Second. yes\n",
		"{{#input.list}}{{.}};{{/input.list}}":                "1;null;",
		"{{#reference}}{{reference}}{{/reference}}{{^reference}}none{{/reference}}": "none",
		"{{#input.none}}{{x}}{{/input.none}}{{#input.ok}}{{x}}{{/input.ok}}":        "",
		`{"a": {"b": "{{output}}"}}`:          `{"a": {"b": "yes"}}`,
		"{{input.qestion}}":                   `the variable {{input.qestion}} has no value (did you mean "question"?)`,
		"{{input.none}}":                      "the variable {{input.none}} has no value",
		"{{output.text}}":                     "the variable {{output.text}} has no value: output is not an object",
		"{{#contexts}}{{title}}{{/contexts}}": "the variable {{title}} has no value",
		"{{> notes}}":                         "{{>notes}}: a template cannot include another",
		"{{input":                             "not a valid template: line 1: unmatched open tag",
	} {
		if got := render(source); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
	if got := render("{{input | upper}}"); !strings.Contains(got, "is not a variable") {
		t.Errorf("a filter gave %q", got)
	}
}

func TestNeeds(t *testing.T) {
	template, err := tmpl.Parse("{{input.q}} {{metadata.plan.name}} {{#contexts}}{{text}}{{output}}{{/contexts}}")
	if err != nil {
		t.Fatal(err)
	}
	got, err := tmpl.Needs(template.Variables())
	want := evidence.Fields{Reads: evidence.FieldInput | evidence.FieldContexts | evidence.FieldOutput, Metadata: []string{"plan"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if diff := cmp.Diff([]string{"input.q", "metadata.plan.name"}, template.Required()); diff != "" {
		t.Error(diff)
	}
	if _, err := tmpl.Needs([]string{"ouptut"}); fmt.Sprint(err) != `unknown variable "ouptut" (did you mean "output"?)` {
		t.Error(err)
	}
}

func TestJSONKeepsTypes(t *testing.T) {
	body, err := tmpl.ParseJSON(value(`{"n":"{{ input.n }}","s":"{{input.n}} ","l":["{{tags}}",1.5,null],"{{k}}":"{{#tags}}{{.}}{{/tags}}"}`))
	if err != nil {
		t.Fatal(err)
	}
	got, err := body.Render(vars)
	if want := value(`{"n":9007199254740993,"s":"9007199254740993 ","l":[["policy"],1.5,null],"{{k}}":"policy"}`); got != want || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDataStaysText(t *testing.T) {
	body, err := tmpl.ParseJSON(value(`{"alone":"{{input}}","within":"<{{input}}>"}`))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		input := rapid.String().Draw(t, "text") + rapid.SampledFrom([]string{"", "{{input}}", `"\`, "${HOME}"}).Draw(t, "tail")
		got, err := body.Render(tmpl.Vars{"input": input})
		if diff := cmp.Diff(map[string]any{"alone": input, "within": "<" + input + ">"}, got.Any()); diff != "" || err != nil {
			t.Fatal(diff, err)
		}
	})
}

func TestExpr(t *testing.T) {
	row := tmpl.Vars{"type": "faq", "count": int64(1), "a column": 2.0}
	for _, test := range []struct {
		source    string
		vars      tmpl.Vars
		variables string
	}{
		{`"policy" in tags && len(output) == 3`, vars, "tags output"},
		{`metadata["type"] == "faq" && metadata.other == nil`, vars, "metadata.type metadata.other"},
		{`any(contexts, .id == "faq") && contexts[0].text startsWith "F"`, vars, "contexts"},
		{`let n = input.price; n > 1`, vars, "input.price"},
		{`type == "faq" && count == 1.0 && $env["a column"] == 2`, row, "type count a column"},
	} {
		e, err := tmpl.CompileExpr(test.source)
		if err != nil {
			t.Errorf("%s: %v", test.source, err)
			continue
		}
		got, err := e.Bool(test.vars)
		if variables := strings.Join(e.Variables(), " "); !got || err != nil || variables != test.variables {
			t.Errorf("%s gave %v, %v and variables %q", test.source, got, err, variables)
		}
	}
}

func TestExprErrors(t *testing.T) {
	for source, want := range map[string]string{
		`output = "a"`: "at character 8",
		`size(output)`: `there is no function "size"`,
		`output`:       `gives "yes", not true or false`,
		`output > 1`:   "invalid operation",
	} {
		e, err := tmpl.CompileExpr(source)
		if err == nil {
			_, err = e.Bool(vars)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", source, err, want)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	template, _ := tmpl.Parse("Answer briefly: {{input}}")
	view := evidence.View{Input: evidence.Text(strings.Repeat("word ", 80))}
	for b.Loop() {
		if _, err := template.Render(tmpl.ViewVars(view, evidence.FieldInput)); err != nil {
			b.Fatal(err)
		}
	}
}
