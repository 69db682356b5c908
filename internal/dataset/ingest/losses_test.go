package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

const (
	asking   = "gen_ai.input.messages"
	question = `[{"role":"user","parts":[{"type":"text","content":"Hi"}]}]`
)

// with adds members to the first span of a file.
func with(file, members string) string {
	return strings.Replace(file, `"attributes"`, members+`,"attributes"`, 1)
}

// asProtobuf converts a file that otlpFile wrote with one span.
func asProtobuf(t *testing.T, file string) string {
	t.Helper()
	ids := strings.NewReplacer(`"traceId":"1"`, `"traceId":"`+strings.Repeat("1", 32)+`"`, `"spanId":"1","parentSpanId":"0"`, `"spanId":"1111111111111111"`)
	request, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(ids.Replace(file)))
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := new(ptrace.ProtoMarshaler).MarshalTraces(request)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestDroppedAttributesAreAGap(t *testing.T) {
	const dropped = `"droppedAttributesCount":4`
	earlier := []string{spanKind, "LLM", "llm.input_messages.0.message.role", "user", "llm.input_messages.0.message.content", "First?", "output.value", "Sunny."}
	raw := `{"messages":[{"role":"user","content":"First?"},{"role":"assistant","content":"Yes."},{"role":"user","content":"Weather?"}]}`
	file := with(oneCall(append(earlier, "input.value", raw)...), dropped)
	reads(t, file, "input Weather?", "output Sunny.", "gaps 1")
	reads(t, asProtobuf(t, file), "input Weather?", "gaps 1")
	reads(t, with(oneCall(earlier...), dropped), "!input First?", "!gaps 0")
	reads(t, with(oneCall(earlier...), `"droppedAttributesCount":0,"droppedEventsCount":9`), "input First?", "gaps 0")
	reads(t, with(oneCall(operation, "chat", messages, hello), `"droppedEventsCount":"9"`), "gaps 3")
}

func TestHalfAValueIsNotJudged(t *testing.T) {
	long := strings.Repeat("Sunny. ", 40)
	reply := strings.Replace(hello, "Hello", long, 1)
	reads(t, oneCall(operation, "chat", asking, question, messages, reply[:100]), "input Hi", "!output", "!gaps 0")
	reads(t, oneCall(operation, "chat", asking, question[:40], messages, hello), "!user", "output Hello", "!gaps 0")
	reads(t, oneCall(operation, "chat", "gen_ai.prompt.0.content", long[1:101], "gen_ai.completion.0.content", long[:100]), "!output", "!gaps 0")
	// The limit shows in one span, and has cut the plain text of another.
	reads(t, otlpFile(otlpSpan(1, 0, 1, 4, "output.value", long[:99]), otlpSpan(2, 1, 2, 3, operation, "chat", asking, question, messages, reply[:99])), "!output")
	// The raw reply is cut, but the messages are whole.
	reads(t, oneCall(operation, "chat", asking, question, messages, hello, "output.mime_type", "application/json", "output.value", reply[:100]), "output Hello", "gaps 0")

	const observation = `{"id":"1","traceId":"t","parentObservationId":null,"type":"GENERATION","startTime":"2027-01-02T12:00:00Z","endTime":"2027-01-02T12:00:01Z","input":"Hi","output":%q}`
	reads(t, fmt.Sprintf(observation, reply[:100]), "!output")
	reads(t, fmt.Sprintf(observation, "Sunny [TRUNCATED: Field exceeded size limit]"), "!output")
	reads(t, fmt.Sprintf(observation, `{"city":"Par`), `output {"city":"Par`, "gaps 0") // the model's own
}

func TestARefusalIsOneWhoeverRecordedIt(t *testing.T) {
	const raw = "output.value"
	for _, pairs := range [][]string{
		{messages, `[{"role":"assistant","parts":[],"finish_reason":"content_filter"}]`},
		{messages, `[{"role":"assistant","parts":[{"type":"refusal","content":"No."}]}]`},
		{messages, hello, "gen_ai.response.finish_reasons", `["refusal"]`},
		{"gen_ai.completion.0.refusal", "No."},
		{"gen_ai.completion.0.finish_reason", "content_filter"},
		{"llm.output_messages.0.message.content", "No.", "llm.finish_reason", "FinishReason.SAFETY"},
		{"llm.output_messages.0.message.content", "No.", raw, `{"role":"assistant","content":[],"stop_reason":"refusal"}`},
		{raw, `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"No."}}]}`},
		{raw, `{"choices":[{"finish_reason":"content_filter"}]}`},
		{raw, `{"output":[],"incomplete_details":{"reason":"content_filter"}}`},
		{raw, `{"prompt_feedback":{"block_reason":"OTHER"}}`},
		{raw, `{"candidates":[{"finishReason":"SAFETY"}]}`},
		{raw, `{"output":{"message":{"role":"assistant","content":[{"text":"No."}]}},"stopReason":"guardrail_intervened"}`},
		{raw, `{"type":"ai","content":"","response_metadata":{"stop_reason":"refusal"}}`},
		{"ai.response.finishReason", "content-filter"},
	} {
		reads(t, oneCall(append([]string{operation, "chat", asking, question}, pairs...)...), "ended refused", "gaps 0")
	}
	reads(t, oneCall(operation, "chat", asking, question)+`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"1","spanId":"1","eventName":"gen_ai.choice",
		"body":{"stringValue":"{\"finish_reason\":\"content_filter\",\"message\":{}}"}}]}]}]}`, "ended refused")
	reads(t, `{"id":"1","traceId":"t","parentObservationId":null,"type":"GENERATION","input":"Hi","output":"No.",
		"metadata":{"attributes":{"gen_ai.response.finish_reasons":"[\"refusal\"]"}}}`, "ended refused")

	reads(t, oneCall(operation, "chat", raw, `{"answer":"Yes","refusal":"none","stop_reason":"safety"}`), "ended completed")
	refusing := otlpSpan(2, 1, 2, 3, operation, "chat", asking, question, "gen_ai.completion.0.refusal", "No.")
	reads(t, otlpFile(otlpSpan(1, 0, 1, 9, raw, "No."), refusing), "ended refused")
	reads(t, otlpFile(otlpSpan(1, 0, 1, 9, raw, "Let me find you a person."), refusing), "ended completed")
	reads(t, otlpFile(otlpSpan(1, 0, 1, 9), refusing, otlpSpan(3, 1, 4, 5, operation, "chat", asking, question, messages, hello)), "ended completed")
}

func TestAnOutageIsNoCrash(t *testing.T) {
	for message, ended := range map[string]string{
		"Error code: 429 - {'error': {'code': 'rate_limit_exceeded'}}":  "interrupted",
		"API call error: Overloaded, status 529, type overloaded_error": "interrupted",
		"API call error: invalid x-api-key, status 401":                 "interrupted",
		"Error code: 400 - {'error': {'code': 'content_filter'}}":       "refused",
		"KeyError: 'city'": "crashed",
	} {
		call := otlpSpan(2, 1, 2, 3, operation, "chat", asking, question)
		failed := with(call, fmt.Sprintf(`"status":{"code":2,"message":%q}`, message))
		reads(t, otlpFile(otlpSpan(1, 0, 1, 4), failed), "ended "+ended)
		reads(t, otlpFile(with(otlpSpan(1, 0, 1, 4), `"status":{"code":2}`), failed), "ended "+ended)
		reads(t, fmt.Sprintf(`{"id":"1","traceId":"t","parentObservationId":null,"type":"SPAN","input":"Hi","level":"ERROR","statusMessage":%q}`, message), "ended "+ended)
		reads(t, inspectLog(answered+fmt.Sprintf(`"error":{"message":%q}`, message)), "ended "+ended)
		reads(t, fmt.Sprintf(`{"provider":{"id":"anthropic:m"},"promptIdx":0,"prompt":{"raw":"Hi"},"failureReason":2,"response":{"error":%q}}`, message), "ended "+ended)
	}
	reads(t, with(oneCall(operation, "chat", "error.type", "500"), `"status":{"code":2}`), "ended interrupted")
	reads(t, with(oneCall("http.response.status_code", "500"), `"status":{"code":2}`), "ended crashed")
	reads(t, `{"provider":{"id":"openai:m"},"promptIdx":0,"failureReason":1,"error":"Expected output to contain status 429","response":{"output":"a"}}`, "ended completed")
}

func TestSpansOfTheAISDK(t *testing.T) {
	const (
		id     = "ai.operationId"
		prompt = `{"role":"user","content":[{"type":"text","text":"Weather?"}]}`
		later  = `[` + prompt + `,{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"weather","input":{"city":"Oslo"}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","toolName":"weather","output":{"type":"json","value":{"sky":"clear"}}}]}]`
	)
	root := otlpSpan(1, 0, 1, 9, id, "ai.streamText", "ai.prompt", `{"system":"Be brief.","prompt":"Weather?"}`, "ai.response.text", "Sunny.",
		"ai.usage.inputTokens", "20", "ai.telemetry.functionId", "ask", "ai.telemetry.metadata.userId", "u")
	last := otlpSpan(4, 1, 6, 7, id, "ai.streamText.doStream", "ai.prompt.messages", later, "ai.response.text", "Sunny.", "ai.usage.promptTokens", "10")
	reads(t, otlpFile(root, last,
		otlpSpan(2, 1, 2, 3, id, "ai.streamText.doStream", "ai.prompt.messages", "["+prompt+"]", "ai.usage.inputTokens", "10", "ai.usage.cachedInputTokens", "4",
			"ai.response.toolCalls", `[{"toolCallId":"c","toolName":"weather","args":"{\"city\":\"Oslo\"}"}]`),
		otlpSpan(3, 1, 4, 5, id, "ai.toolCall", "ai.toolCall.name", "weather", "ai.toolCall.id", "c", "ai.toolCall.args", `{"city":"Oslo"}`, "ai.toolCall.result", `{"sky":"clear"}`),
		otlpSpan(5, 1, 8, 8, id, "ai.embed.doEmbed", "gen_ai.request.model", "e")),
		"input Weather?", "system Be brief.", `tool_call weather {"city":"Oslo"}`, `tool_result weather {"sky":"clear"}`, "output Sunny.",
		"calls 2", "tokens 20 4 0 0", "name ask", "user_id u", "gaps 0")
	reads(t, oneCall(id, "ai.generateObject.doGenerate", "ai.prompt.messages", "["+prompt+"]", "ai.response.object", `{"answer": "Sunny"}`), `output {"answer":"Sunny"}`)

	// Without recordOutputs, a tool's span has no arguments. It is still one call.
	all, err := tracesOf(t, []byte(otlpFile(root, last, otlpSpan(3, 1, 4, 5, id, "ai.toolCall", "ai.toolCall.name", "weather", "ai.toolCall.id", "c"))))
	if err != nil || all[0].Execution.Trace.Count("tool_call") != 1 {
		t.Errorf("%+v, %v", all, err)
	}
}

func TestAnUnreadPartOfASpanIsAGap(t *testing.T) {
	reply := func(output string) string { return oneCall(operation, "chat", asking, question, messages, output) }
	reads(t, reply(`[{"role":"assistant","parts":[{"type":"text","content":"Done."},{"type":"act","do":"refund"}]}]`), "output Done.", "gaps 1")
	reads(t, reply(`[{"role":"assistant","parts":[{"type":"act","do":"refund"}]}]`), "!output", "gaps 2")
	reads(t, reply(`[{"role":"assistant","parts":[{"type":"blob","content":"AAAA"}]}]`), "!output", "gaps 2")
	reads(t, reply(`{"output":[{"type":"new_thing"},{"role":"assistant","content":"Done."}]}`), "output Done.", "gaps 1")
	reads(t, reply(`{"output":[{"type":"image_generation_call","id":"i"}]}`), "!output")
	reads(t, reply(`[{"role":"assistant","content":[{"toolUse":{"toolUseId":"c","name":"refund","input":{}}}]}]`), "tool_call refund {}", "gaps 0")
	reads(t, reply(`[{"type":"flight","price":9}]`), `output [{"type":"flight","price":9}]`, "gaps 0")
	reads(t, inspectLog(`"input":"Hi","messages":[{"role":"assistant","content":[{"type":"text","text":"Done."},{"type":"act"}]}]`), "output Done.", "gaps 1")
	reads(t, `{"provider":{"id":"p"},"promptIdx":0,"response":{"output":"On it.\n\n{\"type\":\"tool_use\",\"id\":\"c\",\"name\":\"refund\",\"input\":{}}"}}`,
		"output On it.", "tool_call refund {}")
}

func TestChunkedInspectLogs(t *testing.T) {
	const folder = "samples/a/b_epoch_1/"
	members := map[string]string{
		"header.json":            `{"eval":{"task":"t","task_id":"t","model":"m"}}`,
		folder + "sample.json":   `{"id":"a/b","epoch":1,"input":"Capital?","message_refs":[[0,1],[2,4]],"scores":{"m":{"value":"C"}}}`,
		folder + "metadata.json": `{"level":2}`, folder + "skeleton.json": `{}`, folder + "events/stats.json": `{}`, folder + "calls/0.json": `[{}]`,
		folder + "events/0.json":   "[" + asked + "]",
		folder + "messages/0.json": `[{"role":"user","content":"Capital?"},{"role":"user","content":"Grade this."}]`,
		folder + "messages/2.json": `[{"role":"assistant","content":"","tool_calls":[{"id":"c","function":"find","arguments":{"q":"attachment://0"}}]},
			{"role":"assistant","content":[{"type":"text","text":"attachment://1"},{"type":"text","text":"Truly."}]}]`,
		folder + "attachments/0.json": `["France"]`, folder + "attachments/1.json": `["Paris."]`,
	}
	log := func() []byte {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			member, err := archive.Create(name)
			if err == nil {
				_, err = member.Write([]byte(members[name]))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	reads(t, string(log()), "id t/a/b", `tool_call find {"q":"France"}`, "output Paris.\nTruly.", "!user Grade", `metadata {"level":2}`, "calls 1", `scores {"m":true}`, "gaps 0")
	delete(members, folder+"messages/2.json")
	if _, err := tracesOf(t, log()); err == nil || !strings.Contains(err.Error(), "missing from the archive") {
		t.Errorf("with a chunk missing: %v", err)
	}
}
