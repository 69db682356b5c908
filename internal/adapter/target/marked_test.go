package target_test

import "testing"

func TestRepliesMarkedAsFailuresOrRefusals(t *testing.T) {
	const (
		events, lines, whole = "text/event-stream", "application/x-ndjson", "application/json"
		first, refused       = "data: {\"text\":\"a\"}\n\n", "|failed: the model refused to answer"
	)
	for _, c := range []struct{ contentType, reply, want string }{
		{events, first + "data: {\"type\":\"abort\"}\n\ndata: [DONE]\n\n", "a|failed: the application reported an error"},
		{events, first + "event: error\n\n", "a|failed: the application reported an error"},
		{events, first + "data: [ERROR] boom\n\n", "a|failed: [ERROR] boom"},
		{events, first + `data: {"status":"error","message":"boom"}`, `a|failed: {"message":"boom","status":"error"}`},
		{events, first + `data: {"errors":["boom"]}`, `a|failed: {"errors":["boom"]}`},
		{events, first + `data: {"choices":[{"delta":{},"finish_reason":"content_filter"}]}`, "a" + refused},
		{events, first + `data: {"type":"message_delta","delta":{"stop_reason":"refusal"}}`, "a" + refused},
		{events, first + `data: {"type":"finish","finishReason":"error"}`, "a|failed: the model's reply broke off with an error"},
		{lines, "{\"text\":\"a\"}\nInternal Server Error\n", "a|failed: Internal Server Error"},
		{whole, `{"text":"a","errors":[{"message":"boom"}]}`, `a|failed: {"errors":[{"message":"boom"}]}`},
		{whole, `{"text":"a","Error":"boom","took":3}`, "a|failed: boom"},
		{whole, `{"choices":[{"message":{"role":"assistant","content":null,"refusal":"No."}}]}`, refused},

		{events, first + "event: ping\n\n" + first, "aa"},
		{events, first + "data: {\"step\":\"search\",\"status\":\"error\"}\n\n" + first, "aa"},
		{events, first + "data: done\n\n", "a"},
		{events, "data: {\"text\":\"An error\"}\n\n", "An error"},
		{lines, "{\"text\":\"a\"}\n[DONE]\n", "a"},
		{whole, `{"text":"a","errors":[],"Error":null}`, "a"},
		{whole, `{"text":"a","score":3,"errors":["a typo"]}`, "a"},
		{whole, `{"text":"a","refusal":"none","status":"failed"}`, "a"},
	} {
		if got := ending(t, service(t, c.contentType, c.reply, "answer_path: $.text"), "", "q"); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.reply, got, c.want)
		}
	}
}

func TestRefusalInAReturnedTranscript(t *testing.T) {
	const refusal = `{"role":"assistant","content":null,"refusal":"No."}`
	for reply, want := range map[string]string{
		`{"m":[` + refusal + `]}`: "No.|failed: the model refused to answer",
		`{"m":[{"role":"assistant","content":[{"type":"refusal","refusal":"No."}]}]}`:  "No.|failed: the model refused to answer",
		`{"m":[` + refusal + `,{"role":"assistant","content":"Yes.","refusal":null}]}`: "Yes.",
		`{"m":[` + refusal + `],"text":"Ask a person."}`:                               "Ask a person.",
	} {
		keys := "messages_path: $.m"
		if want == "Ask a person." {
			keys += ", answer_path: $.text"
		}
		if got := ending(t, service(t, "application/json", reply, keys), "", "q"); got != want {
			t.Errorf("%s\n got %s\nwant %s", reply, got, want)
		}
	}
}
