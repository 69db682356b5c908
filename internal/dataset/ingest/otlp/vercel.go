package otlp

import (
	"cmp"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// aiOperation names what a span of the Vercel AI SDK did, as in ai.generateText.doGenerate.
const aiOperation = "ai.operationId"

// aiKind returns the kind of one of the AI SDK's spans. That of generateText and its
// like is the zero Kind: it holds all the model calls and tools of one request.
func aiKind(operation string) traces.Kind {
	switch {
	case strings.HasSuffix(operation, ".doGenerate"), strings.HasSuffix(operation, ".doStream"):
		return traces.Model
	case operation == "ai.toolCall":
		return traces.Tool
	case strings.HasPrefix(operation, "ai.embed"), strings.HasPrefix(operation, "ai.rerank"):
		return traces.Aside
	}
	return ""
}

// aiReply returns the reply in one of the AI SDK's spans as a list of one message, or "".
func (a attributes) aiReply() string {
	text, answered := a["ai.response.text"]
	if object, given := a["ai.response.object"]; given {
		// One span has the object as the model wrote it, and another as it was parsed.
		text, answered = cmp.Or(traces.Value([]byte(object)).String(), object), true
	}
	calls := a["ai.response.toolCalls"]
	switch {
	case calls == traces.CutMask:
		return calls
	case !answered && calls == "":
		return ""
	}
	return encode([]aiMessage{{"assistant", text, cmp.Or(traces.Value([]byte(calls)), traces.Value([]byte("[]")))}})
}

type aiMessage struct {
	Role      string         `json:"role"`
	Content   string         `json:"content"`
	ToolCalls evidence.Value `json:"tool_calls"`
}
