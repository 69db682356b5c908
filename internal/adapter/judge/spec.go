package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Spec is a judge as a project writes it: the name of one, or one inline.
type Spec struct {
	// Name is set, and nothing else is, for a judge that is written as a name.
	Name string `json:"-"`
	Inline
}

// Inline holds the keys of exactly one kind of judge, and optionally PromptKeys and Needs.
type Inline struct {
	Equals     evidence.Value `json:"equals,omitzero" jsonschema:"The output is this value, or any one of a list."`
	IEquals    evidence.Value `json:"iequals,omitzero" jsonschema:"As equals, in any letter case."`
	Contains   *Needles       `json:"contains,omitzero" jsonschema:"The output holds this text, or {any: [...]} or {all: [...]}."`
	IContains  *Needles       `json:"icontains,omitzero" jsonschema:"As contains, in any letter case."`
	StartsWith Texts          `json:"starts_with,omitzero" jsonschema:"The output starts with this text, or any one of a list."`
	EndsWith   Texts          `json:"ends_with,omitzero" jsonschema:"The output ends with this text, or any one of a list."`
	Regex      *string        `json:"regex,omitzero" jsonschema:"The output matches this regular expression somewhere."`
	IsJSON     *bool          `json:"is_json,omitzero" jsonschema:"The whole output is JSON."`
	JSONSchema evidence.Value `json:"json_schema,omitzero" jsonschema:"The output is valid under this JSON Schema, or the one in this JSON file."`
	JSONPath   *JSONPath      `json:"json_path,omitzero" jsonschema:"The output is JSON with a given value at a path."`
	Number     *Number        `json:"number,omitzero" jsonschema:"The last number in the output is near a value, or within limits."`
	Length     *Length        `json:"length,omitzero" jsonschema:"The output's length is within limits."`
	MaxLatency *float64       `json:"max_latency_ms,omitzero" jsonschema:"The execution took at most this many milliseconds."`
	MaxCost    *float64       `json:"max_cost_usd,omitzero" jsonschema:"The execution cost at most this many dollars."`
	Expr       *string        `json:"expr,omitzero" jsonschema:"An expression over the item and the trace is true."`

	ContainsJSON evidence.Value `json:"contains_json,omitzero" jsonschema:"The output holds a JSON object somewhere. Write true, or a JSON Schema that it must be valid under."`
	EditDistance *EditDistance  `json:"edit_distance,omitzero" jsonschema:"The output differs from a text by at most so many characters."`
	Similar      *Similar       `json:"similar,omitzero" jsonschema:"The output is near a text in meaning, by a model's embeddings."`

	Called     *Called   `json:"called,omitzero" jsonschema:"A tool was called, or called a given number of times."`
	Never      *Matcher  `json:"never,omitzero" jsonschema:"No step is this tool call or message."`
	Arguments  *ToolCall `json:"arguments,omitzero" jsonschema:"Every call of a tool has these arguments."`
	Order      *Order    `json:"order,omitzero" jsonschema:"One kind of step never happens without another before it."`
	MaxRepeats *int      `json:"max_repeats,omitzero" jsonschema:"No tool is called more often than this with the same arguments."`
	NoLeak     Texts     `json:"no_leak,omitzero" jsonschema:"This text, or each of a list, is in no reply and no tool call."`
	Observed   *Observed `json:"observed,omitzero" jsonschema:"An observation of the application's state has a given value."`

	Not     *Spec    `json:"not,omitzero" jsonschema:"Passes when this judge fails."`
	All     []Spec   `json:"all,omitzero" jsonschema:"Passes when all these judges pass."`
	Any     []Spec   `json:"any,omitzero" jsonschema:"Passes when any of these judges passes."`
	Cascade *Cascade `json:"cascade,omitzero" jsonschema:"A cheap judge, then a strong one where it is unsure."`
	Use     string   `json:"use,omitempty" jsonschema:"The name of a judge, to which needs can be added."`

	ModelSpec
	Rubric           *string `json:"rubric,omitzero" jsonschema:"A requirement in words, for the default model to judge."`
	Faithfulness     *Grader `json:"faithfulness,omitzero" jsonschema:"A model checks each claim of the output against the documents."`
	AnswerRelevance  *Grader `json:"answer_relevance,omitzero" jsonschema:"A model checks that the output addresses the input."`
	ContextRelevance *Grader `json:"context_relevance,omitzero" jsonschema:"A model checks that the documents can answer the input."`
	Pairwise         *Grader `json:"pairwise,omitzero" jsonschema:"A model compares answers a and b in both orders. PASS means that b is better."`

	Recorded *Recorded `json:"recorded,omitzero" jsonschema:"A verdict that is already in the row."`
	subprocess.Spec
	Adapter string             `json:"adapter,omitempty" jsonschema:"The name of a judge registered in Go or as a Python entry point."`
	Options subprocess.Options `json:"options,omitzero" jsonschema:"Keyword arguments for a function, or settings for an adapter."`

	PromptKeys
	Needs []string `json:"needs,omitempty" jsonschema:"Evidence without which the verdict is UNKNOWN, such as reference, capture, observed.balance or metadata.topic."`
}

// kind is the configuration of one kind of judge.
type kind interface {
	// validate does no I/O.
	validate() error
	build(context.Context, *builder) (*Adapter, error)
}

// choice is a kind that a Spec may set, under a key.
type choice struct {
	key  string
	set  bool
	kind kind
	// flat kinds have their settings beside the key and not under it.
	flat bool
}

func (s Inline) choices() []choice {
	return []choice{
		{key: "equals", set: !s.Equals.IsZero(), kind: equals{s.Equals, false}},
		{key: "iequals", set: !s.IEquals.IsZero(), kind: equals{s.IEquals, true}},
		{key: "contains", set: s.Contains != nil, kind: contains{s.Contains, false}},
		{key: "icontains", set: s.IContains != nil, kind: contains{s.IContains, true}},
		{key: "starts_with", set: !s.StartsWith.IsZero(), kind: affix{s.StartsWith.Value, false}},
		{key: "ends_with", set: !s.EndsWith.IsZero(), kind: affix{s.EndsWith.Value, true}},
		{key: "regex", set: s.Regex != nil, kind: regex{s.Regex}},
		{key: "is_json", set: s.IsJSON != nil, kind: isJSON{s.IsJSON}},
		{key: "json_schema", set: !s.JSONSchema.IsZero(), kind: jsonSchema{s.JSONSchema}},
		{key: "contains_json", set: !s.ContainsJSON.IsZero(), kind: containsJSON{s.ContainsJSON}},
		{key: "json_path", set: s.JSONPath != nil, kind: s.JSONPath},
		{key: "number", set: s.Number != nil, kind: s.Number},
		{key: "length", set: s.Length != nil, kind: s.Length},
		{key: "max_latency_ms", set: s.MaxLatency != nil, kind: limit{s.MaxLatency, evidence.FieldLatency}},
		{key: "max_cost_usd", set: s.MaxCost != nil, kind: limit{s.MaxCost, evidence.FieldCost}},
		{key: "expr", set: s.Expr != nil, kind: expression{s.Expr}},
		{key: "edit_distance", set: s.EditDistance != nil, kind: s.EditDistance},
		{key: "similar", set: s.Similar != nil, kind: s.Similar},
		{key: "called", set: s.Called != nil, kind: s.Called},
		{key: "never", set: s.Never != nil, kind: never{s.Never}},
		{key: "arguments", set: s.Arguments != nil, kind: arguments{s.Arguments}},
		{key: "order", set: s.Order != nil, kind: s.Order},
		{key: "max_repeats", set: s.MaxRepeats != nil, kind: maxRepeats{s.MaxRepeats}},
		{key: "no_leak", set: !s.NoLeak.IsZero(), kind: noLeak{s.NoLeak.Value}},
		{key: "observed", set: s.Observed != nil, kind: s.Observed},
		{key: "not", set: s.Not != nil, kind: negation{s.Not}},
		{key: "all", set: s.All != nil, kind: junction{"all", evidence.Fail, s.All}},
		{key: "any", set: s.Any != nil, kind: junction{"any", evidence.Pass, s.Any}},
		{key: "cascade", set: s.Cascade != nil, kind: s.Cascade},
		{key: "use", set: s.Use != "", kind: named(s.Use)},
		{key: "model", set: s.asksModel(), kind: s.ModelSpec, flat: true},
		{key: "rubric", set: s.Rubric != nil, kind: rubric{s.Rubric}},
		{key: faithfulness.key, set: s.Faithfulness != nil, kind: ragJudge{faithfulness, s.Faithfulness}},
		{key: answerRelevance.key, set: s.AnswerRelevance != nil, kind: ragJudge{answerRelevance, s.AnswerRelevance}},
		{key: contextRelevance.key, set: s.ContextRelevance != nil, kind: ragJudge{contextRelevance, s.ContextRelevance}},
		{key: "pairwise", set: s.Pairwise != nil, kind: pairwise{s.Pairwise}},
		{key: "recorded", set: s.Recorded != nil, kind: s.Recorded},
		{key: "python, javascript or command", set: s.IsSet(), kind: function{s.WithOptions(s.Options)}, flat: true},
		{key: "adapter", set: s.Adapter != "", kind: registered{function{s.Named(s.Adapter, s.Options)}}, flat: true},
	}
}

func (s Spec) chosen() (set []choice) {
	if s.Name != "" {
		return []choice{{key: "name", kind: named(s.Name), flat: true}}
	}
	for _, c := range s.choices() {
		if c.set {
			set = append(set, c)
		}
	}
	return set
}

// locate places an error of the kind within the Spec.
func (c choice) locate(err error) error {
	if c.flat {
		return err
	}
	return yamlfile.At(err, c.key)
}

// IsZero reports whether no judge is given.
func (s Spec) IsZero() bool {
	return len(s.chosen()) == 0 && len(s.Needs) == 0 && s.PromptKeys == PromptKeys{} && s.strayKey() == ""
}

// Validate checks all that can be checked without the rest of the project.
func (s Spec) Validate() error {
	set := s.chosen()
	if len(set) == 0 {
		return errors.New("this judge has no kind: give a name, or a key such as model, rubric, equals or contains, with a value")
	}
	if len(set) > 1 {
		return yamlfile.At(fmt.Errorf("%s and %s are two judges: keep one, or list both under all", set[0].key, set[1].key), set[1].key)
	}
	if key := s.strayKey(); key != "" {
		return yamlfile.At(fmt.Errorf("%s has no meaning beside %s: remove it", key, set[0].key), key)
	}
	_, _, err := parseNeeds(s.Needs)
	return errors.Join(set[0].locate(cmp.Or(set[0].kind.validate(), s.checkCanFail())), s.PromptKeys.validate(), yamlfile.At(err, "needs"))
}

// strayKey names a setting that belongs to a kind which is not chosen.
func (s Spec) strayKey() string {
	if s.Adapter != "" {
		return ""
	}
	if s.ValidateOptions(s.Options) != nil {
		return "options"
	}
	if !s.IsSet() {
		return firstKey(s.Spec)
	}
	return ""
}

// firstKey names a key that a struct sets, or returns "".
func firstKey(settings any) string {
	key, _, _ := strings.Cut(strings.TrimLeft(string(evidence.Canonical(settings)), `{}"`), `"`)
	return key
}

// Resolve follows names to the judge that they stand for.
func (s Spec) Resolve(judges map[string]Spec) Spec {
	for range len(judges) { // bounded, in case names go round in a circle
		next, ok := judges[s.Name+s.Use]
		if !ok {
			break
		}
		s = next
	}
	return s
}

// Alternatives returns a zero value of each shape that a Spec accepts.
func (Spec) Alternatives() []any { return []any{"", Inline{}} }

// MarshalJSONTo implements [json.MarshalerTo].
func (s Spec) MarshalJSONTo(enc *jsontext.Encoder) error {
	if s.Name != "" {
		return json.MarshalEncode(enc, s.Name)
	}
	return json.MarshalEncode(enc, s.Inline)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Spec) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*s = Spec{}
	return decodeShorthand(dec, &s.Name, &s.Inline)
}

// Spelling says how to write what someone meant by an unknown key, or returns "".
func (Inline) Spelling(key string) string { return spellings[strings.ReplaceAll(key, "-", "_")] }

var spellings = map[string]string{
	"contains_any":  "contains: {any: [...]}",
	"contains_all":  "contains: {all: [...]}",
	"icontains_any": "icontains: {any: [...]}",
	"icontains_all": "icontains: {all: [...]}",
	"not_contains":  "not: {contains: ...}",
	"not_icontains": "not: {icontains: ...}",
	"not_equals":    "not: {equals: ...}",
	"not_regex":     "not: {regex: ...}",
	"not_called":    "never: TOOL",
	"forbidden":     "never: TOOL",
	"llm_rubric":    "rubric: ...",
	"type":          "the check's name as the key, as in contains: TEXT or rubric: TEXT",
	"value":         "it after the check's name, as in contains: TEXT",
	"levenshtein":   "edit_distance: {to: TEXT, max: 5}",
	"factuality":    "model: NAME, which is shown the reference",
	"provider":      "model: NAME",
	"latency":       "max_latency_ms: ...",
	"cost":          "max_cost_usd: ...",
}

// decodeShorthand reads text into short, and anything else into long.
func decodeShorthand(dec *jsontext.Decoder, short *string, long any) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, short)
	}
	return json.UnmarshalDecode(dec, long)
}
