package model

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

func TestReasoningGoesBackWithItsToolCalls(t *testing.T) {
	const (
		thinking = `{"type":"thinking","thinking":"","signature":"s1"},{"type":"redacted_thinking","data":"d1"},{"type":"text","text":"Looking."}`
		signed   = `"extra_content":{"google":{"thought_signature":"s1"}}`
	)
	for _, c := range []struct {
		record, reply string
		want          []string
	}{
		{"provider: anthropic", `{"content":[` + thinking + `,{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"tool_use","id":"b","name":"f","input":{}}]}`,
			[]string{`"content":[` + thinking + `,{"type":"tool_use","id":"a"`}},
		{"provider: openai", `{"choices":[{"message":{"reasoning_content":"hm","tool_calls":[{"id":"a","function":{"name":"f"},` + signed + `},{"id":"b","function":{"name":"f"}}]}}]}`,
			[]string{signed + `},{"id":"b"`, `"reasoning_content":"hm"`}},
	} {
		server := always(t, http.StatusOK, c.reply)
		model := open(t, server.url, c.record, call.Options{})
		request := Request{Steps: []evidence.Step{
			{Kind: evidence.StepUser, Text: "Earlier"}, {Kind: evidence.StepToolCall, Name: "old"}, {Kind: evidence.StepToolResult}, {Kind: evidence.StepUser, Text: "Go"},
		}}
		for round := range 3 {
			reply, err := model.Chat(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range c.want {
				if strings.Count(server.lastBody(), want) != round {
					t.Fatalf("after %d rounds, %s is not that often in %s", round, want, server.lastBody())
				}
			}
			request.Reasoning = append(request.Reasoning, reply.Reasoning...)
			request.Steps = append(append(request.Steps, reply.Steps...),
				evidence.Step{Kind: evidence.StepToolResult, CallID: "a"}, evidence.Step{Kind: evidence.StepToolResult, CallID: "b"})
		}
	}
}

func TestQuotasAndLengthsAreToldFromRateLimits(t *testing.T) {
	gemini := func(message, quota string) string {
		return `[{"error":{"code":429,"message":"You exceeded your current quota. ` + message + `","details":[{"violations":[{"quotaId":"` + quota + `"}]}]}}]`
	}
	for _, c := range []struct {
		status         int
		body           string
		quota, refusal bool
	}{
		{429, gemini("limit: 10, model: m", "GenerateRequestsPerMinutePerProjectPerModel"), false, false},
		{429, gemini("limit: 250, model: m", "GenerateRequestsPerDayPerProjectPerModel"), true, false},
		{429, gemini("limit: 0, model: m", "GenerateRequestsPerMinutePerProjectPerModel"), true, false},
		{400, `{"error":{"message":"input length and ` + "`max_tokens`" + ` exceed context limit: 199000 + 4096 > 200000"}}`, false, true},
		{400, `{"error":{"message":"Input is too long for requested model."}}`, false, true},
		{400, `{"error":{"message":"No.","details":{"error_code":"linked_billing_required"}}}`, true, false},
		{400, `{"error":{"code":"cyber_policy","message":"Flagged."}}`, false, true},
	} {
		if r := readRejection(call.Response{Status: c.status, Body: []byte(c.body)}); r.outOfQuota() != c.quota || r.refusesContent() != c.refusal {
			t.Errorf("%s: quota %v, refusal %v", c.body, r.outOfQuota(), r.refusesContent())
		}
	}
}
