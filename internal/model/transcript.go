package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

var roleKinds = map[string]evidence.StepKind{
	roleSystem: evidence.StepSystem, "developer": evidence.StepSystem,
	roleUser: evidence.StepUser, "human": evidence.StepUser,
	roleAssistant: evidence.StepAssistant, "ai": evidence.StepAssistant, "model": evidence.StepAssistant,
	"agent": evidence.StepAssistant, "bot": evidence.StepAssistant, "gpt": evidence.StepAssistant,
	roleTool: evidence.StepToolResult, "function": evidence.StepToolResult, "tool-response": evidence.StepToolResult,
}

// KindOfRole returns the kind of step that a speaker's name stands for, in any
// letter case, or "" for an unknown one.
func KindOfRole(role string) evidence.StepKind { return roleKinds[strings.ToLower(role)] }

// recordedMessage also has the keys of chat data sets, and of other providers and frameworks.
type recordedMessage struct {
	Message
	Speaker string         `json:"speaker"`
	From    string         `json:"from"`
	Text    evidence.Value `json:"text"`
	Value   evidence.Value `json:"value"`
	Parts   field          `json:"parts"`

	// LangChain has the role in Type or at the end of ID, and may nest the message.
	Type             field `json:"type"`
	ID               field `json:"id"`
	Kwargs           field `json:"kwargs"`
	Data             field `json:"data"`
	AdditionalKwargs field `json:"additional_kwargs"`
	InvalidToolCalls field `json:"invalid_tool_calls"`

	// These are the spellings of JavaScript libraries.
	CamelToolCalls  field `json:"toolCalls"`
	CamelToolCallID field `json:"toolCallId"`
	ToolInvocations field `json:"toolInvocations"`
	Attachments     field `json:"experimental_attachments"`
}

// Steps reads a list of chat messages, which may itself be JSON in a string, as in
// a CSV cell. Reasoning is left out. A part that is not understood is given as
// [evidence.Unread], so the steps must reach a trace through [evidence.Trace.Add].
func Steps(messages evidence.Value) ([]evidence.Step, error) {
	if messages.String() == "" {
		return nil, nil
	}
	var list []jsontext.Value
	if err := json.Unmarshal([]byte(messages.String()), &list, lenient); err != nil {
		return nil, errors.New(`messages must be a list, such as [{"role": "user", "content": "Hello"}]`)
	}
	steps := make([]evidence.Step, 0, len(list))
	for i, raw := range list {
		read, err := messageSteps(raw)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		steps = append(steps, read...)
	}
	nameResults(steps)
	return steps, nil
}

func messageSteps(raw jsontext.Value) ([]evidence.Step, error) {
	var message recordedMessage
	err := json.Unmarshal(raw, &message, lenient)
	message.Role = cmp.Or(message.Role, message.Speaker, message.From)
	if message.Role == "" && message.Type != nil {
		message.Role = LangChainRole(message.Type.text(), jsontext.Value(message.ID))
		if message.Role == "" {
			return checkNames(itemSteps(field(raw)))
		}
		if nested := firstOf(message.Kwargs, message.Data); nested.kind() == '{' {
			message = recordedMessage{Message: Message{Role: message.Role}}
			err = json.Unmarshal(nested, &message, lenient)
		}
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf("%s has the wrong type for a chat message", cmp.Or(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "it"))
	} else if err != nil {
		return nil, err
	}
	steps, err := message.steps()
	if err != nil {
		return nil, err
	}
	return checkNames(steps)
}

// LangChainRole returns the role that a message's type gives it or, if the message was
// serialised with its class, the path of that class. It returns "" for neither.
func LangChainRole(ofType string, classPath jsontext.Value) string {
	if ofType == "function" {
		return "" // far more often a call than LangChain's oldest kind of result
	}
	if path := field(classPath).list(); ofType == "constructor" && len(path) > 0 {
		ofType = path[len(path)-1].text()
	}
	role := strings.TrimSuffix(strings.TrimSuffix(ofType, "Chunk"), "Message")
	if KindOfRole(role) == "" {
		return ""
	}
	return role
}

// itemSteps reads what the Responses API lists among messages.
func itemSteps(item field) []evidence.Step {
	block := item.block()
	if steps := block.ToolSteps(); steps != nil || block.IsSilent() {
		return steps
	}
	return []evidence.Step{evidence.Unread(block.Type())}
}

func checkNames(steps []evidence.Step) ([]evidence.Step, error) {
	if slices.ContainsFunc(steps, func(s evidence.Step) bool { return s.Kind == evidence.StepToolCall && s.Name == "" }) {
		return nil, errors.New(`a tool call has no name: write {"function": {"name": ..., "arguments": ...}}`)
	}
	return steps, nil
}

func (m *recordedMessage) steps() ([]evidence.Step, error) {
	kind := KindOfRole(m.Role)
	if kind == "" {
		return nil, fmt.Errorf("the role is %q: write system, user, assistant or tool", m.Role)
	}
	spoken := evidence.Step{Kind: kind, Name: m.Name, CallID: cmp.Or(m.ToolCallID, m.CamelToolCallID.text())}
	content := m.content()
	steps, err := content.steps(spoken)
	if err != nil {
		return nil, err
	}
	for _, attached := range m.Attachments.list() {
		steps = append(steps, fileStep(attached.block()))
	}
	if m.Refusal != "" {
		steps = append(steps, evidence.Step{Kind: kind, Name: m.Name, Text: m.Refusal})
	}
	inContent := steps
	for _, step := range m.listedCalls() {
		if !Repeats(step, inContent) {
			steps = append(steps, step)
		}
	}
	if kind == evidence.StepUser {
		steps = unreadFirst(steps, spoken)
	}
	if len(steps) > 0 {
		return steps, nil
	}
	if !content.present {
		return nil, errors.New(`it has no content: put its text under "content"`)
	}
	if kind == evidence.StepToolResult && content.raw != nil {
		return nil, nil // it held only bookkeeping, such as an approval
	}
	return []evidence.Step{spoken}, nil // an empty answer is evidence too
}

// unreadFirst moves the unread parts of a user's message to its start, so that
// one at the end of a transcript is always the application's.
func unreadFirst(steps []evidence.Step, spoken evidence.Step) []evidence.Step {
	if !slices.ContainsFunc(steps, evidence.Step.IsUnread) {
		return steps
	}
	var unread, read []evidence.Step
	for _, step := range steps {
		if step.IsUnread() {
			unread = append(unread, step)
		} else {
			read = append(read, step)
		}
	}
	if read == nil {
		read = append(read, spoken)
	}
	return append(unread, read...)
}

// Repeats reports whether a tool's call or result is among the steps of its own
// message's content, since LangChain and the AI SDK list it in both places.
func Repeats(step evidence.Step, inContent []evidence.Step) bool {
	return slices.ContainsFunc(inContent, func(other evidence.Step) bool {
		return other.Kind == step.Kind && other.Name == step.Name && step.CallID != "" && other.CallID == step.CallID
	})
}

// content returns what the message holds, under whichever key. Parts beside text,
// as in the AI SDK's UI messages, hold that text too.
func (m *recordedMessage) content() Content {
	if parts := m.Parts.list(); len(parts) > 0 {
		return Content{present: true, raw: m.Parts, areParts: true}
	}
	content := m.Content
	if content.Text == "" && len(content.Parts) == 0 {
		text := cmp.Or(m.Text, m.Value)
		content.Text = cmp.Or(text.String(), m.Audio.Transcript)
		content.present = content.present || !text.IsZero() || content.Text != "" || m.Parts != nil
	}
	return content
}

// listedCalls returns the calls, and any results, that stand beside the content.
func (m *recordedMessage) listedCalls() []evidence.Step {
	steps := m.appendToolCalls(nil)
	others := m.CamelToolCalls.list()
	if len(steps)+len(m.InvalidToolCalls.list()) == 0 { // else LangChain has parsed them
		extra := &m.AdditionalKwargs.block().members
		others = append(others, extra.ToolCalls.list()...)
		if extra.FunctionCall != nil {
			others = append(others, extra.FunctionCall)
		}
	}
	for _, call := range slices.Concat(others, m.InvalidToolCalls.list()) {
		steps = append(steps, call.block().ToolCall())
	}
	for _, invocation := range m.ToolInvocations.list() {
		steps = append(steps, invocation.block().callAndResult("")...)
	}
	return steps
}

func (p Part) isText() bool {
	return p.Type == partText || p.Type == "" || p.Type == "input_text" || p.Type == "output_text"
}

func (p Part) isReasoning() bool {
	return p.Type == "thinking" || p.Type == "redacted_thinking" || p.Type == "reasoning"
}

func (p Part) toolCall() evidence.Step {
	return evidence.Step{Kind: evidence.StepToolCall, Name: p.Name, CallID: p.ID, Arguments: p.Input}
}

// text returns what a reply says, without its other parts.
func (c Content) text() string {
	var parts []string
	for _, part := range c.Parts {
		if part.isText() {
			parts = append(parts, part.Text)
		}
	}
	return c.Text + strings.Join(parts, "")
}

func (m *Message) refusal() string {
	for _, part := range m.Content.Parts {
		if part.Refusal != "" {
			return part.Refusal
		}
	}
	return m.Refusal
}

func (m *Message) appendToolCalls(steps []evidence.Step) []evidence.Step {
	calls := m.ToolCalls
	if len(calls) == 0 && m.FunctionCall != nil && m.FunctionCall.Name != "" {
		calls = []ToolCall{{Function: *m.FunctionCall}}
	}
	for _, c := range calls {
		arguments := cmp.Or(c.Function.Arguments, c.Arguments, c.Args, c.Custom.Input)
		if arguments.IsText() {
			arguments = parseArguments([]byte(arguments.String()))
		}
		steps = append(steps, evidence.Step{Kind: evidence.StepToolCall, Name: cmp.Or(c.Function.Name, c.Name, c.Custom.Name), CallID: c.ID, Arguments: arguments})
	}
	return steps
}

// parseArguments keeps what is not valid JSON as text.
func parseArguments(raw []byte) evidence.Value {
	value, err := evidence.ParseValue(raw)
	if err != nil && len(raw) > 0 {
		return evidence.Text(string(raw))
	}
	return value
}

// nameResults gives each result the name of the latest call with its ID.
func nameResults(steps []evidence.Step) {
	names := map[string]string{}
	for i, step := range steps {
		if step.Kind == evidence.StepToolCall {
			names[step.CallID] = step.Name
		} else if step.Kind == evidence.StepToolResult && step.Name == "" && step.CallID != "" {
			steps[i].Name = names[step.CallID]
		}
	}
}
