package model_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
)

// sse writes each line as an event.
func sse(lines string) string {
	var stream strings.Builder
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		stream.WriteString("data: " + strings.TrimSpace(line) + "\r\n\r\n")
	}
	return stream.String()
}

const geminiCall = `{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"On it."},
	{"functionCall":{"name":"refund","args":{"n":2}},"thoughtSignature":"x"}]},"finishReason":"STOP"}],"modelVersion":"m-1",
	"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":40,"candidatesTokenCount":15,"thoughtsTokenCount":5}}`

const responseCall = `{"id":"resp_1","model":"m-1","status":"completed","error":null,"output":[{"type":"reasoning","id":"rs_1","summary":[]},` +
	`{"type":"message","content":[{"type":"output_text","text":"On it."}]},{"type":"function_call","id":"fc_1","call_id":"c2","name":"refund","arguments":"{\"n\":2}"}],` +
	`"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":40},"output_tokens":20,"output_tokens_details":{"reasoning_tokens":5}}}`

// oneCall is the same call in each format: verify has given its result, and the model asks for refund.
var oneCall = []struct{ path, request, whole, stream string }{
	{
		"/v1/chat/completions",
		`{"model":"m","max_tokens":50,"tools":[{"type":"function","function":{"name":"verify"}},{"type":"function","function":{"name":"refund"}}],"messages":[
			{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"verify","arguments":"{\"n\": 1}"}}]},
			{"role":"tool","tool_call_id":"c1","content":[{"type":"text","text":"ok"}]}]}`,
		`{"model":"m-1","choices":[{"finish_reason":"tool_calls","message":{"content":"On it.","tool_calls":[{"id":"c2","function":{"name":"refund","arguments":"{\"n\":2}"}}]}}],
			"usage":{"prompt_tokens":100,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":40},"completion_tokens_details":{"reasoning_tokens":5}}}`,
		sse(`{"model":"m-1","choices":[{"delta":{"content":"On "}}],"usage":null}
			{"choices":[{"delta":{"content":"it.","tool_calls":[{"index":0,"id":"c2","function":{"name":"refund","arguments":"{\"n\""}}]}}]}
			{"choices":[{"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":":2}"}}]},"finish_reason":"tool_calls"}]}
			{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":40},"completion_tokens_details":{"reasoning_tokens":5}}}
			[DONE]`),
	},
	{
		"/v1/responses",
		`{"model":"m","max_output_tokens":50,"tools":[{"type":"function","name":"verify"},{"type":"namespace","name":"shop","tools":[{"type":"function","name":"refund"}]}],"input":[
			{"role":"user","content":"Hi"},{"type":"function_call","call_id":"c1","name":"verify","arguments":"{\"n\":1}"},{"type":"function_call_output","call_id":"c1","output":"ok"}]}`,
		responseCall,
		sse(`{"type":"response.created","response":{"id":"resp_1","status":"in_progress","output":[]}}
			{"type":"response.output_text.delta","delta":"On it."}
			{"type":"response.completed","response":` + responseCall + `}`),
	},
	{
		"/v1/messages",
		`{"model":"m","max_tokens":50,"tools":[{"name":"verify"},{"type":"custom","name":"refund"}],"messages":[{"role":"user","content":"Hi"},
			{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"verify","input":{"n":1}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"ok"}]}]}`,
		`{"model":"m-1","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"On it."},{"type":"tool_use","id":"c2","name":"refund","input":{"n":2}}],
			"usage":{"input_tokens":60,"cache_read_input_tokens":40,"output_tokens":20,"output_tokens_details":{"thinking_tokens":5}}}`,
		sse(`{"type":"message_start","message":{"model":"m-1","content":[],"usage":{"input_tokens":60,"cache_read_input_tokens":40,"output_tokens":1}}}
			{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}
			{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"On it."}}
			{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c2","name":"refund","input":{}}}
			{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"n\""}}
			{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":": 2}"}}
			{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":20,"output_tokens_details":{"thinking_tokens":5}}}
			{"type":"message_stop"}`),
	},
	{
		"/v1beta/models/m:streamGenerateContent",
		`{"generationConfig":{"maxOutputTokens":50},"tools":[{"function_declarations":[{"name":"verify"},{"name":"refund"}]}],"contents":[
			{"role":"model","parts":[{"functionCall":{"name":"verify","args":{"n":1}}}]},{"role":"user","parts":[{"functionResponse":{"name":"verify","response":"ok"}}]}]}`,
		geminiCall,
		sse(`{"candidates":[{"content":{"parts":[{"text":""}]}}],"usageMetadata":{"promptTokenCount":100}}` + "\n" + strings.ReplaceAll(geminiCall, "\n", "")),
	},
}

func readAsked(t *testing.T, path, request string) model.Asked {
	t.Helper()
	asked, err := model.ReadAsked(&url.URL{Path: path}, []byte(request))
	if err != nil {
		t.Fatalf("%s: %v", request, err)
	}
	return asked
}

func spelled(steps []evidence.Step) (text string) {
	for _, step := range steps {
		text += step.Name + step.Arguments.String() + step.Text + ";"
	}
	return text
}

func TestEveryFormatGivesTheSameExchange(t *testing.T) {
	for _, c := range oneCall {
		asked := readAsked(t, c.path, c.request)
		if len(asked.Results) != 1 {
			t.Fatalf("%s: the results are %v", c.path, asked.Results)
		}
		result := asked.Results[0]
		if got := fmt.Sprintln(asked.Model, asked.OutputLimit, asked.Tools, result.Call.Name, result.Call.Arguments, result.Text); got != "m 50 [verify refund] verify {\"n\":1} ok\n" {
			t.Errorf("%s: the request is read as %s", c.path, got)
		}
		for _, reply := range []string{c.whole, c.stream} {
			e := asked.ReadReply([]byte(reply))
			got := fmt.Sprintln(e.Build, e.Text, spelled(e.Steps), e.Stop, e.Tokens.Input, e.Tokens.Cached, e.Tokens.Output, e.Tokens.Reasoning, e.Metered, e.Reusable())
			if want := "m-1 On it. refund{\"n\":2}; tool_use 100 40 20 5 true true\n"; got != want {
				t.Errorf("%s: got %swant %sfrom %s", c.path, got, want, reply)
			}
		}
	}
}

// However a reply is cut, it is either whole with all its calls, or known not to be.
func TestACutReplyIsNeverTakenForAWholeOne(t *testing.T) {
	for _, c := range oneCall {
		asked := readAsked(t, c.path, c.request)
		for _, reply := range []string{c.whole, c.stream} {
			for end := range len(reply) {
				if e := asked.ReadReply([]byte(reply[:end])); e.Whole() && spelled(e.Steps) != `refund{"n":2};` {
					t.Fatalf("%s: this is taken to be whole: %s", c.path, reply[:end])
				}
			}
		}
	}
}

func TestAnErrorInsideAStream(t *testing.T) {
	for i, last := range []string{
		`{"error":{"message":"Overloaded"}}`,
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Overloaded"}}}`,
		`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
		`{"error":{"code":503,"message":"Overloaded"}}`,
	} {
		c := oneCall[i]
		first, _, _ := strings.Cut(c.stream, "\r\n")
		e := readAsked(t, c.path, c.request).ReadReply([]byte(first + "\n\n" + sse(last)))
		if e.Fault != "Overloaded" || e.Stop != model.Broken || e.Reusable() || e.Unread || !strings.Contains(string(e.FaultBody), `"error"`) {
			t.Errorf("%s: got %+v", c.path, e)
		}
	}
}

func TestCallsThatRestOnAProviderAreNotReusable(t *testing.T) {
	for i, members := range [][]string{
		{`"web_search_options":{}`, `"model":"gpt-5-search-api"`, `"data_sources":[{}]`, `"x":{"file_id":"file-abc"}`},
		{`"previous_response_id":"resp_0"`, `"conversation":"conv_1"`, `"prompt":{"id":"p"}`, `"background":true`, `"tools":[{"type":"web_search_preview"}]`, `"tools":[{"type":"mcp"}]`},
		{`"container":"c"`, `"mcp_servers":[{}]`, `"tools":[{"type":"web_search_20250305","name":"web_search"}]`},
		{`"cachedContent":"c"`, `"tools":[{"googleSearch":{}}]`, `"tools":[{"codeExecution":{}}]`},
	} {
		for _, member := range members {
			if c := oneCall[i]; readAsked(t, c.path, strings.TrimSuffix(c.request, "}")+","+member+"}").Reusable() {
				t.Errorf("%s with %s is reusable", c.path, member)
			}
		}
	}
}

func TestAProvidersOwnToolsAreSteps(t *testing.T) {
	for i, reply := range map[int]string{
		1: `{"status":"completed","output":[{"type":"web_search_call","id":"ws_1","action":{"q":1},"results":"found"}]}`,
		2: `{"stop_reason":"end_turn","content":[{"type":"server_tool_use","id":"s1","name":"web_search","input":{"q":1}},{"type":"web_search_tool_result","tool_use_id":"s1","content":"found"}]}`,
	} {
		e := readAsked(t, oneCall[i].path, oneCall[i].request).ReadReply([]byte(reply))
		if got := spelled(e.Steps); got != `web_search{"q":1};web_searchfound;` || !e.Hosted || e.Reusable() || e.Metered {
			t.Errorf("%s: got %s, in %+v", reply, got, e)
		}
	}
}

func TestStreamedCallsThatShareAnIndex(t *testing.T) {
	stream := sse(`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"verify","arguments":"{}"}}]}}]}
		{"choices":[{"delta":{"tool_calls":[{"id":"b","function":{"name":"refund","arguments":""}}]}}]}
		[DONE]`)
	if e := readAsked(t, oneCall[0].path, oneCall[0].request).ReadReply([]byte(stream)); spelled(e.Steps) != "verify{};refund{};" || !e.Whole() {
		t.Errorf("got %+v", e)
	}
}

func TestOtherServicesAreNotModels(t *testing.T) {
	for path, body := range map[string]string{"/channels/1/messages": `{"content":"Hi"}`, "/forms/responses": `{"input":"Hi"}`, "/v1/embeddings": `{"model":"m"}`} {
		if asked, err := model.ReadAsked(testenv.Must(url.Parse("http://host"+path)), []byte(body)); err == nil {
			t.Errorf("%s is read as %+v", path, asked)
		}
	}
}

func FuzzExchange(f *testing.F) {
	for i, c := range oneCall {
		f.Add(uint8(i), c.request, c.whole)
		f.Add(uint8(i), c.request, c.stream)
	}
	f.Fuzz(func(t *testing.T, format uint8, request, reply string) {
		c := oneCall[int(format)%len(oneCall)]
		asked, err := model.ReadAsked(&url.URL{Path: c.path}, []byte(request))
		if err != nil {
			asked = readAsked(t, c.path, c.request)
		}
		e := asked.ReadReply([]byte(reply))
		if n := e.Tokens; min(asked.InputTokens, asked.OutputLimit, n.Cached, n.CacheWrite, n.Reasoning) < 0 || n.Cached+n.CacheWrite > n.Input || n.Reasoning > n.Output {
			t.Errorf("the counts are impossible: %+v", e)
		}
		if slices.ContainsFunc(e.Steps, func(s evidence.Step) bool {
			return s.Kind != evidence.StepToolCall && s.Kind != evidence.StepToolResult
		}) {
			t.Errorf("a step is not a tool's: %+v", e.Steps)
		}
	})
}
