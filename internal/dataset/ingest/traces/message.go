package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// Read finds the messages in a recorded input or output, in the dialects of the
// model providers and of the agent frameworks. Unlike a transcript that a user
// writes, such data is never wrong: what is not understood stays opaque. Text
// with no role of its own is taken to be of the given kind.
func Read(text string, kind evidence.StepKind) Content {
	var r reader
	text = Unquote(text)
	switch {
	case text == "" || text == "null":
	case !opensJSON(text) || !jsontext.Value(text).IsValid(Lenient):
		if isCut(text) {
			return Content{Hidden: true}
		}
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
	marked := model.KindOfRole(string(cmp.Or(n.Role, n.Type))) != "" || n.Type == "text" || first(n.Model, n.Usage, n.FinishReason, n.ToolCalls) != nil
	if !marked && first(n.Text, n.Answer, n.Output, n.Message, n.Response, n.Result, n.Content).Kind() == '"' {
		content.Steps[0].Text, content.Refused, content.Stop = text, false, ""
	}
	return content
}

// node has the members that any dialect gives a message, a part of one, or an
// envelope around some. Letter case and underscores do not matter.
type node struct {
	Role, Type, ID, Name, Refusal, CallID, ToolCallID, ToolUseID Text

	Content, Parts, Text, ToolCalls, AdditionalKwargs         jsontext.Value
	Function, FunctionCall, ToolInvocations, InvalidToolCalls jsontext.Value
	Args, Response, Result, Error                             jsontext.Value
	System, SystemInstruction, Instructions, Config           jsontext.Value
	Messages, Contents, NewMessage, Message, Kwargs           jsontext.Value
	Input, Inputs, Prompt, Question, Query, UserInput         jsontext.Value
	Choices, Candidates, Output, Outputs, Answer, Generations jsontext.Value
	Model, Usage, Data                                        jsontext.Value
	FunctionCallName, FunctionCallArgumentsJSON               jsontext.Value
	FinishReason, StopReason, IncompleteDetails, Reason       jsontext.Value
	PromptFeedback, BlockReason                               jsontext.Value
	ResponseMetadata, GenerationInfo                          jsontext.Value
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
	if step.Arguments.IsText() && masked(step.Arguments.String()) {
		r.Hidden, step.Arguments = true, evidence.Value{}
	}
	if masked(step.Text) {
		r.Hidden = true
	} else {
		r.Steps = append(r.Steps, step)
	}
}

func (r *reader) gap(what string) {
	if !slices.Contains(r.Gaps, what) {
		r.Gaps = append(r.Gaps, what)
	}
}

func (r *reader) unread(n *node) { r.gap(evidence.Unread(string(n.Type)).Text) }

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
		return r.list(asList(v), kind, depth+1)
	case '{':
		n := asNode(v)
		known := r.message(n) || r.part(v, n, kind) || r.envelope(n, kind, depth+1)
		if known {
			r.Stop = cmp.Or(n.stop(), r.Stop)
		}
		// A model's own structured answer may have a member named like a reason.
		if (known || first(n.PromptFeedback, n.IncompleteDetails) != nil || depth > 0) && n.refuses() {
			r.Refused = true
			return true
		}
		return known
	}
	return false
}

// list reads messages or items. Beside some that are understood, one that is not is a gap.
func (r *reader) list(members []jsontext.Value, kind evidence.StepKind, depth int) (known bool) {
	var others []jsontext.Value
	for _, member := range members {
		switch {
		case member.Kind() == '"': // a list of texts is data
		case r.value(member, kind, depth):
			known = true
		default:
			others = append(others, member)
		}
	}
	for _, member := range others {
		if n := asNode(member); known && n.Type+n.Role != "" {
			r.unread(n)
		}
	}
	return known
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
			r.parts(first(asNode(system).Parts, asNode(system).Content, system), evidence.StepSystem)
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
	if nested := first(n.Kwargs, n.Data); n.Role == "" && nested.Kind() == '{' {
		if role := model.LangChainRole(string(n.Type), jsontext.Value(n.ID)); role != "" {
			n = asNode(nested)
			n.Role = Text(role)
		}
	}
	kind := model.KindOfRole(string(cmp.Or(n.Role, n.Type)))
	if kind == "" || n.Role == "" && !present(n.Content) {
		return false
	}
	refusal := string(n.Refusal)
	if present(n.AdditionalKwargs) {
		refusal = cmp.Or(refusal, string(asNode(n.AdditionalKwargs).Refusal))
	}
	r.Refused, r.Stop = refusal != "" || n.refuses(), n.stop()
	body := first(n.Parts, n.Content)
	if calls := asText(body); kind != evidence.StepUser && strings.HasPrefix(calls, `[{"function"`) && len(asList(jsontext.Value(calls))) > 0 {
		r.calls(asList(jsontext.Value(calls)), nil)
		return true // Koog writes its calls where the text belongs
	}
	if kind == evidence.StepToolResult && !present(n.Parts) && !model.ListsResults(n.Content) {
		r.toolMessage(n)
		return true
	}
	before := len(r.Steps)
	r.parts(body, kind)
	r.say(kind, refusal)
	r.listedCalls(n, r.Steps[before:])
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
	text := model.ResultText(asText(n.Content))
	if failure := asNode(n.Error); text == "" {
		text = asText(failure.Message)
	}
	r.add(evidence.Step{
		Kind: evidence.StepToolResult, Text: text,
		Name: cmp.Or(string(n.Name), asText(n.Function)), CallID: string(cmp.Or(n.ToolCallID, n.CallID)),
	})
}
