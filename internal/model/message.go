package model

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

const (
	roleSystem    = "system"
	roleUser      = "user"
	roleAssistant = "assistant"
	roleTool      = "tool"

	partText       = "text"
	partImage      = "image"
	partImageURL   = "image_url"
	partDocument   = "document"
	partToolUse    = "tool_use"
	partToolResult = "tool_result"
)

// Message is a chat message as OpenAI or Anthropic writes it.
type Message struct {
	Role       string     `json:"role"`
	Content    Content    `json:"content"`
	Name       string     `json:"name,omitempty"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// FunctionCall is the older form of a single tool call.
	FunctionCall *Function `json:"function_call,omitzero"`
	// Audio stands in place of the content of a spoken reply.
	Audio struct {
		Transcript string `json:"transcript"`
	} `json:"audio,omitzero"`
	// Thoughts and output are only passed back, as [Reasoning].
	Thoughts
	output []jsontext.Value
}

// ToolCall is a tool call in an OpenAI message.
type ToolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
	// Custom stands in place of Function for a tool that takes free text.
	Custom struct {
		Name  string         `json:"name"`
		Input evidence.Value `json:"input"`
	} `json:"custom,omitzero"`
	// Some frameworks put the name and arguments here, and not under Function.
	Name      string         `json:"name,omitempty"`
	Arguments evidence.Value `json:"arguments,omitzero"`
	Args      evidence.Value `json:"args,omitzero"`
	// ExtraContent is only passed back, as [Reasoning].
	ExtraContent evidence.Value `json:"extra_content,omitzero"`
}

func newToolCall(id, name string, arguments evidence.Value) ToolCall {
	return ToolCall{ID: id, Type: "function", Function: Function{name, evidence.Text(cmp.Or(arguments.String(), "{}"))}}
}

// Function names a tool. Its Arguments are JSON in a string, or on some servers an object.
type Function struct {
	Name      string         `json:"name"`
	Arguments evidence.Value `json:"arguments,omitzero"`
}

// Content is a message's text, or else its parts.
type Content struct {
	Text  string
	Parts []Part
	// present tells content that is null or empty from a message that has none.
	present bool
	// raw is the JSON of content that was read and is not text.
	raw field
	// areParts means that raw is known to be a list of parts, and not data.
	areParts bool
}

// Part is one block of content, with the fields of its Type.
type Part struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Refusal string `json:"refusal,omitempty"`

	// ImageURL is an address, or an object with a url.
	ImageURL   evidence.Value `json:"image_url,omitzero"`
	Source     *Source        `json:"source,omitzero"`
	File       *File          `json:"file,omitzero"`
	InputAudio *Audio         `json:"input_audio,omitzero"`

	ID        string         `json:"id,omitempty"`
	Name      string         `json:"name,omitempty"`
	Input     evidence.Value `json:"input,omitzero"`
	ToolUseID string         `json:"tool_use_id,omitempty"`
	Content   *Content       `json:"content,omitzero"`

	// These make up a block of [Reasoning], and may be empty without being absent.
	Thinking  evidence.Value `json:"thinking,omitzero"`
	Signature evidence.Value `json:"signature,omitzero"`
	Data      evidence.Value `json:"data,omitzero"`

	// These end a prefix to cache, for Anthropic and for OpenAI.
	CacheControl    evidence.Value `json:"cache_control,omitzero"`
	CacheBreakpoint evidence.Value `json:"prompt_cache_breakpoint,omitzero"`
}

// Source holds an image or a document in an Anthropic message.
type Source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type,omitempty"`
	Data      string `json:"data,omitempty"`
	URL       string `json:"url,omitempty"`
}

// File holds a document in an OpenAI message, as a data URL.
type File struct {
	Name string `json:"filename,omitempty"`
	Data string `json:"file_data,omitempty"`
}

// Audio holds a recording in an OpenAI message, in base64.
type Audio struct {
	Format string `json:"format"`
	Data   string `json:"data"`
}

// MarshalJSONTo implements [json.MarshalerTo].
func (c Content) MarshalJSONTo(enc *jsontext.Encoder) error {
	if c.Parts != nil {
		return json.MarshalEncode(enc, c.Parts)
	}
	return enc.WriteToken(jsontext.String(c.Text))
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Content that is neither
// text nor typed parts, such as a tool's structured result, is kept as JSON text.
func (c *Content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	c.present = true
	if kind := dec.PeekKind(); kind == '"' || kind == 'n' {
		return json.UnmarshalDecode(dec, &c.Text)
	}
	// Parts hold content in their turn, and each level is read afresh.
	const deepest = 32
	raw, err := dec.ReadValue()
	if err != nil {
		return err
	}
	c.raw = field(raw.Clone())
	if nesting(raw) <= deepest && json.Unmarshal(raw, &c.Parts, lenient) == nil && (len(c.Parts) == 0 || slices.ContainsFunc(c.Parts, Part.isKnown)) {
		return nil
	}
	c.Text, c.Parts = parseArguments(raw).String(), nil
	return nil
}

// nesting returns the depth of the deepest member named content.
func nesting(raw jsontext.Value) (deepest int) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw), lenient)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return deepest
		}
		if dec.StackDepth() > deepest && token.Kind() == '"' && token.String() == "content" {
			deepest = dec.StackDepth()
		}
	}
}

// isKnown tells a block of content from a record that merely has a type.
func (p Part) isKnown() bool {
	isFile := !p.ImageURL.IsZero() || p.Source != nil || p.File != nil || p.InputAudio != nil
	return p.Type != "" && (p.isText() || p.isReasoning() || isFile || p.Refusal != "" ||
		strings.HasSuffix(p.Type, partToolUse) || strings.HasSuffix(p.Type, partToolResult))
}

// Messages writes steps as OpenAI chat messages. Retrievals and errors have no
// place in a chat and are left out.
func Messages(steps []evidence.Step) []Message { return appendMessages(nil, steps) }

func appendMessages(messages []Message, steps []evidence.Step) []Message {
	// last returns the message that a step joins, which is new unless the latest has its role.
	last := func(role string) *Message {
		if len(messages) == 0 || messages[len(messages)-1].Role != role {
			messages = append(messages, Message{Role: role})
		}
		return &messages[len(messages)-1]
	}
	var ids callIDs
	for _, step := range steps {
		switch step.Kind {
		case evidence.StepSystem, evidence.StepUser, evidence.StepAssistant:
			messages = append(messages, Message{Role: string(step.Kind), Content: Content{Text: step.Text}})
		case evidence.StepToolCall:
			message := last(roleAssistant)
			message.ToolCalls = append(message.ToolCalls, newToolCall(ids.call(step), step.Name, step.Arguments))
		case evidence.StepToolResult:
			messages = append(messages, Message{Role: roleTool, ToolCallID: ids.result(step), Content: Content{Text: step.Text}})
		case evidence.StepAttachment:
			content := &last(roleUser).Content
			if content.Text != "" {
				*content = Content{Parts: []Part{{Type: partText, Text: content.Text}}}
			}
			content.Parts = append(content.Parts, openAIFile(step.Attachment))
		case evidence.StepRetrieval, evidence.StepError:
		}
	}
	return messages
}

// callIDs makes up the IDs that providers demand for tool calls recorded without
// one, and pairs them with results in order.
type callIDs struct {
	made int
	open []string
}

func (c *callIDs) call(step evidence.Step) string {
	if step.CallID != "" {
		return step.CallID
	}
	c.made++
	c.open = append(c.open, "call_"+strconv.Itoa(c.made))
	return c.open[len(c.open)-1]
}

func (c *callIDs) result(step evidence.Step) string {
	if step.CallID != "" || len(c.open) == 0 {
		return step.CallID
	}
	id := c.open[0]
	c.open = c.open[1:]
	return id
}
