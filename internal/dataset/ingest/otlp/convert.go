package otlp

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model"
)

// kinds covers the values of every convention's attribute for a span's kind.
var kinds = map[string]traces.Kind{
	"chat": traces.Model, "text_completion": traces.Model, "generate_content": traces.Model,
	"completion": traces.Model, "llm": traces.Model, "generation": traces.Model,
	"execute_tool": traces.Tool, "tool": traces.Tool,
	"retrieval": traces.Retrieval, "retriever": traces.Retrieval,
	"embeddings": traces.Aside, "embedding": traces.Aside, "evaluator": traces.Aside, "guardrail": traces.Aside, "reranker": traces.Aside,
}

func (a attributes) kind() traces.Kind {
	if operation := a[aiOperation]; operation != "" {
		return aiKind(operation)
	}
	declared := a.get("openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type")
	if declared == "" && a.get("gen_ai.request.model", "gen_ai.response.model", "llm.model_name", "gen_ai.prompt", "gen_ai.prompt.0.content") != "" {
		return traces.Model
	}
	if declared == "" && (a["mcp.method.name"] == traces.MCPToolCall || a.get("gen_ai.tool.name", "tool.name") != "") {
		return traces.Tool
	}
	return kinds[strings.ToLower(declared)]
}

func convert(r record) traces.Span {
	a := r.attributes
	s := traces.Span{
		Trace: r.trace, ID: r.id, Parent: r.parent, Name: r.name, Start: r.start, End: r.end,
		Kind: a.kind(), Facts: a.facts().Or(r.resource.facts()), Usage: a.usage(),
		Response: a["gen_ai.response.id"], TraceName: a.get("langfuse.trace.name", "ai.telemetry.functionId"), Metadata: a.metadata(),
	}
	if tags := a.get("tag.tags", "langfuse.trace.tags", "ai.telemetry.metadata.tags"); tags != "" && json.Unmarshal([]byte(tags), &s.Tags) != nil {
		s.Tags = []string{tags}
	}
	if r.droppedAttributes {
		a, s.Gaps = a.withoutPartialLists(), append(s.Gaps, gapDropped)
	}
	readContent(&s, a)
	if r.droppedEvents && s.Kind == traces.Model && (s.In.IsEmpty() || s.Out.IsEmpty()) {
		s.Gaps = append(s.Gaps, gapDroppedEvents)
	}

	logged := traces.Span{Scores: a.scores()}
	for _, e := range r.events {
		readEvent(&logged, e)
	}
	s.Scores, s.Gaps = logged.Scores, append(s.Gaps, logged.Gaps...)
	if s.In.IsEmpty() && s.Kind != traces.Tool {
		s.In = logged.In
	}
	refused, stop := s.Out.Refused || logged.Out.Refused, cmp.Or(s.Out.Stop, logged.Out.Stop)
	if s.Out.IsEmpty() {
		s.Out = logged.Out
	}
	s.Out.Refused, s.Out.Stop = refused, stop
	if r.failed {
		readError(&s, r)
	}
	return s
}

func readError(s *traces.Span, r record) {
	a := r.attributes
	for _, e := range r.events {
		if e.name == "exception" {
			r.message = cmp.Or(r.message, e.attributes.get("exception.message", "exception.type"))
			s.ErrorType = e.attributes["exception.type"]
		}
	}
	s.Error, s.ErrorType = cmp.Or(r.message, a["error.type"], "the span ended with an error"), cmp.Or(s.ErrorType, a["error.type"])
	for _, key := range []string{"http.response.status_code", "http.status_code", "error.type"} {
		if status, err := strconv.Atoi(a[key]); err == nil && status >= http.StatusBadRequest {
			s.ErrorStatus = status
		}
	}
}

func readContent(s *traces.Span, a attributes) {
	s.CutAt = a.lengthLimits()
	a = a.maskCut(s.CutAt)
	input := a.get("input.value", "langfuse.observation.input", "langfuse.trace.input", "traceloop.entity.input", "gen_ai.prompt")
	output := a.get("output.value", "langfuse.observation.output", "langfuse.trace.output", "traceloop.entity.output", "gen_ai.completion")
	switch s.Kind {
	case traces.Aside:
	case traces.Tool:
		s.SetTool(cmp.Or(a.get("ai.toolCall.name", "gen_ai.tool.name", "tool.name", "traceloop.entity.name"), s.Name),
			a.get("ai.toolCall.id", "gen_ai.tool.call.id", "tool.id", "tool_call.id"),
			cmp.Or(a.get("ai.toolCall.args", "gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments"), input),
			cmp.Or(a.get("ai.toolCall.result", "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response"), output))
	case traces.Retrieval:
		s.SetIO(cmp.Or(a["gen_ai.retrieval.query.text"], input), cmp.Or(a["gen_ai.retrieval.documents"], a.unflatten("retrieval.documents."), output))
	default:
		readMessages(s, a, input, output)
	}
	if s.CutAt != nil && (s.In.Hidden || s.Out.Hidden) {
		s.Gaps = append(s.Gaps, gapCut)
	}
}

// readMessages prefers a convention's own attributes to the raw input and output.
func readMessages(s *traces.Span, a attributes, input, output string) {
	reply := cmp.Or(a.aiReply(), a["gen_ai.output.messages"], a.unflatten(flatOutput...), a.get("gcp.vertex.agent.llm_response", "final_result"), output)
	s.SetIO(cmp.Or(a.get("ai.prompt.messages", "ai.prompt", "gen_ai.input.messages"), a.unflatten(flatInput...), a["gcp.vertex.agent.llm_request"], input), reply)
	if output != reply && (s.Out.IsEmpty() || traces.MentionsRefusal(output)) { // OpenInference has a refusal, or an empty answer, only in the raw reply
		raw := traces.Read(output, evidence.StepAssistant)
		if s.Out.IsEmpty() {
			s.Out.Steps, s.Out.Hidden, s.Out.Gaps = raw.Steps, raw.Hidden, raw.Gaps
		}
		s.Out.Refused = s.Out.Refused || raw.Refused
	}
	s.Out.Refused = s.Out.Refused || slices.ContainsFunc(traces.ReasonKeys, func(key string) bool { return traces.IsRefusal(a[key]) })
	for _, key := range traces.ReasonKeys {
		s.Out.Stop = cmp.Or(s.Out.Stop, traces.StopOf(a[key]))
	}
	if s.Out.Stop == model.ToolUse && a["ai.response.object"] != "" { // the AI SDK may get an object by way of a tool
		s.Out.Stop = ""
	}
	if instructions := a["gen_ai.system_instructions"]; instructions != "" {
		s.In = traces.Read(instructions, evidence.StepSystem).Then(s.In)
	}
}

// readEvent adds the message or the score that an event holds.
func readEvent(s *traces.Span, e event) {
	a := e.attributes
	name := cmp.Or(e.name, a["event.name"])
	if e.dropped && strings.HasPrefix(name, "gen_ai.") {
		s.Gaps = append(s.Gaps, gapDropped)
	}
	switch name {
	case "gen_ai.system.message", "gen_ai.developer.message", "gen_ai.user.message", "gen_ai.assistant.message", "gen_ai.tool.message":
		s.In = s.In.Then(e.message(strings.Split(name, ".")[1]))
	case "gen_ai.choice":
		s.Out = s.Out.Then(e.message("assistant"))
	case "gen_ai.content.prompt", "gen_ai.content.completion", "gen_ai.client.inference.operation.details":
		var said traces.Span
		readContent(&said, a)
		s.In, s.Out, s.Gaps = s.In.Then(said.In), s.Out.Then(said.Out), append(s.Gaps, said.Gaps...)
	case "gen_ai.evaluation.result":
		if s.Scores == nil {
			s.Scores = map[string]evidence.Value{}
		}
		s.Scores[a["gen_ai.evaluation.name"]] = cmp.Or(traces.Value([]byte(a["gen_ai.evaluation.score.value"])), evidence.Text(a["gen_ai.evaluation.score.label"]))
	}
}

// message reads an event whose name gives the role. Its fields are in its body,
// or are its attributes. Where content is withheld, the event is sent without it.
func (e event) message(role string) traces.Content {
	var body struct {
		Index                     int
		ID, Refusal, FinishReason traces.Text
		Content                   *evidence.Value
		Message                   evidence.Value
		Calls                     evidence.Value `json:"tool_calls"`
	}
	fields := cmp.Or(e.body, e.attributes["gen_ai.event.content"])
	if fields == "" {
		members := map[string]evidence.Value{}
		for key, text := range e.attributes {
			members[key] = evidence.Text(text)
			if key == "index" || strings.HasPrefix(text, `[{"`) || key == "message" && strings.HasPrefix(text, "{") {
				members[key] = cmp.Or(traces.Value([]byte(text)), members[key])
			}
		}
		fields = encode(members)
	}
	if traces.BreaksOff(fields) {
		return traces.Content{Hidden: true}
	}
	if json.Unmarshal([]byte(fields), &body, traces.Lenient) != nil || body.Index > 0 {
		return traces.Content{}
	}
	if !body.Message.IsZero() && json.Unmarshal(body.Message.JSON(), &body, traces.Lenient) != nil {
		body.Content = new(body.Message)
	}
	return traces.Read(encode(map[string]any{
		"role": role, "content": body.Content, "tool_calls": body.Calls, "tool_call_id": body.ID, "refusal": body.Refusal, "finish_reason": body.FinishReason,
	}), evidence.StepUser)
}

func (a attributes) facts() traces.Facts {
	return traces.Facts{
		Model:         a.get("gen_ai.request.model", "llm.request.model_name", "llm.model_name", "langfuse.observation.model.name", "gen_ai.response.model", "ai.model.id"),
		Build:         a.get("gen_ai.response.model", "llm.response.model_name"),
		PromptName:    a.get("gen_ai.prompt.name", "langfuse.observation.prompt.name", "traceloop.prompt.key", "prompt.id"),
		PromptVersion: a.get("gen_ai.prompt.version", "langfuse.observation.prompt.version", "llm.prompt_template.version", "traceloop.prompt.version"),
		PromptHash:    a.get("gen_ai.prompt.hash", "prompt.hash", "prompt_hash", "traceloop.prompt.version_hash"),
		Conversation:  a.get("gen_ai.conversation.id", "session.id", "langfuse.session.id", "traceloop.association.properties.session_id", "ai.telemetry.metadata.sessionId"),
		User:          a.get("user.id", "enduser.id", "langfuse.user.id", "ai.telemetry.metadata.userId"),
		Service:       a["service.name"],
		Release:       a.get("langfuse.release", "service.version"),
		Environment:   a.get("deployment.environment.name", "deployment.environment", "langfuse.environment"),
	}
}

// metadata is one object, or else is spread over an attribute for each member.
func (a attributes) metadata() evidence.Value {
	if whole := a.get("metadata", "langfuse.trace.metadata"); whole != "" {
		return traces.Value([]byte(whole))
	}
	members := map[string]evidence.Value{}
	for key, text := range a {
		for _, prefix := range []string{"langfuse.trace.metadata.", "ai.telemetry.metadata."} {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				members[name] = cmp.Or(traces.Value([]byte(text)), evidence.Text(text))
			}
		}
	}
	if len(members) == 0 {
		return evidence.Value{}
	}
	return traces.Value([]byte(encode(members)))
}

// scores returns OpenInference's evaluations and annotations, or nil.
func (a attributes) scores() (scores map[string]evidence.Value) {
	for _, list := range []string{"evaluations.", "annotations.", "trace.evaluations.", "trace.annotations."} {
		member := strings.TrimSuffix(strings.TrimPrefix(list, "trace."), "s.")
		for i := 0; ; i++ {
			prefix := list + strconv.Itoa(i) + "." + member
			name := a[prefix+".name"]
			if name == "" {
				break
			}
			if scores == nil {
				scores = map[string]evidence.Value{}
			}
			scores[name] = cmp.Or(traces.Value([]byte(a[prefix+".score"])), evidence.Text(a[prefix+".label"]))
		}
	}
	return scores
}

func (a attributes) details(key string) (details traces.Details) {
	if text := a[key]; text != "" {
		_ = json.Unmarshal([]byte(text), &details, traces.Lenient) // anything else has none
	}
	return details
}

func (a attributes) usage() evidence.Usage {
	count := func(keys ...string) int64 {
		n, _ := strconv.ParseFloat(a.get(keys...), 64) // anything else counts as none
		return traces.Count(n)
	}
	u := evidence.Usage{
		InputTokens:  count("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "ai.usage.inputTokens", "ai.usage.promptTokens"),
		OutputTokens: count("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion", "ai.usage.outputTokens", "ai.usage.completionTokens"),
		CachedTokens: count("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "llm.token_count.prompt_details.cache_read",
			"ai.usage.cachedInputTokens", "ai.usage.inputTokenDetails.cacheReadTokens"),
		ReasoningTokens: count("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens", "llm.token_count.completion_details.reasoning",
			"ai.usage.reasoningTokens", "ai.usage.outputTokenDetails.reasoningTokens"),
	}
	u = cmp.Or(u, a.details("langfuse.observation.usage_details").Tokens())
	cost := a.details("langfuse.observation.cost_details").Cost()
	if usd, err := strconv.ParseFloat(a.get("gen_ai.usage.cost", "llm.cost.total", "operation.cost"), 64); err == nil {
		cost = &usd
	}
	return traces.Priced(u, cost)
}
