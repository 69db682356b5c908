package model

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Reasoning is what a model thought before one tool call. Providers refuse the
// call's result unless this comes back with it unchanged. It is never stored.
type Reasoning struct {
	// blocks are Anthropic's thinking blocks, and go with a reply's first call.
	blocks []Part
	// thoughts are a compatible server's, likewise.
	thoughts Thoughts
	// output holds all the items of a reply in the Responses format, likewise.
	output []jsontext.Value
	// signature is the call's extra_content, in which Gemini signs its thoughts.
	signature evidence.Value
}

// Thoughts are the fields in which compatible servers put a message's reasoning:
// DeepSeek's, vLLM's and OpenRouter's.
type Thoughts struct {
	ReasoningContent evidence.Value `json:"reasoning_content,omitzero"`
	Reasoning        evidence.Value `json:"reasoning,omitzero"`
	ReasoningDetails evidence.Value `json:"reasoning_details,omitzero"`
}

// reasoningOf returns one Reasoning for each tool call of an OpenAI reply.
func reasoningOf(message *Message) []Reasoning {
	reasoning := make([]Reasoning, len(message.appendToolCalls(nil)))
	for i, made := range message.ToolCalls {
		reasoning[i].signature = made.ExtraContent
	}
	if len(reasoning) > 0 {
		reasoning[0].thoughts = message.Thoughts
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
		message.Thoughts, message.output = first.thoughts, first.output
		message.Content.Parts = slices.Insert(message.Content.Parts, 0, first.blocks...)
	}
	return messages
}
