package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// anyCase reads toolCallId and tool_call_id alike.
var anyCase = json.JoinOptions(lenient, json.MatchCaseInsensitiveNames(true))

// A field is a member whose JSON type differs between dialects.
type field jsontext.Value

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Null counts as absent.
func (f *field) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	if raw.Kind() != 'n' {
		*f = field(raw.Clone())
	}
	return err
}

func (f field) kind() jsontext.Kind { return jsontext.Value(f).Kind() }

// text returns a string's content, and any other value as JSON.
func (f field) text() string {
	if f.kind() != '"' {
		return string(f)
	}
	text, _ := jsontext.AppendUnquote(nil, f) // invalid UTF-8 is replaced
	return string(text)
}

// list returns nothing for a value of another type.
func (f field) list() (members []field) {
	if f.kind() == '[' {
		_ = json.Unmarshal(f, &members, lenient) // a field takes any value
	}
	return members
}

func firstOf(fields ...field) field {
	if i := slices.IndexFunc(fields, func(f field) bool { return f != nil }); i >= 0 {
		return fields[i]
	}
	return nil
}

// A Block is a recorded part of a message, or an item of OpenAI's Responses API, in
// the dialect of any provider or framework.
type Block struct{ members blockMembers }

type blockMembers struct {
	Type, Text, Refusal, Thought, ThoughtSignature, ReasoningContent, CachePoint field

	ID, CallID, ToolCallID, ToolUseID, Name, ToolName, Function, State  field
	Arguments, Args, Input, RawInput, Action, Operation, Code, Queries  field
	Response, Result, Results, Output, Outputs, Content, Value, Reason  field
	Error, ErrorText, ServerToolCall, ServerToolCallResponse, JSON      field
	ToolInvocation, FunctionCall, FunctionResponse, ToolUse, ToolResult field
	ExecutableCode, CodeExecutionResult, ToolCalls, Parts               field

	Image, Video, Audio, Document, InlineData, FileData, Source, Format field
	Data, Base64, Bytes, URL, FileURL, FileURI, Filename                field
	MediaType, MimeType, ContentType                                    field
}

// ReadBlock decodes a part. JSON that is no object gives a block that holds nothing.
func ReadBlock(part jsontext.Value) *Block { return field(part).block() }

func (f field) block() *Block {
	b := new(Block)
	if f.kind() == '{' {
		_ = json.Unmarshal(f, &b.members, anyCase) // a field takes any value
	}
	return b
}

// Type returns the block's type as it was written, or "" in a dialect without types.
func (b *Block) Type() string { return b.members.Type.text() }

// folded returns the type with hyphens as underscores.
func (b *Block) folded() string { return strings.ReplaceAll(b.Type(), "-", "_") }

// silentTypes are reasoning, citations and the bookkeeping of a stream or a client.
var silentTypes = []string{
	"reasoning", "thinking", "redacted_thinking", "redacted_reasoning", "reasoning_content", "step_start",
	"source", "source_url", "source_document", "mcp_list_tools", "tool_approval_request", "tool_approval_response",
}

// IsSilent reports whether the block neither says nor does anything, so that
// nothing is lost by leaving it out.
func (b *Block) IsSilent() bool {
	m := &b.members
	if m.Type == nil {
		signatureOnly := m.ThoughtSignature != nil && firstOf(m.Text, m.InlineData, m.FileData, m.FunctionCall, m.ExecutableCode, m.CodeExecutionResult) == nil
		return m.Thought.kind() == 't' && m.FunctionCall == nil || m.ReasoningContent != nil || m.CachePoint != nil || signatureOnly
	}
	return slices.Contains(silentTypes, b.folded())
}

// hostedTools are the Responses API's own tools, whose items end in _call and _call_output.
var hostedTools = []string{"web_search", "file_search", "code_interpreter", "computer", "local_shell", "shell", "apply_patch", "tool_search"}

// ToolSteps returns the call, the result or both that the block records, and
// nothing if it is not about a tool.
func (b *Block) ToolSteps() []evidence.Step {
	m, kind := &b.members, b.folded()
	switch kind {
	case "":
		return b.untypedToolSteps()
	case "tool_invocation": // the AI SDK's UI messages, version 4
		if m.ToolInvocation != nil {
			return m.ToolInvocation.block().callAndResult("")
		}
	case "tool_call", "function_call", "function", "custom_tool_call", "server_tool_call", "invalid_tool_call":
		if m.State == nil {
			return []evidence.Step{b.call("")}
		}
	case "tool_use", "server_tool_use", "mcp_tool_use", "mcp_call", "hosted_tool_call", "dynamic_tool":
		return b.callAndResult("")
	case "tool_result", "tool_error", "tool_call_response", "server_tool_call_response", "function_call_output", "function_call_result", "custom_tool_call_output":
		if m.State == nil {
			return []evidence.Step{b.result("")}
		}
	}
	hosted, ending, _ := strings.Cut(kind, "_call")
	switch name, ofUI := strings.CutPrefix(b.Type(), "tool-"); {
	case ofUI && m.ToolCallID != nil && m.State != nil: // the AI SDK's UI messages, from version 5
		return b.callAndResult(name)
	case strings.HasSuffix(kind, "_tool_result"):
		return []evidence.Step{b.result("")}
	case hosted != kind && slices.Contains(hostedTools, hosted) && ending == "":
		return b.callAndResult(hosted)
	case slices.Contains(hostedTools, hosted) && ending == "_output":
		return []evidence.Step{b.result(hosted)}
	}
	return nil
}

// untypedToolSteps reads Gemini's and Bedrock's parts, and the AI SDK's lists of calls.
func (b *Block) untypedToolSteps() []evidence.Step {
	const geminiCode = "code_execution"
	switch m := &b.members; {
	case firstOf(m.FunctionCall, m.ToolUse).kind() == '{':
		return []evidence.Step{firstOf(m.FunctionCall, m.ToolUse).block().call("")}
	case firstOf(m.FunctionResponse, m.ToolResult).kind() == '{':
		return []evidence.Step{firstOf(m.FunctionResponse, m.ToolResult).block().result("")}
	case m.ExecutableCode != nil:
		return []evidence.Step{{Kind: evidence.StepToolCall, Name: geminiCode, Arguments: parseArguments(m.ExecutableCode)}}
	case m.CodeExecutionResult != nil:
		return []evidence.Step{{Kind: evidence.StepToolResult, Name: geminiCode, Text: m.CodeExecutionResult.text()}}
	case m.ToolCallID != nil && m.ToolName != nil:
		return b.callAndResult("")
	}
	return nil
}

func (b *Block) callID() string {
	m := &b.members
	return cmp.Or(m.CallID.text(), m.ToolUseID.text(), m.ToolCallID.text(), m.ID.text())
}

// ToolCall reads the block as a call, whatever its type, as for a member of a list of calls.
func (b *Block) ToolCall() evidence.Step { return b.call("") }

// call names the tool as given, unless the block does.
func (b *Block) call(name string) evidence.Step {
	m := &b.members
	if m.Function.kind() == '{' {
		m = &m.Function.block().members
	}
	arguments := firstOf(m.Arguments, m.Args, m.Input, m.RawInput, m.ServerToolCall, m.Action, m.Operation, m.Queries, m.Code)
	value := parseArguments(arguments)
	for value.IsText() { // JSON in a string, perhaps more than once
		inner := parseArguments([]byte(value.String()))
		if inner == value {
			break
		}
		value = inner
	}
	return evidence.Step{
		Kind: evidence.StepToolCall, Name: cmp.Or(m.Name.text(), m.ToolName.text(), m.Function.text(), name), CallID: b.callID(), Arguments: value,
	}
}

func (b *Block) outcome() field {
	m := &b.members
	return firstOf(m.Response, m.Result, m.Output, m.Content, m.ServerToolCallResponse, m.Results, m.Outputs, m.ErrorText, m.Error)
}

func (b *Block) result(name string) evidence.Step {
	m, outcome := &b.members, b.outcome()
	if m.ToolName != nil && m.Output != nil && m.State == nil {
		outcome = unwrapOutput(outcome)
	}
	return evidence.Step{
		Kind: evidence.StepToolResult, Name: cmp.Or(m.Name.text(), m.ToolName.text(), name), CallID: b.callID(), Text: b.resultText(outcome),
	}
}

func (b *Block) callAndResult(name string) []evidence.Step {
	steps := []evidence.Step{b.call(name)}
	if b.outcome() != nil {
		result := b.result(name)
		result.Name = steps[0].Name
		steps = append(steps, result)
	}
	return steps
}

// unwrapOutput takes a result out of the {type, value} that the AI SDK puts around it.
func unwrapOutput(output field) field {
	switch wrapper := output.block(); wrapper.folded() {
	case "text", "json", "error_text", "error_json", "content":
		return firstOf(wrapper.members.Value, output)
	}
	return output
}

// resultText also reads the blocks of Bedrock, which have no type, and the single
// block of OpenAI's Agents SDK.
func (b *Block) resultText(outcome field) string {
	if b.folded() == "function_call_result" && outcome.block().Type() == partText {
		return outcome.block().members.Text.text()
	}
	if b.members.Type != nil || b.members.ToolUseID == nil {
		return ResultText(outcome.text())
	}
	var texts []string
	for _, member := range outcome.list() {
		m := &member.block().members
		texts = append(texts, firstOf(m.Text, m.JSON, member).text())
	}
	return cmp.Or(strings.Join(texts, "\n"), outcome.text())
}

// ResultText takes a tool's text out of the blocks that MCP and the providers wrap
// it in. Any other result is the tool's own data, and is returned as it is.
func ResultText(result string) string {
	body := field(result)
	if body.kind() != '{' && body.kind() != '[' || !strings.Contains(result, `"text"`) {
		return result
	}
	var texts []string
	for _, member := range firstOf(body.block().members.Content, body).list() {
		block := member.block()
		if block.Type() != partText && block.Type() != "input_text" {
			return result
		}
		texts = append(texts, block.members.Text.text())
	}
	return cmp.Or(strings.Join(texts, "\n"), result)
}

// IsFile reports whether the block is an image, a recording or a document.
func (b *Block) IsFile() bool {
	if m := &b.members; m.Type == nil {
		return firstOf(m.InlineData, m.FileData).kind() == '{' || firstOf(m.Image, m.Video, m.Audio, m.Document).block().members.Source != nil
	}
	return slices.Contains([]string{"image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document", "blob", "uri"}, b.folded())
}

// file returns the file of a dialect other than that of [Part], or errNoFile.
func (b *Block) file() (*evidence.Attachment, error) {
	m := &b.members
	if inner := firstOf(m.InlineData, m.FileData); inner.kind() == '{' { // Gemini
		m = &inner.block().members
	}
	if inner := firstOf(m.Image, m.Document); inner.kind() == '{' { // Bedrock
		m = &inner.block().members
		if content := m.Source.block().members.Bytes; content.kind() == '"' {
			return decodeFile(m.Name.text(), cmp.Or(bedrockMediaTypes[m.Format.text()], "application/octet-stream"), content.text())
		}
	}
	name, mediaType := firstOf(m.Filename, m.Name).text(), firstOf(m.MediaType, m.MimeType, m.ContentType).text()
	content := firstOf(m.Data, m.Base64, m.Image, m.FileData, m.URL, m.FileURL, m.FileURI)
	switch {
	case content.kind() != '"':
		return nil, errNoFile
	case strings.Contains(content.text(), ":"): // an address, since base64 has no colon
		return fileAt(name, content.text())
	case mediaType == "":
		return nil, errNoFile
	}
	return decodeFile(name, mediaType, content.text())
}

var bedrockMediaTypes = map[string]string{
	"png": "image/png", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp",
	"pdf": "application/pdf", "csv": "text/csv", "html": "text/html", "txt": "text/plain", "md": "text/markdown",
}
