package model

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

func TestSendsOnlyWhatIsConfigured(t *testing.T) {
	p := always(t, 200, okReply)
	t.Setenv("OPENAI_API_KEY", "sk-for-openai-alone")
	model := open(t, p.url+"/v1/", `params: {temperature: 0, seed: 7}`, call.Options{})
	request := ask("say \"hi\"\\\n")
	request.Params = map[string]evidence.Value{"temperature": {}, "top_p": value(t, "0.5")}
	ctx, meter := call.WithMeter(t.Context())
	reply, err := model.Chat(ctx, request)
	if err != nil || reply.Text != "ok" || reply.Stop != Done || meter.Build() != "m-1" {
		t.Fatalf("%+v, %v", reply, err)
	}
	wantJSON(t, p.lastBody(), `{"model":"m","seed":7,"top_p":0.5,"messages":[{"role":"user","content":"say \"hi\"\\\n"}]}`)
	if p.last.URL.Path != "/v1/chat/completions" || p.last.Header.Get("Authorization") != "" {
		t.Errorf("sent to %s with %v", p.last.URL, p.last.Header)
	}
	if want := (evidence.Usage{Calls: 1, Unmetered: 1, InputTokens: 10, OutputTokens: 2}); meter.Usage() != want {
		t.Errorf("an unpriced call was metered as %+v", meter.Usage())
	}
}

func TestAddressesAndKeys(t *testing.T) {
	t.Setenv("MY_KEY", "sk-address-test\n")
	for _, c := range []struct{ provider, base, path, header, key string }{
		{"openai", "/v1/chat/completions", "/v1/chat/completions", "Authorization", "Bearer sk-address-test"},
		{"openai", "/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions?api-version=1", "Api-Key", "sk-address-test"},
		{"anthropic", "", "/v1/messages", "X-Api-Key", "sk-address-test"},
		{"anthropic", "/proxy/v1/", "/proxy/v1/messages", "Anthropic-Version", "2023-06-01"},
	} {
		p := always(t, 200, `{"content":[],"stop_reason":"end_turn",`+okReply[1:])
		chat(t, open(t, p.url+c.base, "api_key_env: MY_KEY, provider: "+c.provider, call.Options{}), ask("hi"))
		if p.last.URL.String() != c.path || p.last.Header.Get(c.header) != c.key {
			t.Errorf("%+v: sent to %s with %v", c, p.last.URL, p.last.Header)
		}
	}
}

func TestProviderErrors(t *testing.T) {
	t.Setenv("MY_KEY", "sk-sentinel-99")
	for name, c := range map[string]struct {
		status int
		body   string
		tries  int
		fatal  bool
		says   string
	}{
		"spent quota":       {429, `{"error":{"message":"pay up","type":"insufficient_quota","code":null}}`, 1, true, "quota or credit is spent"},
		"project limit":     {429, `{"error":{"message":"no","code":"project_spend_limit_exceeded"}}`, 1, true, "quota"},
		"Anthropic's cap":   {429, `{"type":"error","error":{"message":"no","details":{"error_code":"enforced_spend_limit_reached"}}}`, 1, true, "quota"},
		"no credit":         {400, `{"error":{"message":"Your credit balance is too low"}}`, 1, true, "quota"},
		"rate limit":        {429, `{"error":{"message":"slow down","code":"rate_limit_exceeded"}}`, 3, false, "slow down"},
		"outage":            {503, `busy`, 3, false, `model "small": HTTP 503`},
		"echoed key":        {401, `{"error":{"message":"bad key sk-sentinel-99"}}`, 1, true, "bad key ${MY_KEY}"},
		"Gemini's bad key":  {400, `[{"error":{"code":400,"message":"API key not valid"}}]`, 1, true, "api_key_env"},
		"forbidden":         {403, `{"error":"region"}`, 1, true, "HTTP 403: region"},
		"wrong model":       {404, `{"object":"error","message":"no such model","code":404}`, 1, true, "no such model"},
		"Azure's parameter": {400, `{"error":{"message":"no","param":"temperature","code":"unsupported_parameter"}}`, 1, true, "{temperature: null}"},
		"Gemini's field":    {400, `[{"error":{"code":400,"message":"no field seed"}}]`, 1, true, "{seed: null}` (HTTP 400: no field seed)"},
		"one odd request":   {400, `{"error":{"message":"bad image"}}`, 1, false, "bad image"},
		"an error as 200":   {200, `{"error":{"message":"upstream died"}}`, 3, false, "upstream died"},
		"a web page":        {200, `<html>Log in</html>`, 3, false, "not JSON, so check provider and base_url"},
		"no message":        {200, `{"choices":[{"text":"ok"}]}`, 3, false, "no finished message"},
		"never ended":       {200, `{"choices":[{"message":{"content":null},"finish_reason":null}]}`, 3, false, "no finished message"},
		"wrong type":        {200, `{"choices":3}`, 3, false, `"/choices" has the wrong type`},
	} {
		t.Run(name, func(t *testing.T) {
			p := always(t, c.status, c.body)
			_, err := open(t, p.url, `api_key_env: MY_KEY, params: {temperature: 0, seed: 1}`, call.Options{Retries: 2}).Chat(t.Context(), ask("hi"))
			wantError(t, err, c.fatal, c.says)
			if len(p.bodies) != c.tries {
				t.Errorf("%d tries, want %d", len(p.bodies), c.tries)
			}
		})
	}
}

func TestUselessRepliesStopTheRunEarly(t *testing.T) {
	for status, body := range map[int]string{200: "<html>", 400: "no", 500: "model not loaded"} {
		model := open(t, always(t, status, body).url, "", call.Options{})
		var err error
		for range 9 {
			_, err = model.Chat(t.Context(), ask("hi"))
		}
		wantError(t, err, true, "9 calls in a row failed")
	}
}

func TestRefusedContentIsAReply(t *testing.T) {
	for _, body := range []string{
		`{"error":{"message":"why","code":"content_filter","param":"prompt"}}`,
		`{"error":{"message":"why","code":"context_length_exceeded"}}`,
		`{"type":"error","error":{"type":"invalid_request_error","message":"why: prompt is too long"}}`,
	} {
		p := always(t, 400, body)
		reply := chat(t, open(t, p.url, "", call.Options{Retries: 2}), Request{Steps: ask("hi").Steps, Logprobs: true})
		if reply.Stop != Refusal || !strings.HasPrefix(reply.Text, "why") || len(p.bodies) != 1 {
			t.Errorf("%s: %+v after %d tries", body, reply, len(p.bodies))
		}
	}
}

func TestGoesOnWithoutExtras(t *testing.T) {
	for name, c := range map[string]struct {
		refused    string
		status     int
		message    string
		kept, note string
	}{
		"fewer alternatives": {`"top_logprobs":20`, 400, "top_logprobs must be at most 5", `"top_logprobs":5`, "so 5 were asked for"},
		"no alternatives":    {`"top_logprobs"`, 400, "top_logprobs is unknown", `"logprobs":true`, "so 0 were asked for"},
		"a 403 on logprobs":  {`"logprobs"`, 403, "not allowed", `"json_schema"`, "refuses logprobs"},
		"a 500 on logprobs":  {`"logprobs"`, 500, "logprobs are not supported", `"json_schema"`, "refuses logprobs"},
		"an unexplained 400": {`"logprobs"`, 400, "invalid argument", `"json_schema"`, "refuses logprobs"},
		"no schema":          {`"response_format"`, 400, "response_format is unavailable", `"logprobs":true`, "refuses a JSON schema"},
		"the limit's name":   {`"max_tokens"`, 400, "'max_tokens' is not supported. Use 'max_completion_tokens'", `"max_completion_tokens":99`, "only as max_completion_tokens"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProvider(t, func(body string) (int, string) {
				if strings.Contains(body, c.refused) {
					return c.status, `{"error":{"message":"` + c.message + `","param":null,"code":null}}`
				}
				return 200, `{"choices":[{"message":{"content":"ok"},"logprobs":{"content":[{"token":"ok","logprob":0}]}}]}`
			})
			model := open(t, p.url, "top_logprobs: 20, params: {max_tokens: 99}", call.Options{})
			request := Request{Steps: ask("hi").Steps, Logprobs: true, Schema: noParameters}
			chat(t, model, request)
			tries := len(p.bodies)
			if chat(t, model, request); len(p.bodies) != tries+1 || !strings.Contains(p.lastBody(), c.kept) {
				t.Errorf("the second call sent %q", p.bodies[tries:])
			}
			wantNote(t, model, c.note)
		})
	}
}

func TestOneBadRequestTeachesNothing(t *testing.T) {
	p := newProvider(t, func(body string) (int, string) {
		if strings.Contains(body, "odd") {
			return 400, "no"
		}
		return 200, okReply
	})
	model := open(t, p.url, "", call.Options{})
	_, err := model.Chat(t.Context(), Request{Steps: ask("odd").Steps, Logprobs: true})
	wantError(t, err, false, "HTTP 400: no")
	if chat(t, model, Request{Steps: ask("fine").Steps, Logprobs: true}); !strings.Contains(p.lastBody(), `"top_logprobs":5`) {
		t.Errorf("sent %s", p.lastBody())
	}
	wantNote(t, model, "without usable logprobs")
}

func TestExtrasCanBeLeftOut(t *testing.T) {
	for _, record := range []string{"top_logprobs: 0, params: {response_format: null}", "params: {logprobs: null, response_format: null}"} {
		p := always(t, 200, okReply)
		chat(t, open(t, p.url, record, call.Options{}), Request{Steps: ask("hi").Steps, Logprobs: true, Schema: noParameters})
		wantJSON(t, p.lastBody(), `{"model":"m","messages":[{"role":"user","content":"hi"}]}`)
	}
}

func TestNotesADroppedPrompt(t *testing.T) {
	model := open(t, always(t, 200, strings.Replace(okReply, ":10", ":2048", 1)).url, "", call.Options{})
	if chat(t, model, ask(strings.Repeat("word ", 2000))); len(model.calls.Notes()) > 0 {
		t.Errorf("a plausible count gave %q", model.calls.Notes())
	}
	chat(t, model, ask(strings.Repeat("word ", 12000)))
	wantNote(t, model, "far fewer prompt tokens")
}

type maskDigits struct{}

func (maskDigits) ID() evidence.ID { return evidence.Hash("mask", nil) }

func (maskDigits) Redact(_ context.Context, texts []string) (masked []string, _ error) {
	for _, text := range texts {
		masked = append(masked, regexp.MustCompile(`\d`).ReplaceAllString(text, "#"))
	}
	return masked, nil
}

func TestRedactsTheConversationAndNothingElse(t *testing.T) {
	p := always(t, 200, okReply)
	model := open(t, p.url, "model: gpt-4, params: {seed: 1}", call.Options{Redactor: maskDigits{}})
	request := Request{System: "s1", Steps: []evidence.Step{
		{Kind: evidence.StepUser, Text: "u2"},
		{Kind: evidence.StepAttachment, Attachment: newFile("", "text/plain", []byte("f3"))},
		{Kind: evidence.StepToolCall, Name: "t", CallID: "c1", Arguments: value(t, `{"a":"x4"}`)},
		{Kind: evidence.StepToolResult, CallID: "c1", Text: "r5"},
	}}
	chat(t, model, request)
	wantJSON(t, p.lastBody(), `{"model":"gpt-4","seed":1,"messages":[{"role":"system","content":"s#"},
		{"role":"user","content":[{"type":"text","text":"u#"},{"type":"text","text":"f#"}]},
		{"role":"assistant","content":"","tool_calls":[{"id":"c1","type":"function","function":{"name":"t","arguments":"{\"a\":\"x#\"}"}}]},
		{"role":"tool","tool_call_id":"c1","content":"r#"}]}`)
	if request.Steps[0].Text != "u2" || string(request.Steps[1].Attachment.Content) != "f3" {
		t.Errorf("the caller's steps were changed: %+v", request.Steps)
	}
	if _, _ = model.Embed(t.Context(), []string{"e6"}); !strings.Contains(p.lastBody(), `"e#"`) {
		t.Errorf("embedded %s", p.lastBody())
	}
}
