package model

import (
	"github.com/assay-eval/assay/evidence"
)

type inputMessage struct {
	Role string `json:"role"`
	// Content is text, or a list of inputPart.
	Content any `json:"content"`
}

type inputPart struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitzero"`
	ImageURL string  `json:"image_url,omitempty"`
	Detail   string  `json:"detail,omitempty"`
	*File
	InputAudio      *Audio         `json:"input_audio,omitzero"`
	CacheBreakpoint evidence.Value `json:"prompt_cache_breakpoint,omitzero"`
}

type inputCall struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Function
}

type inputResult struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

// responsesInput writes the messages of a chat as the items of a Responses request.
func responsesInput(messages []Message) []any {
	items := make([]any, 0, len(messages))
	for _, message := range messages {
		switch {
		case message.output != nil:
			// Reasoning is accepted only along with the very items that followed it.
			for _, item := range message.output {
				items = append(items, item)
			}
			continue
		case message.Role == roleTool:
			items = append(items, inputResult{"function_call_output", message.ToolCallID, message.Content.Text})
		case message.Content.Parts != nil:
			items = append(items, inputMessage{message.Role, inputParts(message.Content.Parts)})
		case message.Content.Text != "" || message.ToolCalls == nil:
			items = append(items, inputMessage{message.Role, message.Content.Text})
		}
		for _, made := range message.ToolCalls {
			items = append(items, inputCall{"function_call", made.ID, made.Function})
		}
	}
	return items
}

func inputParts(parts []Part) []inputPart {
	written := make([]inputPart, len(parts))
	for i, part := range parts {
		switch {
		case part.Type == partImageURL:
			image, _ := part.ImageURL.Any().(map[string]any)
			address, _ := image["url"].(string)
			written[i] = inputPart{Type: "input_image", ImageURL: address, Detail: "auto"}
		case part.File != nil:
			written[i] = inputPart{Type: "input_file", File: part.File}
		case part.InputAudio != nil:
			written[i] = inputPart{Type: "input_audio", InputAudio: part.InputAudio}
		default:
			written[i] = inputPart{Type: "input_text", Text: &part.Text}
		}
		written[i].CacheBreakpoint = part.CacheBreakpoint
	}
	return written
}
