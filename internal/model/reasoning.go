package model

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Reasoning is what a model thought before one tool call. Providers refuse the
// call's result unless this comes back with it unchanged. It is never stored.
type Reasoning struct {
	// blocks are Anthropic's thinking blocks, and go with a reply's first call.
	blocks []Part
	// text is a compatible server's reasoning_content, likewise.
	text evidence.Value
	// signature is the call's extra_content, in which Gemini signs its thoughts.
	signature evidence.Value
}

// reasoningOf returns one Reasoning for each tool call of an OpenAI reply.
func reasoningOf(message *Message) []Reasoning {
	reasoning := make([]Reasoning, len(message.appendToolCalls(nil)))
	for i, made := range message.ToolCalls {
		reasoning[i].signature = made.ExtraContent
	}
	if len(reasoning) > 0 {
		reasoning[0].text = message.ReasoningContent
	}
	return reasoning
}

// restoreReasoning gives the last tool calls of a conversation, in either
// format, what came with them.
func restoreReasoning(messages []Message, reasoning []Reasoning) []Message {
	next := func() (last Reasoning) {
		if n := len(reasoning); n > 0 {
			last, reasoning = reasoning[n-1], reasoning[:n-1]
		}
		return last
	}
	for i := len(messages) - 1; i >= 0 && len(reasoning) > 0; i-- {
		message := &messages[i]
		var first Reasoning
		for c := range slices.Backward(message.ToolCalls) {
			first = next()
			message.ToolCalls[c].ExtraContent = first.signature
		}
		for _, part := range message.Content.Parts {
			if part.Type == partToolUse {
				first = next()
			}
		}
		message.ReasoningContent = first.text
		message.Content.Parts = slices.Insert(message.Content.Parts, 0, first.blocks...)
	}
	return messages
}
