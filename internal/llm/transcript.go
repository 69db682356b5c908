package llm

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

// recordedMessage also has the keys that chat data sets use for role and content.
type recordedMessage struct {
	Message
	Speaker string         `json:"speaker"`
	From    string         `json:"from"`
	Text    evidence.Value `json:"text"`
	Value   evidence.Value `json:"value"`
}

func (r *recordedMessage) standard() *Message {
	r.Role = cmp.Or(r.Role, r.Speaker, r.From)
	if r.Content.Text == "" && len(r.Content.Parts) == 0 {
		text := cmp.Or(r.Text, r.Value)
		r.Content.Text, r.Content.present = text.String(), r.Content.present || !text.IsZero()
	}
	return &r.Message
}

// Steps reads a list of OpenAI or Anthropic chat messages, which may itself be
// JSON in a string, as in a CSV cell. Reasoning blocks are left out, and a part
// of an unknown type is kept as its name in brackets.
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
		var message recordedMessage
		err := json.Unmarshal(raw, &message, lenient)
		if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			err = fmt.Errorf("%s has the wrong type for a chat message", cmp.Or(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "it"))
		} else if err == nil {
			steps, err = message.standard().appendSteps(steps)
		}
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	nameResults(steps)
	return steps, nil
}

func (m *Message) appendSteps(steps []evidence.Step) ([]evidence.Step, error) {
	kind := KindOfRole(m.Role)
	if kind == "" {
		return nil, fmt.Errorf("the role is %q: write system, user, assistant or tool", m.Role)
	}
	before := len(steps)
	spoken := evidence.Step{Kind: kind, Name: m.Name, CallID: m.ToolCallID}
	steps, err := m.Content.appendSteps(steps, spoken)
	if err != nil {
		return nil, err
	}
	if m.Refusal != "" {
		steps = append(steps, evidence.Step{Kind: kind, Name: m.Name, Text: m.Refusal})
	}
	if steps = m.appendToolCalls(steps); len(steps) == before {
		if !m.Content.present {
			return nil, errors.New(`it has no content: put its text under "content"`)
		}
		steps = append(steps, spoken) // an empty answer is evidence too
	}
	if slices.ContainsFunc(steps[before:], func(s evidence.Step) bool { return s.Kind == evidence.StepToolCall && s.Name == "" }) {
		return nil, errors.New(`a tool call has no name: write {"function": {"name": ..., "arguments": ...}}`)
	}
	return steps, nil
}

// appendSteps adds the content in order, each run of text as a copy of spoken.
// A tool's result stays one step, with its files after it.
func (c Content) appendSteps(steps []evidence.Step, spoken evidence.Step) ([]evidence.Step, error) {
	isResult := spoken.Kind == evidence.StepToolResult
	if isResult && c.Parts != nil && len(c.Parts) == 0 {
		c.Text = "[]" // the tool found nothing
	}
	var run []string
	var files []evidence.Step
	if c.Text != "" {
		run = append(run, c.Text)
	}
	flush := func() {
		if len(run) > 0 || isResult {
			spoken.Text, run = strings.Join(run, "\n"), nil
			steps = append(steps, spoken)
		}
	}
	for _, part := range c.Parts {
		text, others, err := part.read()
		switch {
		case err != nil:
			return nil, err
		case text != "":
			run = append(run, text)
		case isResult:
			files = append(files, others...)
		case len(others) > 0:
			flush()
			steps = append(steps, others...)
		}
	}
	flush()
	return append(steps, files...), nil
}

// read returns a part's text, or else the steps that it stands for.
func (p Part) read() (text string, steps []evidence.Step, err error) {
	switch {
	case p.isText(), p.Type == "refusal":
		return cmp.Or(p.Text, p.Refusal), nil, nil
	case p.isReasoning():
		return "", nil, nil
	case strings.HasSuffix(p.Type, partToolUse):
		return "", []evidence.Step{p.toolCall()}, nil
	case strings.HasSuffix(p.Type, partToolResult):
		steps, err = cmp.Or(p.Content, &Content{}).appendSteps(nil, evidence.Step{Kind: evidence.StepToolResult, CallID: p.ToolUseID})
		return "", steps, err
	}
	file, err := p.attachment()
	if errors.Is(err, errNoFile) {
		return cmp.Or(p.Text, "["+p.Type+"]"), nil, nil
	}
	return "", []evidence.Step{{Kind: evidence.StepAttachment, Attachment: file}}, err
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
