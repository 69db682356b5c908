package judge

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// ToolCall describes some calls of a tool.
type ToolCall struct {
	Tool  string                    `json:"tool,omitempty" jsonschema:"The tool's name."`
	Args  map[string]evidence.Value `json:"args,omitempty" jsonschema:"Arguments that the call has, among any others."`
	Where string                    `json:"where,omitempty" jsonschema:"An expression that is true of the call, such as args.amount <= 100."`
}

// Matcher describes some steps: calls of a tool, or messages. Written as text,
// it is a tool's name.
type Matcher struct{ MatcherKeys }

// MatcherKeys is the long form of a [Matcher].
type MatcherKeys struct {
	ToolCall
	User      string `json:"user,omitempty" jsonschema:"A regular expression that a message of the user matches."`
	Assistant string `json:"assistant,omitempty" jsonschema:"A regular expression that a message of the application matches."`
}

// Alternatives returns a zero value of each shape that a Matcher accepts.
func (Matcher) Alternatives() []any { return []any{"", MatcherKeys{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (m *Matcher) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodeShorthand(dec, &m.Tool, &m.MatcherKeys)
}

// finder is a compiled [Matcher] or [ToolCall].
type finder struct {
	// name reads as "a call of transfer".
	name  string
	needs evidence.Fields
	kind  evidence.StepKind
	tool  string
	text  *regexTemplate
	args  map[string]*operand
	where *condition
}

func (m Matcher) compile() (*finder, error) {
	isCall, source := m.Tool != "" || len(m.Args) > 0 || m.Where != "", cmp.Or(m.User, m.Assistant)
	if isCall == (source != "") || m.User != "" && m.Assistant != "" {
		return nil, errors.New("say which steps are meant, with one of tool, user and assistant")
	}
	if isCall {
		return m.ToolCall.compile()
	}
	f := &finder{kind: evidence.StepUser, name: "a user message"}
	if m.User == "" {
		f.kind, f.name = evidence.StepAssistant, "an assistant message"
	}
	var err error
	if f.text, err = newPattern(source); err != nil {
		return nil, yamlfile.At(err, string(f.kind))
	}
	f.name += " matching /" + brief(source) + "/"
	f.needs = reading(pathParts, f.text.variables...)
	return f, nil
}

func (c ToolCall) compile() (*finder, error) {
	f := &finder{
		name: "a call of " + cmp.Or(c.Tool, "any tool"), needs: reading(pathParts),
		kind: evidence.StepToolCall, tool: c.Tool, args: map[string]*operand{},
	}
	var err error
	for _, name := range slices.Sorted(maps.Keys(c.Args)) {
		if f.args[name], err = newOperand(c.Args[name]); err != nil {
			return nil, yamlfile.At(err, "args", name)
		}
		f.needs = f.needs.Union(f.args[name].needs)
	}
	if c.Where != "" {
		if f.where, err = newCondition(c.Where, "args"); err != nil {
			return nil, yamlfile.At(err, "where")
		}
		f.needs = f.needs.Union(f.where.needs)
	}
	if demands := c.demands(); demands != "" {
		f.name += " with " + demands
	}
	return f, nil
}

// demands describes what the call's arguments must be.
func (c ToolCall) demands() string {
	var demands []string
	if len(c.Args) > 0 {
		demands = append(demands, brief(string(evidence.Canonical(c.Args))))
	}
	if c.Where != "" {
		demands = append(demands, brief(c.Where))
	}
	return strings.Join(demands, " and ")
}

// find returns the positions, counted from 1, of the steps that match. An
// error means that other steps may match too.
func (f *finder) find(steps []evidence.Step, view evidence.View) ([]int, error) {
	matches := func(step evidence.Step) (bool, error) { return f.takes(step.Arguments, view) }
	if f.text != nil {
		compiled, err := f.text.compile(view)
		if err != nil {
			return nil, err
		}
		matches = func(step evidence.Step) (bool, error) {
			return compiled.MatchString(normal(strings.TrimSpace(step.Text), false)), nil
		}
	}
	var found []int
	var undecided error
	for i, step := range steps {
		if !f.concerns(step) {
			continue
		}
		ok, err := matches(step)
		if err != nil {
			undecided = cmp.Or(undecided, err)
		} else if ok {
			found = append(found, i+1)
		}
	}
	return found, undecided
}

func (f *finder) concerns(step evidence.Step) bool {
	return step.Kind == f.kind && (f.tool == "" || step.Name == f.tool)
}

var errArgumentsUnseen = errors.New("a call's arguments are absent, or are not a whole JSON object: report them under arguments, with {} for none")

// takes reports whether a call's arguments are the ones described.
func (f *finder) takes(arguments evidence.Value, view evidence.View) (bool, error) {
	if len(f.args) > 0 {
		var given map[string]evidence.Value
		if json.Unmarshal(arguments.JSON(), &given) != nil || given == nil {
			return false, errArgumentsUnseen
		}
		takes := true
		for name, wanted := range f.args {
			want, err := wanted.value(view)
			if err != nil {
				return false, err
			}
			takes = takes && wanted.accepts(want, given[name])
		}
		if !takes {
			return false, nil
		}
	}
	if f.where == nil {
		return true, nil
	}
	return f.where.holds(view, arguments)
}
