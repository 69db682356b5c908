package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/llm"
)

// Read finds the messages in a recorded input or output, in the dialects of the
// model providers and of the agent frameworks. Unlike a transcript that a user
// writes, such data is never wrong: what is not understood stays opaque. Text
// with no role of its own is taken to be of the given kind.
func Read(text string, kind evidence.StepKind) Content {
	var r reader
	switch text = Unquote(text); {
	case text == "" || text == "null":
	case !opensJSON(text) || !jsontext.Value(text).IsValid(Lenient):
		r.say(kind, text)
		r.Bare = len(r.Steps) > 0
	case !r.value(jsontext.Value(text), kind, 0) && len(text) > len("{}"):
		r.Content = Content{Opaque: text}
	}
	return r.Content
}

// readReply is [Read] for a model call's output. An object in which nothing marks a
// provider's reply is the model's own structured answer, and is kept whole.
func readReply(text string) Content {
	text = Unquote(text)
	content := Read(text, evidence.StepAssistant)
	if len(content.Steps) != 1 || content.Steps[0].Kind != evidence.StepAssistant {
		return content
	}
	n := asNode(jsontext.Value(text))
	marked := llm.KindOfRole(string(cmp.Or(n.Role, n.Type))) != "" || n.Type == "text" || first(n.Model, n.Usage, n.FinishReason, n.ToolCalls) != nil
	if !marked && first(n.Text, n.Answer, n.Output, n.Message, n.Response, n.Result, n.Content).Kind() == '"' {
		content.Steps[0].Text = text
	}
	return content
}

// node has the members that any dialect gives a message, a part of one, or an
// envelope around some. Letter case and underscores do not matter.
type node struct {
	Role, Type, ID, Name, Refusal, CallID, ToolCallID, ToolUseID Text

	Content, Parts, Text, ToolCalls, AdditionalKwargs         jsontext.Value
	Function, FunctionCall, FunctionResponse                  jsontext.Value
	Arguments, Args, Response, Result, Error, Thought         jsontext.Value
	System, SystemInstruction, Instructions, Config           jsontext.Value
	Messages, Contents, NewMessage, Message, Kwargs           jsontext.Value
	Input, Inputs, Prompt, Question, Query, UserInput         jsontext.Value
	Choices, Candidates, Output, Outputs, Answer, Generations jsontext.Value
	Model, Usage, FinishReason, InlineData, FileData, Data    jsontext.Value
	ServerToolCall, ServerToolCallResponse                    jsontext.Value
	FunctionCallName, FunctionCallArgumentsJSON               jsontext.Value
}

// asNode gives an empty node for JSON of another shape.
func asNode(v jsontext.Value) *node {
	n := new(node)
	if v.Kind() == '{' {
		_ = json.Unmarshal(v, n, Lenient)
	}
	return n
}

const maxEnvelopes = 12

type reader struct{ Content }

func (r *reader) add(step evidence.Step) {
	if masked(step.Text) {
		r.Hidden = true
	} else {
		r.Steps = append(r.Steps, step)
	}
}

func (r *reader) say(kind evidence.StepKind, text string) {
	if text != "" {
		r.add(evidence.Step{Kind: kind, Text: text})
	}
}

// value reads a message, an envelope or a list of them, and reports whether it was one.
func (r *reader) value(v jsontext.Value, kind evidence.StepKind, depth int) bool {
	if depth > maxEnvelopes {
		return false
	}
	switch v.Kind() {
	case '"':
		r.say(kind, asText(v))
		return true
	case '[':
		known := false
		for _, member := range asList(v) {
			if member.Kind() != '"' { // a list of texts is data
				known = r.value(member, kind, depth+1) || known
			}
		}
		return known
	case '{':
		n := asNode(v)
		return r.message(n) || r.part(n, kind) || r.envelope(n, kind, depth+1)
	}
	return false
}

func (r *reader) envelope(n *node, kind evidence.StepKind, depth int) bool {
	var inside []jsontext.Value
	if kind == evidence.StepAssistant {
		if choices := asList(first(n.Choices, n.Candidates)); len(choices) > 0 {
			return r.value(choices[0], kind, depth)
		}
		inside = []jsontext.Value{n.Answer, n.Output, n.Outputs, n.Messages, n.Message, n.Generations, n.Response, n.Result, n.Kwargs, n.Content, n.Text}
	} else {
		if system := first(n.System, n.SystemInstruction, n.Instructions, asNode(n.Config).SystemInstruction); system != nil {
			r.parts(first(asNode(system).Parts, system), evidence.StepSystem)
		}
		inside = []jsontext.Value{n.Messages, n.Contents, n.NewMessage, n.Question, n.Query, n.UserInput, n.Input, n.Inputs, n.Prompt, n.Message, n.Kwargs}
		if args := asList(n.Args); len(args) == 1 { // a traced function's only argument
			inside = append(inside, args[0])
		} else if n.Args.Kind() == '[' && len(args) == 0 {
			inside = append(inside, onlyMember(n.Kwargs))
		}
	}
	return slices.ContainsFunc(inside, func(v jsontext.Value) bool { return r.value(v, kind, depth) })
}

// message reads a node that has a role.
func (r *reader) message(n *node) bool {
	kind := llm.KindOfRole(string(cmp.Or(n.Role, n.Type)))
	if kind == "" || n.Role == "" && !present(n.Content) {
		return false
	}
	body := first(n.Parts, n.Content)
	if calls := asText(body); kind != evidence.StepUser && strings.HasPrefix(calls, `[{"function"`) && r.calls(jsontext.Value(calls)) {
		return true // Koog writes its calls where the text belongs
	}
	if kind == evidence.StepToolResult && !present(n.Parts) {
		r.toolMessage(n)
		return true
	}
	before := len(r.Steps)
	r.parts(body, kind)
	r.say(kind, string(n.Refusal))
	if !r.calls(n.ToolCalls) && !r.calls(asNode(n.AdditionalKwargs).ToolCalls) && present(n.FunctionCall) {
		r.call(asNode(n.FunctionCall))
	}
	if present(n.FunctionCallName) { // OpenInference
		r.call(&node{Name: Text(asText(n.FunctionCallName)), Arguments: n.FunctionCallArgumentsJSON})
	}
	if kind == evidence.StepAssistant && len(r.Steps) == before && (string(body) == `""` || slices.ContainsFunc(asList(body), isEmptyText)) {
		r.add(evidence.Step{Kind: kind}) // an empty answer is still an answer
	}
	return true
}

func isEmptyText(part jsontext.Value) bool {
	n := asNode(part)
	return strings.HasSuffix(string(n.Type), "text") && string(first(n.Text, n.Content)) == `""`
}

func (r *reader) toolMessage(n *node) {
	if asNode(n.Content).Type == "function" {
		return // LangChain lists the tools on offer among the messages
	}
	text := resultText(asText(n.Content))
	if failure := asNode(n.Error); text == "" {
		text = asText(failure.Message)
	}
	r.add(evidence.Step{
		Kind: evidence.StepToolResult, Text: text,
		Name: cmp.Or(string(n.Name), asText(n.Function)), CallID: string(cmp.Or(n.ToolCallID, n.CallID)),
	})
}

// parts reads a message's content. Neighbouring texts become one step.
func (r *reader) parts(body jsontext.Value, kind evidence.StepKind) {
	list := asList(body)
	if body.Kind() != '[' {
		r.say(kind, asText(body))
	}
	start := len(r.Steps)
	for _, member := range list {
		if member.Kind() != '{' || !r.part(asNode(member), kind) {
			r.say(kind, asText(member))
		}
		if last := len(r.Steps) - 1; last > start && kind != evidence.StepToolResult && r.Steps[last].Kind == kind && r.Steps[last-1].Kind == kind {
			r.Steps[last-1].Text += "\n" + r.Steps[last].Text
			r.Steps = r.Steps[:last]
		}
	}
}

// part reads one block of a message, or one item of OpenAI's Responses API.
func (r *reader) part(n *node, kind evidence.StepKind) bool {
	switch strings.ReplaceAll(string(n.Type), "-", "_") {
	case "text", "input_text", "output_text", "refusal":
		r.say(kind, cmp.Or(asText(first(n.Text, n.Content)), string(n.Refusal)))
	case "tool_call", "function_call", "function", "server_tool_call", "server_tool_use", "mcp_tool_use":
		r.call(n)
	case "tool_use":
		if r.call(n); present(n.Result) { // Inspect's, of a tool that the provider ran
			r.result(n)
		}
	case "tool_call_response", "tool_result", "function_call_output", "server_tool_call_response", "web_search_tool_result", "mcp_tool_result":
		r.result(n)
	case "reasoning", "thinking", "redacted_thinking": // never the answer
	case "data": // Inspect's, of what only the provider reads
		return n.Data.Kind() == '{'
	case "image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document", "blob", "uri":
		r.say(kind, "["+string(n.Type)+"]")
	case "":
		return r.untypedPart(n, kind)
	default:
		return false
	}
	return true
}

// untypedPart reads one of Gemini's parts.
func (r *reader) untypedPart(n *node, kind evidence.StepKind) bool {
	switch {
	case present(n.FunctionCall):
		r.call(asNode(n.FunctionCall))
	case present(n.FunctionResponse):
		r.result(asNode(n.FunctionResponse))
	case n.Thought.Kind() == 't':
	case first(n.InlineData, n.FileData).Kind() == '{':
		r.say(kind, "[file]")
	case n.Text.Kind() == '"':
		r.say(kind, asText(n.Text))
	default:
		return false
	}
	return true
}

func (r *reader) calls(v jsontext.Value) bool {
	list := asList(v)
	for _, member := range list {
		r.call(asNode(member))
	}
	return len(list) > 0
}

func (r *reader) call(n *node) {
	step := evidence.Step{Kind: evidence.StepToolCall, CallID: string(cmp.Or(n.CallID, n.ToolCallID, n.ID))}
	if n.Function.Kind() == '{' {
		n = asNode(n.Function)
	}
	step.Name = cmp.Or(string(n.Name), asText(n.Function))
	if arguments := asText(first(n.Arguments, n.Args, n.Input, n.ServerToolCall)); masked(arguments) {
		r.Hidden = true
	} else {
		step.Arguments = parseArguments(arguments)
	}
	r.add(step)
}

func (r *reader) result(n *node) {
	r.add(evidence.Step{
		Kind: evidence.StepToolResult, Name: string(n.Name), CallID: string(cmp.Or(n.CallID, n.ToolUseID, n.ToolCallID, n.ID)),
		Text: resultText(asText(first(n.Response, n.Result, n.Output, n.Content, n.ServerToolCallResponse))),
	})
}

func parseArguments(text string) evidence.Value {
	text = Unquote(text)
	if value := Value([]byte(text)); text == "" || !value.IsZero() {
		return value
	}
	return evidence.Text(text)
}

// resultText takes a tool's text out of the blocks that MCP and Anthropic wrap it in.
func resultText(text string) string {
	if !opensJSON(text) || !strings.Contains(text, `"text"`) {
		return text
	}
	body := jsontext.Value(text)
	var texts []string
	for _, member := range asList(first(asNode(body).Content, body)) {
		block := asNode(member)
		if block.Type != "text" {
			return text
		}
		texts = append(texts, asText(block.Text))
	}
	return cmp.Or(strings.Join(texts, "\n"), text)
}
