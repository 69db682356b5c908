package judge_test

import (
	"cmp"
	"context"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func TestFaultsInASpecSayWhereAndWhat(t *testing.T) {
	env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderFake}})
	env.Named = fromYAML[map[string]judge.Spec](t, `{grader: {model: m}, one: {not: two}, two: one}`)
	for source, want := range map[string]string{
		`{}`:                                    `this judge has no kind`,
		`contans: x`:                            `did you mean "contains"?`,
		`not: {contains_any: [a]}`:              `unknown key "contains_any" (write contains: {any: [...]})`,
		`contains: [a, b]`:                      `contains: a bare list could mean any or all`,
		`contains: ""`:                          `contains: the text to look for is empty`,
		`contains: {any: []}`:                   `the text to look for is empty`,
		`icontains: {all: [a, " "]}`:            `the text to look for is empty`,
		`{equals: a, regex: b}`:                 `equals and regex are two judges`,
		`{equals: a, version: "2"}`:             `version has no meaning beside equals`,
		`equals: "{{referenc}}"`:                `did you mean "reference"?`,
		"all:\n- equals: a\n- regex: '(?=x)'":   `test.yaml:3: all[1].regex:`,
		`any: []`:                               `any: the list is empty`,
		`regex: ""`:                             `would match anything`,
		`is_json: false`:                        `write is_json: true`,
		`json_schema: {type: strng}`:            `not a valid, self-contained JSON Schema`,
		`json_schema: {$ref: "other.json"}`:     `not a valid, self-contained JSON Schema`,
		`json_schema: absent.json`:              `absent.json`,
		`json_path: {path: a.b}`:                `json_path.path: "a.b" is not a JSONPath`,
		`number: {equals: many}`:                `number.equals: "many" is not one number`,
		`length: {}`:                            `give min, max or both`,
		`length: {min: 3, max: 2}`:              `min 3 is above max 2`,
		`expr: outptu == "a"`:                   `did you mean "output"?`,
		`called: {}`:                            `give a tool's name`,
		`never: {}`:                             `say which steps are meant`,
		`order: {first: a}`:                     `order.then: say which steps are meant`,
		`arguments: {tool: a}`:                  `say what the arguments must be`,
		`observed: {subject: a}`:                `either equals`,
		`{equals: a, needs: [step]}`:            `needs: "step" is not evidence (did you mean "steps"?)`,
		`recorded: {}`:                          `give one of field and expr`,
		`gradr`:                                 `no judge is named "gradr" (did you mean "grader"?)`,
		`one`:                                   `in a circle: one, two, one`,
		`model: n`:                              `model: `,
		`logprobs: true`:                        `logprobs: name the model to ask`,
		`{model: m, template: Is it good?}`:     `the template shows nothing to judge`,
		`{model: m, template: "{{answer}}"}`:    `template: unknown variable "answer"`,
		`rubric: " "`:                           `the rubric is empty`,
		`cascade: {cheap: grader, strong: one}`: `cascade.threshold: give a threshold`,
		`cascade: {cheap: grader, strong: grader, threshold: 0.9}`: `cascade.cheap: this judge gives no probability`,
	} {
		var spec judge.Spec
		document, err := yamlfile.Parse("test.yaml", []byte(source), &spec)
		if err == nil {
			_, err = judge.New(t.Context(), spec, correct, env)
			err = document.Locate(err)
		}
		testenv.WantError(t, err, want)
	}
	_, err := judge.New(t.Context(), judge.Spec{Name: "grader"}, evidence.Criterion{Name: "tone"}, env)
	testenv.WantError(t, err, "give the criterion tone one")
}

// Changing any of these orphans the verdicts and calibrations that users have stored.
func TestIDsAreStable(t *testing.T) {
	defaults := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderOpenAI, Model: "some-model", BaseURL: "http://localhost:8080/v1"}})
	env := defaults
	env.PromptOrder = judge.QuestionFirst
	materialFirst := map[string]string{
		"5ec0245cae05": "fa2a5597df7b", "c118069b5a9a": "7f493d09f2dd", "50e8d430138f": "bed375322e83", "d17966ab0bac": "fe9789e6075b",
		"5c2afc857186": "7371c6c257d3", "a6f9a1552756": "402b461bc379", "6c4a0f7154fc": "1d9d0f0b9138",
	}
	for _, c := range []struct{ judge, want string }{
		{`equals: "{{reference}}"`, "927b8ed4dbc3"},
		{`icontains: {any: [a, b]}`, "51fa2651f6bb"},
		{`json_schema: {type: object}`, "b24b5d617d44"},
		{`order: {first: {user: "yes"}, then: transfer}`, "17e704554ead"},
		{`{called: transfer, needs: [capture]}`, "9373650352bf"},
		{`all: [{not: {contains: a}}, {regex: b}]`, "ebf56f713602"},
		{`recorded: {field: gpt4}`, "87ba5300e4c5"},
		{`model: m`, "5ec0245cae05"},
		{`{model: m, params: {temperature: 0}, template: "{{question}} {{output}}"}`, "8a348752b86d"},
		{`rubric: Is polite`, "c118069b5a9a"},
		{`cascade: {cheap: {model: m, logprobs: true}, strong: {model: m}, threshold: 0.9}`, "50e8d430138f"},
		{`faithfulness: m`, "d17966ab0bac"},
		{`answer_relevance: {}`, "5c2afc857186"},
		{`context_relevance: {}`, "a6f9a1552756"},
		{`pairwise: m`, "6c4a0f7154fc"},
		{`{command: [grade], version: "1"}`, "8f89f20e3b02"},
		{`{adapter: constant, options: {outcome: pass}, version: "1"}`, "ca21ae4c301b"},
	} {
		if got := build(t, c.judge, env).ID.Short(); got != c.want {
			t.Errorf("%s has the ID %s, want %s", c.judge, got, c.want)
		}
		byDefault := build(t, c.judge, defaults)
		if got, want := byDefault.ID.Short(), cmp.Or(materialFirst[c.want], c.want); got != want || byDefault.QuestionFirstID().Short() != c.want {
			t.Errorf("by default %s has the ID %s, want %s; with the question first %s, want %s", c.judge, got, want, byDefault.QuestionFirstID().Short(), c.want)
		}
		encoded, err := json.Marshal(fromYAML[judge.Spec](t, c.judge))
		if err != nil {
			t.Fatal(err)
		}
		if got := build(t, string(encoded), env).ID.Short(); got != c.want {
			t.Errorf("%s has the ID %s once written as %s", c.judge, got, encoded)
		}
	}
}

func TestIDCoversWhatChangesVerdicts(t *testing.T) {
	record := model.Spec{Provider: model.ProviderOpenAI, Model: "one", BaseURL: "http://localhost:8080/v1"}
	keyed, other, warm := record, record, record
	keyed.APIKeyEnv, keyed.Timeout = "SOME_KEY", 5
	other.Model = "two"
	warm.Params = fromYAML[map[string]evidence.Value](t, `temperature: 1`)
	env := envWith(t, map[string]model.Spec{"m": record, "keyed": keyed, "other": other, "warm": warm})
	env.Named = fromYAML[map[string]judge.Spec](t, `grader: {model: m}`)
	for source, same := range map[string]bool{
		`grader`:                        true,
		`model: keyed`:                  true,
		`{model: m, params: {seed: ~}}`: true,
		`model: other`:                  false,
		`model: warm`:                   false,
		`{model: m, params: {seed: 1}}`: false,
		`{model: m, structured: true}`:  false,
		`{use: grader, needs: [tags]}`:  false,
	} {
		if got := build(t, source, env).ID == build(t, `model: m`, env).ID; got != same {
			t.Errorf("%s has the ID of the plain judge: %v, want %v", source, got, same)
		}
	}
}

type blankRedactor struct{}

func (blankRedactor) Redact(_ context.Context, texts []string) ([]string, error) {
	return make([]string, len(texts)), nil
}

func (blankRedactor) ID() evidence.ID { return evidence.Hash("test", "blank") }

func TestIDCoversTheRedactor(t *testing.T) {
	env := envWith(t, map[string]model.Spec{"m": {Provider: model.ProviderFake}})
	before := build(t, `model: m`, env).ID
	env.Calls = call.New(call.Options{Redactor: blankRedactor{}})
	defer env.Calls.Close()
	if build(t, `model: m`, env).ID == before {
		t.Error("a judge that sees redacted text has the ID of one that does not")
	}
}
