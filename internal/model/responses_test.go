package model

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	okResponse = `{"status":"completed","model":"m-1","output":[{"type":"message","content":[{"type":"output_text","text":"ok"}]}],
		"usage":{"input_tokens":10,"output_tokens":2}}`
	thoughtAndCall = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sealed"},
		{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"Looking.","annotations":[]}]},
		{"type":"function_call","id":"fc_1","call_id":"call_a","name":"find","arguments":"{\"id\":7}"}`
)

func withTool() Request {
	request := ask("hi")
	request.Tools = []Tool{{Name: "find"}}
	return request
}

// answered returns the request that follows a reply with one tool call.
func answered(request Request, reply Reply) Request {
	result := evidence.Step{Kind: evidence.StepToolResult, Name: "find", CallID: "call_a", Text: "shipped"}
	request.Steps, request.Reasoning = slices.Concat(request.Steps, reply.Steps, []evidence.Step{result}), reply.Reasoning
	return request
}

func isResponses(body string) bool { return strings.Contains(body, `"input":`) }

func TestResponsesHandsReasoningBack(t *testing.T) {
	p := always(t, 200, `{"status":"completed","output":[`+thoughtAndCall+`]}`)
	model := open(t, p.url, "api: responses", call.Options{})
	reply := chat(t, model, withTool())
	if reply.Stop != ToolUse || len(reply.Steps) != 2 || reply.Steps[1].CallID != "call_a" || reply.Steps[1].Arguments != value(t, `{"id":7}`) {
		t.Fatalf("got %+v", reply)
	}
	want := func(turn string) {
		t.Helper()
		wantJSON(t, p.lastBody(), `{"model":"m","store":false,"include":["reasoning.encrypted_content"],
			"tools":[{"type":"function","name":"find","parameters":{"type":"object","properties":{}},"strict":false}],
			"input":[{"role":"user","content":"hi"},`+turn+`,{"type":"function_call_output","call_id":"call_a","output":"shipped"}]}`)
	}
	next := answered(withTool(), reply)
	chat(t, model, next)
	want(thoughtAndCall)
	next.Reasoning = nil // as for a call of an earlier turn
	chat(t, model, next)
	want(`{"role":"assistant","content":"Looking."},{"type":"function_call","call_id":"call_a","name":"find","arguments":"{\"id\":7}"}`)
}

func TestCompatibleServersGetTheirReasoningBack(t *testing.T) {
	const thoughts = `"reasoning":"Look.","reasoning_details":[{"data":"sealed"}]`
	p := always(t, 200, `{"choices":[{"message":{`+thoughts+`,"tool_calls":[{"id":"call_a","function":{"name":"find","arguments":"{}"}}]}}]}`)
	model := open(t, p.url, "", call.Options{})
	chat(t, model, answered(withTool(), chat(t, model, withTool())))
	if !strings.Contains(p.lastBody(), thoughts) {
		t.Errorf("sent %s", p.lastBody())
	}
}

func TestWhenResponsesIsAutomatic(t *testing.T) {
	p := newProvider(t, func(body string) (int, string) {
		if isResponses(body) {
			return 200, okResponse
		}
		return 200, okReply
	})
	for record, want := range map[string][2]bool{ // without tools, and with
		"model: gpt-6.2-sol": {false, true}, "model: openai.gpt-5.6-luna": {false, true},
		"model: gpt-6-luna, params: {reasoning_effort: none}": {false, false}, "model: gpt-6-luna, api: chat": {false, false},
		"model: gpt-5.5": {false, false}, "model: gemini-3-pro": {false, false},
		"model: gpt-5.5-pro-2026-04-23": {true, true}, "model: gpt-5.3-codex": {true, true}, "model: o3-pro": {true, true},
		"model: gpt-6.2-sol-healthcare": {true, true}, "model: gpt-daybreak-red-latest": {true, true},
	} {
		for i, request := range []Request{ask("hi"), withTool()} {
			chat(t, open(t, p.url, record, call.Options{}), request)
			if got := p.last.URL.Path == "/responses"; got != want[i] {
				t.Errorf("%s with %d tools went to %s", record, i, p.last.URL.Path)
			}
		}
	}
}

func TestTheServerCorrectsTheAPI(t *testing.T) {
	const useResponses = `{"error":{"message":"To use function tools, use /v1/responses."}}`
	for name, c := range map[string]struct {
		record          string
		chat, responses int
		// calls is how many two chats take.
		calls int
		fails bool
	}{
		"a new model":                {"model: next", 400, 200, 3, false},
		"a proxy that has only chat": {"model: gpt-6.2-sol", 200, 404, 3, false},
		"neither":                    {"model: gpt-6.2-sol", 400, 404, 4, true},
		"the record decides":         {"api: chat", 400, 200, 2, true},
	} {
		p := newProvider(t, func(body string) (int, string) {
			status, reply := c.chat, okReply
			if isResponses(body) {
				status, reply = c.responses, okResponse
			}
			if status != 200 {
				reply = useResponses
			}
			return status, reply
		})
		model := open(t, p.url, c.record, call.Options{})
		for range 2 {
			if _, err := model.Chat(t.Context(), withTool()); (err != nil) != c.fails {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if len(p.bodies) != c.calls {
			t.Errorf("%s: %d calls, want %d", name, len(p.bodies), c.calls)
		}
	}
}

func TestHowAResponseEnds(t *testing.T) {
	const partial = `"output":[{"type":"message","content":[{"type":"output_text","text":"Par"}]}]`
	for body, want := range map[string]StopReason{
		`"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},` + partial:              Length,
		`"status":"incomplete","incomplete_details":{"reason":"content_filter"},` + partial:                 Refusal,
		`"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]`: Refusal,
		`"status":"completed","output":[{"type":"web_search_call","id":"ws_1"}]`:                            Done,
		`"status":"failed","error":{"code":"server_error","message":"Sorry."},` + partial:                   "",
		`"status":"in_progress",` + partial:                                                                 "",
		`"choices":[]`:                                                                                      "",
	} {
		reply, err := open(t, always(t, 200, "{"+body+"}").url, "api: responses", call.Options{}).Chat(t.Context(), ask("hi"))
		if reply.Stop != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q and %v", body, reply.Stop, err)
		}
	}
}

func TestResponsesGivesLogprobs(t *testing.T) {
	p := always(t, 200, `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"PASS",
		"logprobs":[{"token":"PASS","logprob":-0.5,"top_logprobs":[{"token":"FAIL","logprob":-1}]}]}]}]}`)
	request := ask("hi")
	request.Logprobs = true
	tokens := chat(t, open(t, p.url, "api: responses", call.Options{}), request).Tokens
	if len(tokens) != 1 || tokens[0].Logprob != -0.5 || tokens[0].Alternatives()[0].Text != "FAIL" {
		t.Errorf("got %+v", tokens)
	}
}
