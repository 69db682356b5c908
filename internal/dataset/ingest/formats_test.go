package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
)

// The records here are cut down from what the tools and their SDKs write.

// reads checks what the only trace of a file has, and with a leading "!" lacks.
func reads(t *testing.T, content string, facts ...string) {
	t.Helper()
	all, err := tracesOf(t, []byte(content))
	if err != nil || len(all) != 1 {
		t.Fatalf("%d traces, %v", len(all), err)
	}
	e := all[0].Execution
	u := e.Usage
	got := []string{
		"ended " + string(e.Trace.Execution), "build " + e.Build, fmt.Sprint("gaps ", len(e.Trace.Gaps)), fmt.Sprint("calls ", u.Calls),
		fmt.Sprint("tokens ", u.InputTokens, u.CachedTokens, u.OutputTokens, u.ReasoningTokens),
	}
	names, values := all[0].Columns()
	for i, name := range names {
		got = append(got, name+" "+values[i].String())
	}
	for _, step := range e.Trace.Steps {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(step.Kind, " ", step.Name, " ", step.Arguments, " ", step.Text)), " "))
	}
	for _, fact := range facts {
		start, absent := strings.CutPrefix(fact, "!")
		if absent && slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, start) }) || !absent && !slices.Contains(got, fact) {
			t.Errorf("want %q, got\n%s", fact, strings.Join(got, "\n"))
		}
	}
}

func inspectLog(members string) string {
	return `{"version":2,"eval":{"task_id":"t","model":"m"},"samples":[{"id":1,"epoch":1,` + members + `}]}`
}

const (
	answered = `"input":"Capital?","messages":[{"role":"user","content":"Capital?"},{"role":"assistant","content":"It is Paris."}],`
	asked    = `{"event":"model","model":"m","output":{"usage":{"input_tokens":20,"input_tokens_cache_read":80,"output_tokens":9,"total_cost":0.5}}}`
	scoring  = `{"event":"span_begin","type":"scorers","id":"s","timestamp":"2027-01-02T12:00:01+00:00"}`
	scored   = `{"event":"span_end","id":"s","timestamp":"2027-01-02T12:00:03+00:00"}`
)

func TestInspectScorersAreNotTheApplication(t *testing.T) {
	const used = `"total_time":3,"model_usage":{"m":{"input_tokens":60,"input_tokens_cache_read":240,"output_tokens":27,"total_cost":1.5}},`
	events := func(list ...string) string { return `"events":[` + strings.Join(list, ",") + `]` }
	reads(t, inspectLog(answered+used+events(asked, scoring, asked, scored, asked)), "calls 2", "tokens 200 160 18 0", "cost_usd 1", "latency_ms 1000")
	const step = `{"event":"step","type":"scorer","action":%q}`
	reads(t, inspectLog(answered+used+events(asked, asked, fmt.Sprintf(step, "begin"), asked, fmt.Sprintf(step, "end"))), "calls 2", "tokens 200 160 18 0")

	const failed, failure = `"error":{"message":"ValueError()"},`, `{"event":"error","error":{"message":"ValueError()"}}`
	reads(t, inspectLog(answered+failed+events(asked, scoring, scored, failure)), "ended completed", "output It is Paris.")
	reads(t, inspectLog(answered+failed+events(asked, failure, scoring, scored)), "ended crashed")
	reads(t, inspectLog(answered+failed+`"scores":{"m":{"value":"I"}},`+events(`{"event":"model","model":"m","error":"Error code: 429"}`, failure)),
		"ended interrupted", "!output", "!scores")
}

func TestInspectSamples(t *testing.T) {
	reads(t, inspectLog(answered+`"output":{"completion":"Paris","choices":[{"message":{"role":"assistant","content":"It is Paris."}}]}`), "output Paris")
	reads(t, inspectLog(answered+`"choices":["Oslo","Paris"]`), `input {"choices":["Oslo","Paris"],"question":"Capital?"}`)
	reads(t, inspectLog(answered+`"scores":{"each":{"value":{"a":"C","b":"I"}},"word":{"value":"Yes"}}`), `scores {"each":{"a":true,"b":false},"word":true}`)
	reads(t, inspectLog(answered+`"output":{"choices":[{"stop_reason":"stop","stop_details":{"type":"refusal"}}]}`), "ended refused")
	reads(t, inspectLog(answered+`"scores":{"m":{"value":"C"}},"invalidation":{"author":"a"}`), "ended interrupted", "!scores", "!output")
	reads(t, inspectLog(`"input":"[{\"role\":\"user\",\"content\":\"x\"}]"`), `input [{"role":"user","content":"x"}]`)
	reads(t, inspectLog(`"input":"News?","messages":[{"role":"assistant","content":[{"type":"tool_use","id":"w","name":"search","arguments":"{}","result":"found"},
		{"type":"text","text":"None."},{"type":"data","data":{"k":1}}]}]`), "tool_result search found", "output None.")
}

func TestOneQuestionAboutTwoImagesIsTwoCases(t *testing.T) {
	input := func(image string) evidence.Value {
		all, err := tracesOf(t, []byte(inspectLog(`"attachments":{"k":"data:,A"},
			"input":[{"role":"user","content":[{"type":"text","text":"What is this?"},{"type":"image","image":"`+image+`"}]}]`)))
		if err != nil {
			t.Fatal(err)
		}
		return all[0].Item.Case.Input
	}
	if a, same, other := input("data:,A"), input("attachment://k"), input("data:,B"); a != same || a == other {
		t.Errorf("%q, %q and %q", a, same, other)
	}
}

func TestPromptfooResults(t *testing.T) {
	result := func(members string) string {
		return `{"provider":{"id":"p"},"promptIdx":0,"prompt":{"raw":"Hi"},"success":false,"score":0.5,` + members + `}`
	}
	reads(t, result(`"response":{"output":"a","tokenUsage":{"prompt":100,"completion":20,"completionDetails":{"reasoning":5,"cacheReadInputTokens":80}}}`),
		"tokens 100 80 20 5", `scores {"score":0.5,"success":false}`)
	reads(t, result(`"response":{"output":[{"id":"c","type":"function","function":{"name":"weather","arguments":"{\"city\":\"Oslo\"}"}}]}`),
		`tool_call weather {"city":"Oslo"}`, "!assistant")
	reads(t, result(`"response":{"output":{"role":"admin","content":"a"}}`), `output {"role":"admin","content":"a"}`)
	reads(t, result(`"response":{"output":"No.","isRefusal":true}`), "ended refused")
	reads(t, result(`"response":{"output":"a"},"namedScores":{"city":1,"tone":0},"gradingResult":{"componentResults":[
		{"pass":true,"assertion":{"metric":"city"}},{"pass":false,"metadata":{"graderError":true},"assertion":{"metric":"tone"}}]}`), `scores {"city":1}`)
	reads(t, result(`"response":{"output":"a"},"gradingResult":{"componentResults":[{"pass":false},{"pass":false,"metadata":{"graderError":true}}]}`),
		`scores {"success":false}`)
	for _, lost := range []string{
		`"response":{"error":"API error: 429","metadata":{"http":{"status":429}}}`,
		`"response":{"error":"API call error: Error: Request failed after 4 retries: TypeError: fetch failed"}`,
		`"error":"Error: Transform failed (x)"`,
	} {
		reads(t, result(`"failureReason":2,`+lost), "ended interrupted", "!scores", "!output")
	}
	reads(t, result(`"failureReason":2,"response":{"error":"API error: 500","metadata":{"http":{"status":500}}}`), "ended crashed")
}

// otlpSpan writes a span whose attributes are pairs of a key and a text.
func otlpSpan(id, parent, start, end int, pairs ...string) string {
	var list []string
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%s}}`, pair[0], evidence.Text(pair[1]).JSON()))
	}
	return fmt.Sprintf(`{"traceId":"1","spanId":"%d","parentSpanId":"%d","startTimeUnixNano":%d,"endTimeUnixNano":%d,"attributes":[%s]}`,
		id, parent, start, end, strings.Join(list, ","))
}

func otlpFile(spans ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",") + `]}]}]}`
}

func oneCall(pairs ...string) string { return otlpFile(otlpSpan(1, 0, 1, 2, pairs...)) }

const (
	operation = "gen_ai.operation.name"
	messages  = "gen_ai.output.messages"
	spanKind  = "openinference.span.kind"
	hello     = `[{"role":"assistant","parts":[{"type":"text","content":"Hello"}]}]`
)

func TestGenAISpans(t *testing.T) {
	reads(t, oneCall(operation, "chat", messages, strings.Replace(hello, "Hello", "", 1), "gen_ai.usage.output_tokens", "9", "gen_ai.usage.reasoning_tokens", "9"),
		"output ", "tokens 0 0 9 9")
	reads(t, oneCall(operation, "chat", messages, `[{"role":"assistant","parts":[{"type":"server_tool_call","id":"w","name":"search","server_tool_call":{"q":"x"}},
		{"type":"server_tool_call_response","id":"w","server_tool_call_response":"found"},{"type":"text","content":"None."}]}]`),
		`tool_call search {"q":"x"}`, "tool_result search found", "output None.")
	reads(t, oneCall(operation, "chat", "gen_ai.prompt", `{"contents":[{"role":"user","parts":[{"text":"This?"},{"inline_data":{"data":"AAAA"}}]}]}`), "input This?\n[file]")
	reads(t, oneCall(operation, "chat")+`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"1","spanId":"1","eventName":"gen_ai.developer.message",
		"body":{"kvlistValue":{"values":[{"key":"content","value":{"stringValue":"Be brief"}}]}}}]}]}]}`, "system Be brief")
}

func TestACallThatTheSDKAlsoRecordsCountsOnce(t *testing.T) {
	call := []string{operation, "chat", "gen_ai.response.id", "msg_1", "gen_ai.usage.input_tokens", "100"}
	root, said := otlpSpan(1, 0, 1, 9), otlpSpan(2, 1, 2, 5, append(call, "gen_ai.input.messages", "Hi", messages, hello)...)
	reads(t, otlpFile(root, said, otlpSpan(3, 1, 3, 4, call...)), "calls 1", "tokens 100 0 0 0", "output Hello", "gaps 0")
	reads(t, otlpFile(root, said, otlpSpan(3, 1, 6, 7, call...)), "calls 2") // a server that reuses its IDs
}

func TestOpenInferenceSpans(t *testing.T) {
	reads(t, oneCall(spanKind, "LLM", "llm.output_messages.0.message.role", "assistant", "llm.request.model_name", "m", "llm.response.model_name", "m-1",
		"output.value", `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"No."}}]}`), "output No.", "model m", "build m-1")
	reads(t, oneCall(spanKind, "LLM", "llm.output_messages.0.message.function_call_name", "f", "llm.output_messages.0.message.function_call_arguments_json", `{"a":1}`),
		`tool_call f {"a":1}`)
	reads(t, otlpFile(otlpSpan(1, 0, 1, 4, "trace.annotations.0.annotation.name", "tone", "trace.annotations.0.annotation.label", "rude"),
		otlpSpan(2, 1, 2, 3, spanKind, "EVALUATOR", "evaluations.0.evaluation.name", "right", "evaluations.0.evaluation.score", "0.5")), `scores {"right":0.5,"tone":"rude"}`)
}

func TestLangfuseSpans(t *testing.T) {
	const kind, usage = "langfuse.observation.type", "langfuse.observation.usage_details"
	for _, details := range []string{
		`{"prompt_tokens":100,"completion_tokens":20,"total_tokens":120,"prompt_tokens_details":{"cached_tokens":80},"completion_tokens_details":{"reasoning_tokens":5}}`,
		`{"input_tokens":100,"output_tokens":20,"input_tokens_details":{"cached_tokens":80},"output_tokens_details":{"reasoning_tokens":5}}`,
		`{"input":20,"cache_read_input_tokens":80,"output":15,"output_reasoning_tokens":5}`,
	} {
		reads(t, oneCall(kind, "generation", usage, details, "langfuse.observation.cost_details", `{"input":0.25,"output":0.5}`), "tokens 100 80 20 5", "cost_usd 0.75")
	}
	reads(t, oneCall("langfuse.trace.metadata.tenant", `"x"`, "langfuse.trace.name", "ask"), `metadata {"tenant":"x"}`, "name ask")
}

func TestLangfuseObservations(t *testing.T) {
	page := func(observations ...string) string {
		for i, members := range observations {
			observations[i] = fmt.Sprintf(`{"id":"%d","traceId":"t","startTime":"2027-01-02T12:00:0%[1]dZ","endTime":"2027-01-02T12:00:09Z",%s}`, i, members)
		}
		return `{"data":[` + strings.Join(observations, ",") + `]}`
	}
	const (
		root  = `"type":"SPAN","parentObservationId":null,`
		child = `"type":"GENERATION","parentObservationId":"0","input":"Answer this: Hi",`
		alone = `"type":"GENERATION","parentObservationId":"unsent","isRootObservation":true,"input":"Hi",`
		reply = `{"answer":"Paris","sure":true}`
	)
	reads(t, page(alone+`"level":"ERROR"`, alone+`"output":"Hello","traceName":"ask"`), "ended completed", "output Hello", "name ask")
	reads(t, page(alone+`"output":"Hello"`, alone+`"level":"ERROR"`), "ended crashed")
	reads(t, page(alone+`"output":`+reply+`,"usage":{"input":7,"output":2,"unit":"TOKENS"}`), "output "+reply, "tokens 7 0 2 0")
	reads(t, page(alone+`"output":{"model":"m","response":"Paris","done":true}`), "output Paris")
	reads(t, page(root+`"input":{"args":[],"kwargs":{"q":"Hi"}},"output":"Paris"`, child+`"output":{"role":"assistant","content":`+string(evidence.Text(reply).JSON())+`}`),
		"input Hi", "output Paris")
	reads(t, page(root+`"output":`+reply, child+`"output":`+reply), "output "+reply)
}
