package billing_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/billing"
)

// body returns a prompt of 2,100 tokens, whose first block is 2,000 with its role.
func body(top, mark, ending string) string {
	return fmt.Sprintf(`{"model":"m",%s"messages":[{"role":"user","content":[{%s"text":%q},{"text":%q}]}]}`,
		top, mark, strings.Repeat("x", 8000-len("\nuser:\n")), strings.Repeat(ending, 400))
}

func TestTwoPromptsWithOneStart(t *testing.T) {
	const control, breakpoint = `"cache_control":{"type":"ephemeral"},`, `"prompt_cache_breakpoint":{"mode":"explicit"},`
	const explicit = `"prompt_cache_options":{"mode":"explicit"},`
	for name, c := range map[string]struct {
		rule      billing.Rule
		top, mark string
		// input is the cost of both prompts, in millionths of a dollar.
		input float64
	}{
		"whole steps of the shared start are read": {billing.Prefix, "", "", 2100 + 1920*0.1 + 180},
		"Anthropic caches nothing unasked":         {billing.Anthropic, "", "", 4200},
		"Anthropic, marked":                        {billing.Anthropic, "", control, 2000*1.25 + 2000*0.1 + 200},
		"Anthropic, for an hour":                   {billing.Anthropic, "", `"cache_control":{"ttl":"1h"},`, 2000*2 + 2000*0.1 + 200},
		"Anthropic, marked at the end in vain":     {billing.Anthropic, control, "", 4200 * 1.25},
		"OpenAI writes unasked, in vain":           {billing.OpenAI, "", "", 4200 * 1.25},
		"OpenAI, turned off":                       {billing.OpenAI, explicit, "", 4200},
		"OpenAI, marked":                           {billing.OpenAI, explicit, breakpoint, 2000*1.25 + 2000*0.1 + 200},
		"OpenAI, marked and still writing the end": {billing.OpenAI, "", breakpoint, 2200*1.25 + 2000*0.1},
	} {
		mock := billing.New(c.rule, func(billing.Call) string { return "four" })
		for _, ending := range []string{"a", "b"} {
			mock.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(body(c.top, c.mark, ending))))
		}
		if got, want := mock.Bill().USD*1e6, c.input+2*4; math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: the bill is %v, want %v", name, got, want)
		}
	}
}

func TestABatchIsHalfPriceWithNoCache(t *testing.T) {
	mock := billing.New(billing.Prefix, func(billing.Call) string { return "four" })
	for range 2 {
		mock.Batched("/v1/chat/completions", []byte(body("", "", "a")))
	}
	if bill := mock.Bill(); !bill.Matches(2104e-6) || bill.Matches(2106e-6) {
		t.Errorf("the bill is %+v, want $0.002104", bill)
	}
}
