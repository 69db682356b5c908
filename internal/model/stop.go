package model

import (
	"slices"
	"strings"
)

// Broken is the stop of a recorded reply that an error or a cancellation ended.
const Broken StopReason = "broken"

// stopWords are the reasons for stopping that providers and instrumentations write,
// in lower case and without separators.
var stopWords = map[StopReason][]string{
	Refusal: {
		"refusal", "contentfilter", "contentfiltered", "guardrailintervened",
		"safety", "imagesafety", "recitation", "blocklist", "prohibitedcontent", "imageprohibitedcontent", "spii",
	},
	ToolUse: {"toolcalls", "toolcall", "tooluse", "functioncall"},
	Broken:  {"error", "abort", "aborted", "malformedfunctioncall"},
}

var separators = strings.NewReplacer("_", "", "-", "")

// StopOf returns [Refusal], [ToolUse] or [Broken] for a recorded reason for
// stopping that means one of them, and "" for any other.
func StopOf(reason string) StopReason {
	if reason == "" {
		return ""
	}
	reason = reason[strings.LastIndexByte(reason, '.')+1:] // Python writes FinishReason.SAFETY
	reason = separators.Replace(strings.ToLower(reason))
	for stop, words := range stopWords {
		if slices.Contains(words, reason) {
			return stop
		}
	}
	return ""
}

// StopIn returns [Refusal] or [Broken] if a decoded reply, message or event of a
// stream is marked as one, in any provider's or framework's form. Otherwise it returns "".
func StopIn(decoded any) StopReason { return stopIn(decoded, false) }

// stopIn takes a member named refusal for a mark only within a message, since an
// application's own data may have one.
func stopIn(decoded any, inMessage bool) StopReason {
	if list, ok := decoded.([]any); ok && len(list) > 0 {
		decoded = list[0]
	}
	members, ok := decoded.(map[string]any)
	if !ok {
		return ""
	}
	text := func(key string) string {
		value, _ := members[key].(string)
		return value
	}
	inMessage = inMessage || text("role") != "" || text("type") == "refusal"
	if inMessage && text("refusal") != "" || strings.HasPrefix(text("type"), "response.refusal.") {
		return Refusal
	}
	for _, key := range []string{"finish_reason", "finishReason", "stop_reason", "stopReason"} {
		if stop := StopOf(text(key)); stop == Refusal || stop == Broken {
			return stop
		}
	}
	if details, ok := members["incomplete_details"].(map[string]any); ok && details["reason"] == "content_filter" {
		return Refusal
	}
	for _, key := range []string{"message", "delta", "additional_kwargs", "choices", "candidates", "content", "response", "response_metadata", "kwargs", "data"} {
		if stop := stopIn(members[key], key == "message" || key == "delta" || key == "additional_kwargs"); stop != "" {
			return stop
		}
	}
	return ""
}
