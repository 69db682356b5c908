package model

import (
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// Request is one turn of a chat.
type Request struct {
	System string
	// Steps are the conversation so far. Attachments need their Content.
	Steps []evidence.Step
	// Reasoning is that of the last tool calls among Steps, as their replies gave it.
	Reasoning []Reasoning
	// Params override the record's.
	Params map[string]evidence.Value
	Tools  []Tool
	// Logprobs asks for Reply.Tokens, where the provider gives them.
	Logprobs bool
	// Schema is a JSON Schema for the reply, which the provider enforces if it can.
	Schema evidence.Value
	// FilesMayBeRefused makes the provider's rejection of a file a [Refusal], and not an error.
	FilesMayBeRefused bool
	// OneMessage makes Steps, which must be the user's texts and files, the parts of a single
	// message. A provider that takes cache points then caches nothing but at CachePoints.
	OneMessage bool
	// CachePoints are the indexes of up to four such Steps that end a prefix which other requests share.
	CachePoints []int

	steersCache bool
}

// Tool is a function that the model may ask to call.
type Tool struct {
	Name        string         `json:"name" jsonschema:"The name that the model calls"`
	Description string         `json:"description,omitempty" jsonschema:"What the tool does"`
	Parameters  evidence.Value `json:"parameters,omitzero" jsonschema:"JSON Schema of the tool's arguments"`
}

// StopReason says why a reply ended.
type StopReason string

// The reasons that a reply ends.
const (
	Done    StopReason = "done"
	ToolUse StopReason = "tool_use"
	// Length means that the output limit cut the reply short.
	Length StopReason = "length"
	// Refusal means that the model declined, or that the provider turned the
	// request down for its content or length. Text says why.
	Refusal StopReason = "refusal"
)

// Reply is a model's answer.
type Reply struct {
	// Text is the answer, without any reasoning before it.
	Text string
	// Steps hold Text as an assistant step, and then any tool calls.
	Steps []evidence.Step
	// Reasoning has one member for each tool call.
	Reasoning []Reasoning
	Stop      StopReason
	// Tokens cover Text in order. They are nil if the provider gave no logprobs,
	// or gave some that do not spell Text.
	Tokens []Token
	Usage  evidence.Usage
	// Build is the model that the reply named.
	Build string
	// ModelsLimit is set if the reply stopped for [Length], or was a [Refusal] for its
	// length, although assay gave the model all the room that it takes.
	ModelsLimit bool
	// FileRefused is set if the reply is a [Refusal] of one of the request's files.
	FileRefused bool
}

// Token is one token of a reply.
type Token struct {
	// Text may be part of a character.
	Text string
	// Offset is the position of the token's first byte in Reply.Text.
	Offset int
	// Logprob is a natural logarithm. OpenAI gives -9999 for a very unlikely token.
	Logprob float64
	// top holds the alternatives as JSON. They are most of a reply's bytes, and a
	// judge reads those of one token.
	top []byte
}

// Alternative is a token that the model could have written.
type Alternative struct {
	Text    string
	Logprob float64
}

// TokenAt returns the token that covers a byte of Text.
func (r Reply) TokenAt(offset int) (Token, bool) {
	for _, token := range r.Tokens {
		if token.Offset <= offset && offset < token.Offset+len(token.Text) {
			return token, true
		}
	}
	return Token{}, false
}

// Token counts before a call are estimates: four bytes of English are about a
// token, and providers scale an image to at most about 1,600.
const (
	bytesPerToken    = 4
	tokensPerMessage = 4
	tokensPerFile    = 1600
	// Audio is up to 32 tokens a second, and a second is 16 kB as a usual MP3.
	audioBytesPerToken = 500
)

// textBytes returns the length of the request's messages.
func (r Request) textBytes() int64 {
	n := len(r.System)
	for _, step := range r.Steps {
		if step.Kind != evidence.StepRetrieval && step.Kind != evidence.StepError {
			n += len(step.Text) + len(step.Arguments.String())
		}
	}
	return int64(n)
}

func (r Request) estimateTokens() int64 {
	size, tokens := r.textBytes()+int64(len(r.Schema.String())), int64(tokensPerMessage*(len(r.Steps)+1))
	for _, tool := range r.Tools {
		size += int64(len(tool.Name) + len(tool.Description) + len(tool.Parameters.String()))
	}
	for _, step := range r.Steps {
		switch file := step.Attachment; {
		case file == nil:
		case isText(file):
			size += int64(len(file.Content))
		case file.MediaType == "application/pdf":
			tokens += pdfPages(file.Content) * tokensPerPage
		case strings.HasPrefix(file.MediaType, "audio/"):
			tokens += max(int64(len(file.Content))/audioBytesPerToken, tokensPerFile)
		default:
			tokens += tokensPerFile
		}
	}
	return tokens + size/bytesPerToken
}
