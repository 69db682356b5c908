package model

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// geminiLimit is a 429 as Gemini sends it: in a list, and with no Retry-After.
func geminiLimit(message, quota, delay string) string {
	return fmt.Sprintf(`[{"error":{"code":429,"message":%q,"status":"RESOURCE_EXHAUSTED","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%q}]},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":%q}]}}]`, message, quota, delay)
}

const (
	overQuota = "You exceeded your current quota, please check your plan and billing details."
	perMinute = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"
)

func TestLimitsThatWillNotPassStopAtOnce(t *testing.T) {
	const spent = "quota or credit is spent"
	for body, says := range map[string]string{
		geminiLimit(overQuota, "GenerateRequestsPerDayPerProjectPerModel-FreeTier", "1s"):                          spent,
		geminiLimit(overQuota+"\n* Quota exceeded for metric: requests, limit: 0, model: pro", perMinute, "1s"):    spent,
		geminiLimit(overQuota, perMinute, "21599.96s"):                                                             "asks for a wait of 6h0m0s",
		`[{"error":{"code":429,"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}]`: spent,
		`[{"error":{"code":429,"message":"Your project has exceeded its monthly spending cap."}}]`:                 spent,
		`{"error":{"message":"Your account is not active.","code":"billing_not_active"}}`:                          spent,
	} {
		p := always(t, 429, body)
		_, err := open(t, p.url, "", call.Options{Retries: 2}).Chat(t.Context(), ask("hi"))
		if wantError(t, err, true, says); len(p.bodies) != 1 {
			t.Errorf("%d tries of %s", len(p.bodies), body)
		}
	}
}

func TestWaitsAsLongAsGeminiAsks(t *testing.T) {
	const delay = 100 * time.Millisecond
	var opens time.Time
	p := newProvider(t, func(string) (int, string) {
		if opens.IsZero() {
			opens = time.Now().Add(delay)
		}
		if time.Now().Before(opens) {
			return 429, geminiLimit(overQuota, perMinute, "0.1s")
		}
		return 200, okReply
	})
	if reply := chat(t, open(t, p.url, "", call.Options{Retries: 1}), ask("hi")); reply.Text != "ok" {
		t.Errorf("%+v", reply)
	}
}

func TestWAVGoesUnderTheNameThatOpenAITakes(t *testing.T) {
	for mediaType, format := range map[string]string{"audio/wave": "wav", "audio/x-wav": "wav", "audio/wav": "wav", "audio/mpeg": "mp3"} {
		if got := openAIFile(newFile("", mediaType, []byte("RIFF"))).InputAudio.Format; got != format {
			t.Errorf("%s is sent as %q", mediaType, got)
		}
	}
}

func TestRarerRepliesAreNotTakenForEmpty(t *testing.T) {
	spoken := `{"choices":[{"message":{"content":null,"audio":{"id":"a","data":"","transcript":"Paris"}},"finish_reason":"stop"}]}`
	if reply := chat(t, open(t, always(t, 200, spoken).url, "", call.Options{}), ask("hi")); reply.Text != "Paris" {
		t.Errorf("a spoken answer gave %+v", reply)
	}
	custom := `{"choices":[{"message":{"tool_calls":[{"id":"c","type":"custom","custom":{"name":"sql","input":"SELECT 1"}}]}}]}`
	if call := chat(t, open(t, always(t, 200, custom).url, "", call.Options{}), ask("hi")).Steps[0]; call.Name != "sql" || call.Arguments != evidence.Text("SELECT 1") {
		t.Errorf("a custom tool's call gave %+v", call)
	}
	refused := `{"content":[],"stop_reason":"refusal","stop_details":{"type":"refusal","category":null,"explanation":"It asks for malware."}}`
	if reply := chat(t, open(t, always(t, 200, refused).url, "provider: anthropic", call.Options{}), ask("hi")); reply.Stop != Refusal || !strings.Contains(reply.Text, "malware") {
		t.Errorf("a refusal gave %+v", reply)
	}
}

func TestAReplyThatTheServerAbandonedIsNoAnswer(t *testing.T) {
	for _, reason := range []string{"abort", "insufficient_system_resource"} {
		p := always(t, 200, `{"choices":[{"message":{"content":"It is"},"finish_reason":"`+reason+`"}]}`)
		_, err := open(t, p.url, "", call.Options{}).Chat(t.Context(), ask("hi"))
		wantError(t, err, false, "no finished message")
	}
}
