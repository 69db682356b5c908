package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// Kind is a span's part in the conversation.
type Kind string

// The kinds of span. The zero Kind is any other work, such as an agent or a chain.
const (
	Model     Kind = "model"
	Tool      Kind = "tool"
	Retrieval Kind = "retrieval"
	// Aside is work that the user never sees, such as an evaluator or an
	// embedding. Nothing beneath it enters the conversation.
	Aside Kind = "aside"
	// Header is no span, but what the source says of the whole trace.
	Header Kind = "header"
	// Note is no span, but a message or a score that was sent apart from the span
	// with its ID.
	Note Kind = "note"
)

// Span is a unit of work, whichever tool recorded it.
type Span struct {
	Trace  string `json:"trace"`
	ID     string `json:"id,omitempty"`
	Parent string `json:"parent,omitempty"`
	Name   string `json:"name,omitempty"`
	Kind   Kind   `json:"kind,omitempty"`
	// Response is the provider's ID for a model call's reply.
	Response string `json:"response,omitempty"`
	// TraceName is what the span says that its whole trace is called.
	TraceName string `json:"trace_name,omitempty"`
	// Start and End are in nanoseconds since 1970, or 0 if unknown.
	Start int64 `json:"start,omitzero"`
	End   int64 `json:"end,omitzero"`

	In  Content `json:"in,omitzero"`
	Out Content `json:"out,omitzero"`
	// Error is not empty if the work failed.
	Error string `json:"error,omitempty"`
	// ErrorType is the class of the exception, and ErrorStatus its HTTP status, where they are known.
	ErrorType   string `json:"error_type,omitempty"`
	ErrorStatus int    `json:"error_status,omitzero"`
	// CutAt holds the lengths at which the source was seen to cut values short.
	CutAt []int `json:"cut_at,omitempty"`
	// Gaps says what the source lost of the span.
	Gaps []string `json:"gaps,omitempty"`

	// Usage has one call if the span reports tokens or cost, and else none.
	Usage    evidence.Usage            `json:"usage,omitzero"`
	Facts    Facts                     `json:"facts,omitzero"`
	Tags     []string                  `json:"tags,omitempty"`
	Metadata evidence.Value            `json:"metadata,omitzero"`
	Scores   map[string]evidence.Value `json:"scores,omitempty"`
}

// Facts say what ran, and for whom.
type Facts struct {
	Model         string `json:"model,omitempty"`
	Build         string `json:"build,omitempty"`
	PromptName    string `json:"prompt_name,omitempty"`
	PromptVersion string `json:"prompt_version,omitempty"`
	PromptHash    string `json:"prompt_hash,omitempty"`
	Conversation  string `json:"conversation,omitempty"`
	User          string `json:"user,omitempty"`
	Service       string `json:"service,omitempty"`
	Release       string `json:"release,omitempty"`
	Environment   string `json:"environment,omitempty"`
}

// Content is what went into a span, or came out.
type Content struct {
	Steps []evidence.Step `json:"steps,omitempty"`
	// Opaque is data in which no message was recognised.
	Opaque string `json:"opaque,omitempty"`
	// Hidden means that some of the content was masked at its source.
	Hidden bool `json:"hidden,omitzero"`
	// Bare means that it was text alone, with no JSON around it.
	Bare bool `json:"bare,omitzero"`
	// Refused means that its last message is marked as a refusal.
	Refused bool `json:"refused,omitzero"`
	// Stop is why its last message ended, where [model.StopOf] knows the reason.
	Stop model.StopReason `json:"stop,omitempty"`
	// Gaps names the parts of its messages that were not read.
	Gaps []string `json:"gaps,omitempty"`
}

// IsEmpty reports whether no message or data was recorded.
func (c Content) IsEmpty() bool { return len(c.Steps)+len(c.Gaps) == 0 && c.Opaque == "" && !c.Hidden }

// Then returns c followed by more.
func (c Content) Then(more Content) Content {
	return Content{
		Steps: slices.Concat(c.Steps, more.Steps), Opaque: c.Opaque + more.Opaque, Hidden: c.Hidden || more.Hidden,
		Refused: c.Refused || more.Refused, Stop: cmp.Or(more.Stop, c.Stop), Gaps: slices.Concat(c.Gaps, more.Gaps),
	}
}

// steps returns the messages or, failing that, the opaque data as one.
func (c Content) steps(as evidence.StepKind) []evidence.Step {
	if len(c.Steps) == 0 && c.Opaque != "" {
		return []evidence.Step{{Kind: as, Text: c.Opaque}}
	}
	return c.Steps
}

// SetIO reads a span's recorded input and output as its kind requires.
func (s *Span) SetIO(input, output string) {
	switch s.Kind {
	case Aside:
	case Tool:
		s.SetTool(s.Name, "", input, output)
	case Retrieval:
		s.In, s.Out = Read(input, evidence.StepUser), Documents(output)
	case Model:
		s.In, s.Out = Read(input, evidence.StepUser), readReply(output)
	default:
		s.In, s.Out = Read(input, evidence.StepUser), Read(output, evidence.StepAssistant)
	}
}

// MCPToolCall is the method by which the Model Context Protocol calls a tool. It starts the span's name.
const MCPToolCall = "tools/call"

// SetTool makes the span one use of a tool.
func (s *Span) SetTool(name, callID, arguments, result string) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "execute_tool "), MCPToolCall+" ")
	s.Kind, s.In, s.Out = Tool, Content{Hidden: masked(arguments)}, Content{Hidden: masked(result)}
	call := evidence.Step{Kind: evidence.StepToolCall, Name: name, CallID: callID}
	if !s.In.Hidden {
		call.Arguments = parseArguments(arguments)
	}
	s.In.Steps = []evidence.Step{call}
	if result != "" && !s.Out.Hidden {
		s.Out.Steps = []evidence.Step{{Kind: evidence.StepToolResult, Text: model.ResultText(Unquote(result))}}
	}
}

// masks are what instrumentations write in place of content that they withhold.
var masks = []string{
	"__REDACTED__", "[REDACTED]", "<REDACTED>", "REDACTED", "redacted-by-litellm", "<not specified>",
	"<fully masked due to failed mask function>", CutMask,
}

func masked(text string) bool {
	text = strings.Trim(text, "\" \n")
	return slices.ContainsFunc(masks, func(mask string) bool { return strings.EqualFold(text, mask) }) ||
		strings.HasPrefix(text, "[Scrubbed due to ") && strings.HasSuffix(text, "]")
}
