package target

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/theory/jsonpath"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Paths say where a reply holds what. In a stream they apply to each event.
type Paths struct {
	AnswerPath    string `json:"answer_path,omitempty" jsonschema:"A JSONPath to the answer, such as $.answer. The default is the whole reply."`
	ContextsPath  string `json:"contexts_path,omitempty" jsonschema:"A JSONPath to the retrieved documents: texts, or objects with id, text and score."`
	MessagesPath  string `json:"messages_path,omitempty" jsonschema:"A JSONPath to chat messages, with any tool calls, in OpenAI's or Anthropic's format."`
	ToolCallsPath string `json:"tool_calls_path,omitempty" jsonschema:"A JSONPath to tool calls: objects with name, arguments and an optional result."`
	UsagePath     string `json:"usage_path,omitempty" jsonschema:"A JSONPath to an object with input_tokens, output_tokens, and cost_usd or the model to price them by."`
}

type replyPaths struct{ answer, contexts, messages, toolCalls, usage *replyPath }

// replyPath is one of the Paths. It is nil if it was not given.
type replyPath struct {
	key, source string
	path        *jsonpath.Path
	// list is the part before the first wildcard or filter, if there is one.
	list    *jsonpath.Path
	matched atomic.Bool
	misses  atomic.Int64
}

var selection = regexp.MustCompile(`(\[[*?]|\.\*).*`)

func (p Paths) compile() (replyPaths, error) {
	var faults []error
	compile := func(key, source string) *replyPath {
		if source == "" {
			return nil
		}
		query := source
		if source[0] == '[' {
			query = "$" + source
		} else if source[0] != '$' {
			query = "$." + strings.TrimPrefix(source, ".")
		}
		path, err := jsonpath.Parse(query)
		if err != nil {
			faults = append(faults, yamlfile.At(fmt.Errorf("%w; write a path such as $.choices[0].text", err), key))
		}
		list, _ := jsonpath.Parse(selection.ReplaceAllString(query, "")) // nil merely loses a hint
		return &replyPath{key: key, source: source, path: path, list: list}
	}
	paths := replyPaths{
		compile("answer_path", p.AnswerPath), compile("contexts_path", p.ContextsPath), compile("messages_path", p.MessagesPath),
		compile("tool_calls_path", p.ToolCallsPath), compile("usage_path", p.UsagePath),
	}
	return paths, errors.Join(faults...)
}

// find returns what the path matches in each part of a reply.
func (p *replyPath) find(parts []any) []any {
	if p == nil {
		return nil
	}
	var nodes []any
	for _, part := range parts {
		nodes = append(nodes, p.path.Select(part)...)
	}
	if len(nodes) > 0 {
		p.matched.Store(true)
	}
	return nodes
}

// members is find, with each list that is matched giving its members.
func (p *replyPath) members(parts []any) []any {
	var members []any
	for _, node := range p.find(parts) {
		if list, ok := node.([]any); ok {
			members = append(members, list...)
		} else if node != nil {
			members = append(members, node)
		}
	}
	return members
}

// suspect reports whether the path has never matched, for another reason than an empty list.
func (p *replyPath) suspect(parts []any) bool {
	if p == nil || p.matched.Load() {
		return false
	}
	return !p.picksFromEmpty(parts)
}

func (p *replyPath) picksFromEmpty(parts []any) bool {
	return p.list != nil && slices.ContainsFunc(parts, func(part any) bool {
		return slices.ContainsFunc(p.list.Select(part), func(node any) bool {
			list, ok := node.([]any)
			return ok && len(list) == 0
		})
	})
}

// replyReader turns a service's replies into steps.
type replyReader struct {
	price func(call.Reported) evidence.Usage
	name  string
	paths replyPaths
	event string
	note  func(string)
}

// reply is a decoded body: one part, or one for each event of a stream.
type reply struct {
	parts []any
	// answerParts are those that may carry the answer.
	answerParts []any
	streamed    bool
	// failure is the error that the reply reports, or says how it was cut short.
	failure evidence.Value
	// stop is set if the reply is marked as a refusal, or as broken off.
	stop model.StopReason
}

func (r *replyReader) decode(response call.Response) reply {
	if isStreamed(response) {
		return r.decodeStream(response)
	}
	body := strings.TrimPrefix(string(response.Body), "\ufeff")
	if strings.Contains(response.Header.Get("Content-Type"), "json") && isUnfinishedJSON(body) {
		return reply{failure: cutShort}
	}
	parts := []any{decodePart(body)}
	decoded := reply{parts: parts, answerParts: parts, failure: r.errorBeside(parts[0])}
	if whole, ok := parts[0].(map[string]any); ok {
		decoded.stop = model.StopIn(whole)
	}
	return decoded
}

// errorBeside returns the error that a whole reply reports, unless that is what the
// answer's path asks for.
func (r *replyReader) errorBeside(part any) evidence.Value {
	whole, _ := part.(map[string]any)
	switch path := r.paths.answer; {
	case path != nil && strings.HasPrefix(strings.ToLower(path.path.String()), `$["error`):
		return evidence.Value{}
	case path == nil && r.paths.messages == nil:
		return errorInPlaceOfAnswer(valueOf(whole))
	case !errorAmong(whole).IsZero():
		return errorAmong(whole)
	case whole["status"] == "error" && isOnlyReport(whole):
		return errorOf(whole)
	case path == nil || slices.ContainsFunc(path.path.Select(part), func(node any) bool { return node != nil }):
		return evidence.Value{}
	case isSet(whole["errors"]), reportsOutage(whole): // GraphQL lists its errors, with the status 200
		return errorOf(whole)
	}
	return evidence.Value{}
}

// decodePart reads an object or a list. Anything else stays text, so that a
// streamed word such as " 10" or "null" keeps its spelling.
func decodePart(text string) any {
	value, err := evidence.ParseValue([]byte(text))
	if err != nil && strings.HasPrefix(strings.TrimSpace(text), "{") {
		value, err = evidence.ParseValue(call.NaNAsNull([]byte(text)))
	}
	if err == nil && strings.ContainsAny(text, `{["`) {
		return value.Any()
	}
	return text
}

// output joins the pieces of the answer, and reports whether there were any.
func (r *replyReader) output(decoded reply) (output evidence.Value, found bool) {
	nodes := r.paths.answer.find(decoded.answerParts)
	if r.paths.answer == nil {
		nodes = slices.DeleteFunc(slices.Clone(decoded.answerParts), func(part any) bool {
			_, isObject := part.(map[string]any)
			return isObject && decoded.streamed
		})
	}
	var pieces []string
	for _, node := range nodes {
		if node != nil {
			pieces = append(pieces, valueOf(node).String())
		}
	}
	if pieces == nil {
		return output, len(nodes) > 0
	}
	separator := "\n"
	if decoded.streamed {
		separator = ""
	}
	return evidence.Text(strings.Join(pieces, separator)), true
}

// broken returns what a stream had done and said when it broke off. An error that
// it reported first is the better explanation.
func (r *replyReader) broken(response call.Response, talk *conversation, cause error) ([]evidence.Step, error) {
	decoded := r.decode(response)
	reported := !decoded.failure.IsZero() && decoded.failure != cutShort
	if !reported {
		decoded.failure = cutShort
	}
	steps, err := r.read(decoded, talk)
	if reported {
		return steps, err
	}
	return steps, cause
}

func (r *replyReader) steps(response call.Response, talk *conversation) ([]evidence.Step, error) {
	return r.read(r.decode(response), talk)
}

func (r *replyReader) read(decoded reply, talk *conversation) ([]evidence.Step, error) {
	given := answer{Error: decoded.failure, stop: decoded.stop}
	if documents := r.paths.contexts.members(decoded.parts); documents != nil {
		given.Retrieved = valueOf(documents)
	}
	if messages := r.paths.messages.members(decoded.parts); messages != nil {
		given.Messages = valueOf(messages)
	}
	if made := r.paths.toolCalls.members(decoded.parts); made != nil && json.Unmarshal(valueOf(made).JSON(), &given.ToolCalls) != nil {
		return nil, call.Failed(r.name, fmt.Errorf("tool_calls_path matches %s, and not objects with a name and arguments", shapeOf(made, shapeDepth)), false)
	}
	for _, path := range []*replyPath{r.paths.contexts, r.paths.toolCalls} {
		if given.Error.IsZero() && path.suspect(decoded.parts) {
			r.noteSuspect(path)
		}
	}
	required, found := r.paths.messages, !given.Messages.IsZero()
	if r.paths.answer != nil || required == nil {
		required = r.paths.answer
		given.Output, found = r.output(decoded)
	}
	if !found && given.ToolCalls == nil && given.Error.IsZero() && given.stop == "" {
		return nil, r.noAnswer(required, decoded)
	}
	return given.steps(talk)
}

// noAnswer explains a path that matches nothing. The run stops once a few
// replies have missed and none has matched.
func (r *replyReader) noAnswer(path *replyPath, decoded reply) error {
	const patience = 3
	var shapes []string
	for _, part := range decoded.parts {
		if shape := shapeOf(part, shapeDepth); len(shapes) < patience && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	if shapes == nil {
		return errNoAnswer
	}
	shape := call.Excerpt(strings.Join(shapes, " and "))
	if path == nil {
		return call.Failed(r.name, fmt.Errorf("set answer_path to the text in the stream's events, which are %s", shape), true)
	}
	fatal := path.misses.Add(1) >= patience && !path.matched.Load()
	return call.Failed(r.name, fmt.Errorf("the %s %s matches nothing in the reply, which is %s", path.key, path.source, shape), fatal)
}

// usage reads what a reply says that it cost. In a stream the last report counts.
func (r *replyReader) usage(response call.Response) evidence.Usage {
	var reported call.Reported
	parts := r.decode(response).parts
	reports := r.paths.usage.members(parts)
	if len(reports) == 0 || json.Unmarshal(valueOf(reports[len(reports)-1]).JSON(), &reported) != nil {
		return unmetered
	}
	if whole, ok := parts[len(parts)-1].(map[string]any); ok && reported.Model.IsZero() {
		reported.Model = valueOf(whole["model"])
	}
	return r.price(reported)
}

func valueOf(decoded any) evidence.Value {
	if text, ok := decoded.(string); ok {
		return evidence.Text(text)
	}
	value, _ := evidence.ValueOf(decoded) // it came from JSON
	return value
}

const shapeDepth = 5

// shapeOf outlines a decoded value without its content: {answer: text, sources: [{id: number}]}.
func shapeOf(value any, depth int) string {
	if depth == 0 {
		return "..."
	}
	switch value := value.(type) {
	case map[string]any:
		var members []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members = append(members, key+": "+shapeOf(value[key], depth-1))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case []any:
		if len(value) == 0 {
			return "[]"
		}
		return "[" + shapeOf(value[0], depth-1) + "]"
	case string:
		return "text"
	case bool:
		return "true or false"
	case nil:
		return "null"
	default:
		return "number"
	}
}
