package model

import (
	"fmt"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

func TestTheReplyNamesTheTier(t *testing.T) {
	for _, c := range []struct {
		asked, named string
		cost, saved  evidence.Microunits
	}{
		{"flex", "flex", 700, 700}, {"flex", "default", 1400, 0}, {"flex", "", 1400, 0},
		{"auto", "flex", 700, 700}, {"auto", "priority", 2800, -1400}, {"fast", "priority", 2800, -1400}, {"scale", "scale", 1400, 0},
	} {
		for api, reply := range map[string]string{
			APIChat:      `{"service_tier":%q,"choices":[{"message":{"content":"ok"}}],"usage":{"prompt_tokens":1000,"completion_tokens":100}}`,
			APIResponses: `{"service_tier":%q,"status":"completed","output":[],"usage":{"input_tokens":1000,"output_tokens":100}}`,
		} {
			p := always(t, 200, fmt.Sprintf(reply, c.named))
			model := open(t, p.url, "price: {input: 1, output: 4}, params: {service_tier: "+c.asked+"}, api: "+api, call.Options{})
			if got := chat(t, model, ask("hi")).Usage; got.Cost != c.cost || got.Saved != (evidence.Savings{Tier: c.saved}) {
				t.Errorf("%s, %+v: got %+v", api, c, got)
			}
		}
	}
}

func TestAnthropicsSurcharges(t *testing.T) {
	for usage, want := range map[string]evidence.Microunits{
		`"cache_creation_input_tokens":1000`:                                                    1000 + 1250,
		`"cache_creation_input_tokens":1000,"cache_creation":{"ephemeral_1h_input_tokens":400}`: 1000 + 750 + 800,
		`"inference_geo":"us"`:      1100,
		`"inference_geo":"global"`:  1000,
		`"service_tier":"batch"`:    500,
		`"service_tier":"priority"`: 1000,
	} {
		p := always(t, 200, `{"content":[{"type":"text","text":"ok"}],"usage":{"input_tokens":1000,`+usage+`}}`)
		model := open(t, p.url, "provider: anthropic, price: {input: 1, output: 4, cache_write: 1.25}", call.Options{})
		if got := chat(t, model, ask("hi")).Usage.Cost; got != want {
			t.Errorf("%s cost %d, want %d", usage, got, want)
		}
	}
}

func TestListedPrices(t *testing.T) {
	const mantle, gemini = "https://bedrock-mantle.us-east-1.api.aws", "https://generativelanguage.googleapis.com/v1beta/openai"
	const unknown = 0
	for _, c := range []struct {
		address, record, service string
		// want is the cost of 10,000 tokens each way.
		want evidence.Microunits
	}{
		{"", "model: gpt-6-luna", "default", 6000},
		{"", "model: gpt-6-luna", "flex", 3000},
		{"", "model: gpt-6-luna", "priority", 12000},
		{"", "model: gpt-6-luna", "scale", unknown},
		{"", "model: gpt-5.5", "priority", unknown},
		{"", "model: claude-haiku-5-5, provider: anthropic", "fast", unknown},
		{gemini, "model: gemini-3.8-flash", "flex", 45000},
		{mantle + "/openai/v1", "model: openai.gpt-6-luna", "", 6600},
		{mantle + "/anthropic", "model: anthropic.claude-sonnet-5-5, provider: anthropic", "", 132000},
		{"https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1", "model: global.openai.gpt-6-luna", "", 6000},
		{"https://api.groq.com/openai/v1", "price: {input: 1, output: 1}", "flex", 20000},
	} {
		got := open(t, c.address, c.record, call.Options{}).tariff().usage(tokenCounts{reported: true, input: 10000, output: 10000, service: c.service})
		if got.Cost != c.want || (got.Unmetered > 0) != (c.want == unknown) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
