package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// langChainMessage returns the role of one of LangChain's messages, or "", and its
// fields, which JavaScript nests.
func langChainMessage(members map[string]any) (role string, fields map[string]any) {
	fields = members
	if nested, ok := members["kwargs"].(map[string]any); ok {
		fields = nested
	}
	if _, ok := fields["response_metadata"]; !ok {
		return "", nil
	}
	kind, _ := members["type"].(string)
	return model.LangChainRole(kind, valueOf(members["id"]).JSON()), fields
}

func isLangChainMessage(members map[string]any) bool {
	role, _ := langChainMessage(members)
	return role != ""
}

// toolOutput returns the content of one of LangChain's tool messages, and is zero for anything
// else. A graph that ends on such a message, as with return_direct, answers with it.
func toolOutput(message map[string]any) evidence.Value {
	role, fields := langChainMessage(message)
	if role == "" || model.KindOfRole(role) != evidence.StepToolResult {
		return evidence.Value{}
	}
	return valueOf(fields["content"])
}

// closingToolOutput is [toolOutput] of the last of some messages.
func closingToolOutput(messages evidence.Value) evidence.Value {
	list, _ := messages.Any().([]any)
	if len(list) == 0 {
		return evidence.Value{}
	}
	last, _ := list[len(list)-1].(map[string]any)
	return toolOutput(last)
}

// latestMessage finds the last message of the assistant or a tool in a graph's stream. Each mode of
// streaming nests the messages in its own way, and one sends them in chunks.
type latestMessage struct {
	answer answer
	found  bool
	// text holds the chunks so far of a message that may go on.
	text strings.Builder
}

func (l *latestMessage) search(decoded any) {
	switch node := decoded.(type) {
	case []any:
		for _, member := range node {
			l.search(member)
		}
	case map[string]any:
		if role, fields := langChainMessage(node); role != "" {
			l.add(node, fields)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			l.search(node[key])
		}
	}
}

func (l *latestMessage) add(message, fields map[string]any) {
	if output := toolOutput(message); !output.IsZero() {
		l.answer, l.found = answer{Output: output}, true
	}
	given, readable := messageAnswer(message)
	if !readable || !isAssistantMessage(message) {
		l.text.Reset()
		return
	}
	_, isChunk := fields["tool_call_chunks"]
	if !isChunk {
		l.text.Reset()
	}
	l.text.WriteString(given.Output.String())
	if isChunk {
		given.stop = cmp.Or(given.stop, l.answer.stop)
	}
	l.answer, l.found = answer{Output: evidence.Text(l.text.String()), stop: given.stop}, true
	if !isChunk || fields["chunk_position"] == "last" {
		l.text.Reset()
	}
}
