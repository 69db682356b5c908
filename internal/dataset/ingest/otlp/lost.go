package otlp

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// The gaps that an SDK's limits on a span leave.
const (
	gapDropped       = "attributes were dropped at the source: raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT there"
	gapDroppedEvents = "events were dropped at the source: raise OTEL_SPAN_EVENT_COUNT_LIMIT there"
	gapCut           = "attributes were cut short at the source: raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT there"
)

// jsonKeys are the attributes that always hold JSON.
var jsonKeys = []string{
	"gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions", "gen_ai.retrieval.documents", "gen_ai.tool.definitions",
	"gcp.vertex.agent.llm_request", "gcp.vertex.agent.llm_response", "traceloop.entity.input", "traceloop.entity.output",
	"llm.invocation_parameters", "ai.prompt", "ai.prompt.messages", "ai.response.toolCalls", "ai.toolCall.args", "ai.toolCall.result",
}

func (a attributes) holdsJSON(key string) bool {
	side, raw := strings.CutSuffix(key, ".value")
	return slices.Contains(jsonKeys, key) || raw && a[side+".mime_type"] == "application/json"
}

// shortestLimit is the least length that is taken for a limit.
const shortestLimit = 16

// lengthLimits returns the lengths at which the SDK cut the span's values. No span
// says so. It shows in JSON that breaks off, or in two different values of the same
// round length, where none is longer.
func (a attributes) lengthLimits() (limits []int) {
	longest, atLongest, several := 0, "", false
	for key, text := range a {
		if len(text) < shortestLimit {
			continue
		}
		if a.holdsJSON(key) && traces.BreaksOff(text) {
			counted := traces.Lengths(text)
			limits = append(limits, counted[:]...)
		}
		if len(text) < longest || strings.HasPrefix(text, `["`) { // a list's members are cut one by one
			continue
		}
		if length := utf8.RuneCountInString(text); length > longest {
			longest, atLongest, several = length, text, false
		} else if length == longest && text != atLongest {
			several = true
		}
	}
	// Shorter values, such as IDs and hashes, often have one round length.
	if round := longest%50 == 0 || longest%64 == 0; several && round && longest >= 100 {
		limits = append(limits, longest)
	}
	slices.Sort(limits)
	return slices.Compact(limits)
}

// maskCut returns the attributes with a mask for each value that is as long as a limit.
func (a attributes) maskCut(limits []int) attributes {
	if limits == nil {
		return a
	}
	masked := maps.Clone(a)
	for key, text := range a {
		if traces.HasLength(text, limits) {
			masked[key] = traces.CutMask
		}
	}
	return masked
}

// The prefixes of messages that are spread over an attribute for each member.
var (
	flatInput  = []string{"llm.input_messages.", "gen_ai.prompt."}
	flatOutput = []string{"llm.output_messages.", "gen_ai.completion."}
)

// withoutPartialLists is for a span that lost attributes. It leaves out the spread
// messages where the raw request or reply has them all, and where the last of a
// prompt's may be missing, since an earlier question would then pass for the user's.
func (a attributes) withoutPartialLists() attributes {
	whole := maps.Clone(a)
	drop := func(prefixes []string) {
		maps.DeleteFunc(whole, func(key, _ string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool {
				rest, under := strings.CutPrefix(key, prefix)
				return under && rest != "" && rest[0] >= '0' && rest[0] <= '9'
			})
		})
	}
	// SDKs drop either the first attributes or the last, and a reply is recorded after its prompt.
	lostTheLast := a.unflatten(flatOutput...) == "" && a.get("llm.input_messages.0.message.role", "gen_ai.prompt.0.role") != ""
	if holdsMessages(a["input.value"]) || lostTheLast {
		drop(flatInput)
	}
	if holdsMessages(a["output.value"]) {
		drop(flatOutput)
	}
	return whole
}

func holdsMessages(text string) bool {
	content := traces.Read(text, evidence.StepUser).Then(traces.Read(text, evidence.StepAssistant))
	return len(content.Steps) > 0 && strings.ContainsAny(text[:1], "[{")
}
