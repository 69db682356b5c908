package target

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// The shims put the answer of a framework's run, and the events of a stream that is
// not text, under these members.
const (
	runKey    = "_answer"
	eventsKey = "_events"
)

var notText = &evidence.Failure{
	Status:  evidence.Crashed,
	Message: "a generator must yield text, or the events of a model's stream: for other events, set answer_path",
}

// libraryAnswer reads a decoded value that a model's SDK or an agent framework made.
// It reports false for any other.
//
// The answer never says that no other tool was called or what was spent, since the
// application may have made earlier calls that this one does not show.
func libraryAnswer(decoded any) (answer, bool) {
	if list, isList := decoded.([]any); isList {
		return listAnswer(list)
	}
	members, _ := decoded.(map[string]any)
	if run, ok := members[runKey].(map[string]any); ok {
		reason, _ := run["stop"].(string)
		return answer{Output: valueOf(run["output"]), stop: model.StopOf(reason)}, true
	}
	if events, ok := members[eventsKey].([]any); ok {
		return streamAnswer(events)
	}
	if format, isEvent := formatOf(members); format != "" && !isEvent {
		return replyAnswer(model.Asked{Format: format}, members), true
	}
	if isChoice(members) {
		return replyAnswer(model.Asked{Format: model.FormatChat}, map[string]any{"choices": []any{members}}), true
	}
	if isAssistantMessage(members) {
		return messageAnswer(members)
	}
	return answer{}, false
}

// listAnswer reads a list that is part of a library's result, or the events of its stream.
func listAnswer(list []any) (answer, bool) {
	switch {
	case areAll(list, isContentBlock):
		return messageAnswer(map[string]any{"role": "assistant", "content": list})
	case areAll(list, isOutputItem):
		return replyAnswer(model.Asked{Format: model.FormatResponses}, map[string]any{"status": "completed", "output": list}), true
	case areAll(list, isLangChainMessage):
		return streamAnswer(list)
	}
	return eventsAnswer(list)
}

// areAll reports whether a list has members, and each is an object of some form.
func areAll(list []any, hasForm func(map[string]any) bool) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(member any) bool {
		members, _ := member.(map[string]any)
		return !hasForm(members)
	})
}

// isChoice reports whether an object is one of the choices of a chat completion.
func isChoice(members map[string]any) bool {
	message, _ := members["message"].(map[string]any)
	return members["finish_reason"] != nil && members["index"] != nil && message["role"] == "assistant"
}

// isOutputItem reports whether an object is an item in the output of OpenAI's Responses.
func isOutputItem(item map[string]any) bool {
	kind, _ := item["type"].(string)
	isMessage := kind == "message" && item["role"] == "assistant" && item["status"] != nil
	isReasoning := kind == "reasoning" && item["summary"] != nil
	isCall := strings.HasSuffix(kind, "_call") && (item["status"] != nil || item["call_id"] != nil)
	return item["id"] != nil && (isMessage || isReasoning || isCall)
}

// formatOf returns the wire format of a reply or of an event in a stream, or "".
// Gemini's events have the form of its replies.
func formatOf(members map[string]any) (format model.Format, isEvent bool) {
	has := func(key string) bool { return members[key] != nil }
	switch {
	case members["object"] == "chat.completion" && has("choices"):
		return model.FormatChat, false
	case members["object"] == "chat.completion.chunk":
		return model.FormatChat, true
	case members["object"] == "response" && has("output"):
		return model.FormatResponses, false
	case members["type"] == "response.created":
		return model.FormatResponses, true
	case members["type"] == "message" && has("content") && has("usage"):
		return model.FormatAnthropic, false
	case members["type"] == "message_start":
		return model.FormatAnthropic, true
	case has("usageMetadata") && (has("candidates") || has("promptFeedback")):
		return model.FormatGemini, false
	}
	return "", false
}

// replyAnswer reads a provider's reply, or the list of its events.
func replyAnswer(asked model.Asked, decoded any) answer {
	exchange := asked.ReadReply(valueOf(decoded).JSON())
	given := spoken(exchange.Text, exchange.Steps)
	given.stop = exchange.Stop
	switch {
	case exchange.Fault != "":
		given.Error = valueOf(decodePart(string(exchange.FaultBody)))
	case exchange.Unfinished:
		given.Error = cutShort
	}
	return given
}

// spoken returns the answer of a model that said some text and asked for some tools.
func spoken(text string, asked []evidence.Step) answer {
	given := answer{asked: asked}
	if text != "" || len(asked) == 0 {
		given.Output = evidence.Text(text)
	}
	return given
}

// isAssistantMessage tells a library's message from an application's own object with a role.
func isAssistantMessage(members map[string]any) bool {
	if role, _ := langChainMessage(members); role != "" {
		return model.KindOfRole(role) == evidence.StepAssistant
	}
	_, hasContent := members["content"]
	_, hasCalls := members["tool_calls"]
	_, hasRefusal := members["refusal"]
	return members["role"] == "assistant" && hasContent && (len(members) == 2 || hasCalls || hasRefusal)
}

func isContentBlock(block map[string]any) bool {
	kind, _ := block["type"].(string)
	_, hasCitations := block["citations"]
	return kind == "text" && (len(block) <= 2 || hasCitations) || slices.Contains([]string{"tool_use", "thinking", "redacted_thinking"}, kind)
}

// messageAnswer reads one message of the assistant's.
func messageAnswer(message map[string]any) (answer, bool) {
	steps, err := model.Steps(valueOf([]any{message}))
	if err != nil {
		return answer{}, false
	}
	var text strings.Builder
	var others []evidence.Step
	for _, step := range steps {
		if step.Kind == evidence.StepAssistant {
			text.WriteString(step.Text)
		} else {
			others = append(others, step)
		}
	}
	given := spoken(text.String(), others)
	given.stop = model.StopIn(message)
	return given, true
}

// eventsAnswer reads a provider's stream that was gathered into a list. A list of
// whole replies is not one.
func eventsAnswer(list []any) (answer, bool) {
	if len(list) == 0 {
		return answer{}, false
	}
	first, _ := list[0].(map[string]any)
	if _, isEvent := formatOf(first); !isEvent {
		return answer{}, false
	}
	return streamAnswer(list)
}

// streamAnswer reads the events of a provider's stream, or of LangChain's or LangGraph's.
func streamAnswer(events []any) (answer, bool) {
	for _, event := range events {
		members, _ := event.(map[string]any)
		if format, _ := formatOf(members); format != "" {
			return replyAnswer(model.Asked{Format: format, Stream: true}, events), true
		}
	}
	var latest latestMessage
	latest.search(events)
	return latest.answer, latest.found
}
