package model

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

func toolRequest(t *testing.T) Request {
	return Request{
		System: "Be brief.", Logprobs: true, Schema: value(t, `{"type":"object"}`),
		Tools: []Tool{{Name: "find", Description: "Finds."}},
		Steps: []evidence.Step{
			{Kind: evidence.StepUser, Text: "What is this?"},
			{Kind: evidence.StepAttachment, Attachment: newFile("", "image/png", []byte("png"))},
			{Kind: evidence.StepAssistant, Text: "Looking."},
			{Kind: evidence.StepToolCall, Name: "find", Arguments: value(t, `{"q":1}`)},
			{Kind: evidence.StepRetrieval, Text: "left out"},
			{Kind: evidence.StepToolResult, Text: "a cat"},
		},
	}
}

func TestOpenAIRequest(t *testing.T) {
	p := always(t, 200, okReply)
	chat(t, open(t, p.url, "", call.Options{}), toolRequest(t))
	wantJSON(t, p.lastBody(), `{"model":"m","logprobs":true,"top_logprobs":5,
		"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":{"type":"object"}}},
		"tools":[{"type":"function","function":{"name":"find","description":"Finds."}}],
		"messages":[{"role":"system","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"What is this?"},{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}]},
		{"role":"assistant","content":"Looking.","tool_calls":[{"id":"call_1","type":"function","function":{"name":"find","arguments":"{\"q\":1}"}}]},
		{"role":"tool","tool_call_id":"call_1","content":"a cat"}]}`)
}

const anthropicSample = `{"type":"message","model":"c-1","stop_reason":"tool_use","content":[
	{"type":"thinking","thinking":"PASS?","signature":"s"},{"type":"text","text":"One "},{"type":"text","text":"more."},
	{"type":"tool_use","id":"t1","name":"find","input":{"q":2}}],
	"usage":{"input_tokens":10,"cache_read_input_tokens":100,"cache_creation_input_tokens":20,"output_tokens":5,"output_tokens_details":{"thinking_tokens":3}}}`

func TestAnthropicExchange(t *testing.T) {
	p := always(t, 200, anthropicSample)
	record := `provider: anthropic, price: {input: 10, output: 100, cached_input: 1, cache_write: 12},
		params: {thinking: {budget_tokens: 5000}, output_config: {effort: low}}`
	reply := chat(t, open(t, p.url, record, call.Options{}), toolRequest(t))
	wantJSON(t, p.lastBody(), `{"model":"m","max_tokens":21000,"system":"Be brief.","thinking":{"budget_tokens":5000},
		"output_config":{"effort":"low","format":{"type":"json_schema","schema":{"type":"object"}}},
		"tools":[{"name":"find","description":"Finds.","input_schema":{"type":"object","properties":{}}}],
		"messages":[{"role":"user","content":[{"type":"text","text":"What is this?"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cG5n"}}]},
		{"role":"assistant","content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"call_1","name":"find","input":{"q":1}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"a cat"}]}]}`)
	want := Reply{
		Text: "One more.", Stop: ToolUse, Build: "c-1",
		Steps: []evidence.Step{{Kind: evidence.StepAssistant, Text: "One more."}, {Kind: evidence.StepToolCall, Name: "find", CallID: "t1", Arguments: value(t, `{"q":2}`)}},
		Usage: evidence.Usage{Calls: 1, InputTokens: 130, CachedTokens: 100, OutputTokens: 5, ReasoningTokens: 3, Cost: 100 + 100 + 240 + 500, Saved: evidence.Savings{Cache: 860}},
	}
	reply.Reasoning = nil // it is opaque, and tested by sending it back
	if diff := cmp.Diff(want, reply, sameValue); diff != "" {
		t.Error(diff)
	}
}

func TestAnthropicGetsAnObjectForEveryToolCall(t *testing.T) {
	p := always(t, 200, anthropicSample)
	steps := []evidence.Step{{Kind: evidence.StepToolCall, Name: "a"}, {Kind: evidence.StepToolCall, Name: "b", Arguments: evidence.Text("{cut")}}
	if chat(t, open(t, p.url, "provider: anthropic", call.Options{}), Request{Steps: steps}); strings.Count(p.lastBody(), `"input":{}`) != 2 {
		t.Errorf("sent %s", p.lastBody())
	}
}

var openAIChoices = []struct {
	choice, text string
	stop         StopReason
}{
	{`"message":{"content":null,"reasoning":"so PASS or"},"finish_reason":"length"`, "", Length},
	{`"message":{"content":"FAIL","reasoning_content":"PASS"},"finish_reason":null`, "FAIL", Done},
	{`"message":{"content":"\n<think>PASS</think>\n\nFAIL"}`, "FAIL", Done},
	{`"message":{"content":"<think>so PASS or"},"finish_reason":"length"`, "", Length},
	{`"message":{"content":"maybe PASS\n</think>\n\nFAIL"}`, "FAIL", Done},
	{`"message":{"content":"It wrote </think> PASS, so FAIL"}`, "It wrote </think> PASS, so FAIL", Done},
	{`"message":{"content":[{"type":"thinking","thinking":[{"text":"PASS"}]},{"type":"text","text":"FAIL"}]}`, "FAIL", Done},
	{`"message":{"content":"{\"reason\":\"The second cl"},"finish_reason":"length"`, `{"reason":"The second cl`, Length},
	{`"message":{"content":null,"refusal":"No."},"finish_reason":"stop"`, "No.", Refusal},
	{`"finish_reason":"content_filter"`, "The provider's content filter withheld the reply.", Refusal},
	{`"message":{"content":null,"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{bad"}}]},"finish_reason":"stop"`, "", ToolUse},
	{`"message":{"content":"half \ud83d"},"logprobs":{"content":"odd"}`, "half \ufffd", Done},
}

func TestOpenAIReplies(t *testing.T) {
	for _, c := range openAIChoices {
		p := always(t, 200, `{"choices":[{`+c.choice+`}],"usage":{"prompt_tokens":3,"completion_tokens":4,"prompt_tokens_details":null}}`)
		reply := chat(t, open(t, p.url, "price: {input: 1, output: 10}", call.Options{}), ask("hi"))
		if reply.Text != c.text || reply.Stop != c.stop || reply.Usage.Cost != 43 || len(reply.Steps) != 1 {
			t.Errorf("%s gave %+v", c.choice, reply)
		}
	}
}

// readToken is a token with its alternatives decoded.
type readToken struct {
	Text         string
	Offset       int
	Logprob      float64
	Alternatives []Alternative
}

var logprobCases = map[string]struct {
	content, logprobs string
	want              *readToken // at the last PASS
}{
	"an earlier copy": {
		`PASS needs é: PASS`,
		`{"content":[{"token":"PASS","logprob":-1},{"token":" needs ","logprob":0,"bytes":null},{"token":"\\xc3","logprob":0,"bytes":[195]},
		{"token":"\\xa9","logprob":0,"bytes":[169]},{"token":":","logprob":0},{"token":" PASS","logprob":-0.5,"top_logprobs":[{"token":" FAIL","logprob":-2}]}]}`,
		&readToken{" PASS", 14, -0.5, []Alternative{{" FAIL", -2}}},
	},
	"reasoning before and a stop token after": {
		`<think>PASS</think> PASS`,
		`{"content":[{"token":"<think>","logprob":0},{"token":"PASS","logprob":-3},{"token":"</think>","logprob":0},{"token":" PASS","logprob":-0.1},{"token":"<|end|>","logprob":0}]}`,
		&readToken{"PASS", 0, -0.1, nil},
	},
	"the legacy shape": {
		`PASS`, `{"tokens":["PASS"],"token_logprobs":[-0.2],"top_logprobs":[{"FAIL":-2,"PASS":-0.2}]}`,
		&readToken{"PASS", 0, -0.2, []Alternative{{"PASS", -0.2}, {"FAIL", -2}}},
	},
	"outside the top tokens": {`PASS`, `{"content":[{"token":"PASS","logprob":-9999}]}`, &readToken{"PASS", 0, -9999, nil}},
	"none":                   {`PASS`, `null`, nil},
	"null content":           {`PASS`, `{"content":null}`, nil},
	"a null logprob":         {`PASS`, `{"content":[{"token":"PASS","logprob":null}]}`, nil},
	"a null alternative":     {`PASS`, `{"content":[{"token":"PASS","logprob":-1,"top_logprobs":[{"token":"FAIL","logprob":null}]}]}`, &readToken{"PASS", 0, -1, nil}},
	"lists that differ":      {`PASS`, `{"tokens":["PASS"],"token_logprobs":[]}`, nil},
	"other text":             {`PASS`, `{"content":[{"token":"FAIL","logprob":0}]}`, nil},
}

func withLogprobs(content, logprobs string) string {
	return `{"choices":[{"message":{"content":"` + content + `"},"logprobs":` + logprobs + `}]}`
}

func TestLogprobs(t *testing.T) {
	for name, c := range logprobCases {
		reply := chat(t, open(t, always(t, 200, withLogprobs(c.content, c.logprobs)).url, "", call.Options{}), ask("hi"))
		var got *readToken
		if token, ok := reply.TokenAt(strings.LastIndex(reply.Text, "PASS")); ok {
			got = &readToken{token.Text, token.Offset, token.Logprob, token.Alternatives()}
		}
		if diff := cmp.Diff(c.want, got); diff != "" || !strings.HasSuffix(reply.Text, "PASS") {
			t.Errorf("%s: %q\n%s", name, reply.Text, diff)
		}
	}
}

func TestEmbeddingsKeepTheirOrder(t *testing.T) {
	p := always(t, 200, `{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[1,0]}],"usage":{"total_tokens":50}}`)
	model := open(t, p.url, "params: {temperature: 0, dimensions: 2}, price: {input: 2, output: 9}", call.Options{})
	ctx, meter := call.WithMeter(t.Context())
	vectors, err := model.Embed(ctx, []string{"a", "b"})
	if diff := cmp.Diff([][]float32{{1, 0}, {0, 2}}, vectors); diff != "" || err != nil || meter.Usage().Cost != 100 {
		t.Errorf("%+v, %v\n%s", meter.Usage(), err, diff)
	}
	wantJSON(t, p.lastBody(), `{"model":"m","input":["a","b"],"dimensions":2}`)
	_, err = model.Embed(ctx, []string{"a"})
	wantError(t, err, false, "2 embeddings for 1 texts")
}

func FuzzReply(f *testing.F) {
	f.Add([]byte(anthropicSample))
	f.Add([]byte(okReply))
	f.Add([]byte(`[{"error":{"code":400,"message":"no"}}]`))
	f.Add([]byte(`{"data":[{"embedding":[1]}],"usage":{"prompt_tokens":-1,"total_tokens":9223372036854775807}}`))
	for _, c := range openAIChoices {
		f.Add([]byte(`{"choices":[{` + c.choice + `}]}`))
	}
	for _, c := range logprobCases {
		f.Add([]byte(withLogprobs(c.content, c.logprobs)))
	}
	price := &tariff{Tiers: []tier{{Input: 10, Output: 30, CachedInput: new(1.0)}}}
	f.Fuzz(func(t *testing.T, body []byte) {
		if message := readRejection(call.Response{Status: 400, Body: body}).Error(); len(message) > 500 || strings.ContainsAny(message, "\n\x1b") {
			t.Errorf("error message %q", message)
		}
		if vectors, _, err := decodeEmbeddings(body, 1); err == nil && len(vectors[0]) == 0 {
			t.Error("an empty embedding")
		}
		for _, format := range []wireFormat{openAI{}, anthropic{}} {
			reply, counts, err := format.decode(body)
			if u := price.usage(counts); u.Cost < 0 || u.CachedTokens > u.InputTokens || u.ReasoningTokens > u.OutputTokens {
				t.Errorf("usage %+v", u)
			}
			if err == nil && (reply.Stop == "" || len(reply.Steps) == 0) {
				t.Errorf("reply %+v", reply)
			}
			for _, token := range reply.Tokens {
				if !strings.HasPrefix(reply.Text[token.Offset:], token.Text) || math.IsNaN(token.Logprob) {
					t.Errorf("token %+v in %q", token, reply.Text)
				}
			}
		}
	})
}
