package target_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/outage"
)

// ending gives an arm one message, and returns its answer and how it ended.
func ending(t *testing.T, arm, file, input string) string {
	t.Helper()
	session := testenv.Must(mustBuild(t, arm, file).Open(t.Context(), evidence.Setup{}))
	defer func() { _ = session.Close() }()
	steps, err := session.Send(t.Context(), evidence.Message{Content: evidence.Text(input)})
	output := evidence.Trace{Steps: steps}.Output()
	switch {
	case err == nil:
		return output
	case outage.In(err).Found():
		return output + "|" + outage.In(err).Kind.String()
	case errors.As(err, new(*evidence.Failure)):
		return output + "|failed: " + err.Error()
	}
	return output + "|error: " + err.Error()
}

func TestHalfAReplyIsNoAnswer(t *testing.T) {
	const (
		events, lines, whole = "text/event-stream", "application/x-ndjson", "application/json"
		first, cut           = "data: {\"t\":\"a\"}\n\n", "a|failed: the reply was cut short"
		chunk                = "data: {\"t\":\"a\",\"choices\":[{\"finish_reason\":null}]}\n\n"
	)
	for _, c := range []struct{ contentType, reply, want string }{
		{events, first + `data: {"t":"b","error":null}`, "ab"},
		{events, first + "data: {\"error\":\"boom\"}\n\ndata: [DONE]\n\n", "a|failed: boom"},
		{events, first + "data: {\"type\":\"error\",\"errorText\":\"boom\"}\n\n", `a|failed: {"errorText":"boom"}`},
		{events, first + "event: error\ndata: boom\n\n", "a|failed: boom"},
		{events, first + "data: {\"type\":\"response.failed\",\"response\":{\"error\":\"boom\"}}\n\n", "a|failed: boom"},
		{events, first + "data: {\"error\":{\"code\":500,\"message\":\"boom\"}}\n\n", `a|failed: {"code":500,"message":"boom"}`},
		{events, first + "data: {\"error\":{\"type\":\"overloaded_error\"}}\n\n", "a|" + outage.Unavailable.String()},
		{events, first + "data: {\"error\":{\"code\":429}}\n\n", "a|" + outage.RateLimit.String()},
		{events, first + "data: {\"type\":\"tool_result\",\"error\":\"boom\"}\n\n" + first, "aa"},
		{events, first + `data: {"t":"b`, cut},
		{events, first + "data: {\"t\":\"b\n\n", cut},
		{events, first + "da", cut},
		{events, chunk, cut},
		{events, chunk + "data: [DONE]\n\n", "a"},
		{events, chunk + "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n", "a"},
		{events, "data: {\"type\":\"message_start\"}\n\n" + first, cut},
		{lines, "{\"t\":\"a\"}\n{\"error\":\"boom\"}\n", "a|failed: boom"},
		{lines, "{\"t\":\"a\"}\n{\"t\":", cut},
		{"application/jsonl", "{\"t\":\"a\",\"done\":false}\n", cut},
		{whole, `{"t":null,"errors":["boom"]}`, `|failed: {"errors":["boom"]}`},
		{whole, `{"t":"a","errors":["a typo"]}`, "a"},
		{whole, `{"t":null,"errors":[{"extensions":{"code":"RATE_LIMITED"}}]}`, "|" + outage.RateLimit.String()},
		{whole, `{"t":null,"message":"Too many requests"}`, "|" + outage.RateLimit.String()},
		{whole, `{"t":"a","error":"boom"}`, "a|failed: boom"},
		{whole, `{"error":"Rate limit exceeded"}`, "|" + outage.RateLimit.String()},
		{whole, `{"t":"a","error":false,"score":NaN}`, "a"},
		{whole, `{"t":"a`, cut[1:]},
	} {
		if got := ending(t, service(t, c.contentType, c.reply, "answer_path: $.t"), "", "q"); got != c.want {
			t.Errorf("%q gave %q, want %q", c.reply, got, c.want)
		}
	}
	if got := ending(t, service(t, whole, `{"error":"a typo"}`, "answer_path: $.error"), "", "q"); got != "a typo" {
		t.Errorf("an answer named error gave %q", got)
	}
}

// failing is a Go adapter that fails with the message that it is sent.
type failing struct{}

func (f failing) Open(context.Context, evidence.Setup) (evidence.Session, error) { return f, nil }
func (failing) Close() error                                                     { return nil }
func (failing) Send(_ context.Context, message evidence.Message) ([]evidence.Step, error) {
	return nil, errors.New(message.Content.String())
}

func TestOutagesInGoAdaptersAndCommands(t *testing.T) {
	testenv.Program(t, "python3")
	target.Register("failing", func(evidence.Value) (evidence.Target, error) { return failing{}, nil })
	for _, arm := range []string{"adapter: failing", `{command: [python3, -c, "import sys; sys.exit(input())"], plain: true}`} {
		for message, want := range map[string]string{
			`POST "/v1/messages": 529 overloaded_error`: "|" + outage.Unavailable.String(),
			"dial tcp: connection refused":              "|" + outage.NoConnection.String(),
			"order 429 is unknown":                      "|failed: ",
		} {
			if got := ending(t, arm, "", message); !strings.HasPrefix(got, want) {
				t.Errorf("%s: %s gave %q", arm, message, got)
			}
		}
	}
}

func TestAReturnedErrorIsNoAnswer(t *testing.T) {
	testenv.Program(t, "python3")
	for result, want := range map[string]string{
		`{"output": "a", "error": None}`:                  "a",
		`{"output": "a", "error": "boom"}`:                "a|failed: boom",
		`{"error": "boom"}`:                               "|failed: boom",
		`{"answer": "a", "error": ValueError("boom")}`:    "|failed: ValueError: boom",
		`{"output": "", "error": "Error code: 429 - {}"}`: "|" + outage.RateLimit.String(),
		`{"line": 3, "error": "a typo"}`:                  `{"error":"a typo","line":3}`,
		`str(c for c in "a")`:                             "<generator object",
	} {
		got := ending(t, "python: app.py:f", "def f(x): return eval(x)", result)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "|") != strings.ContainsAny(want, "|<") {
			t.Errorf("%s gave %q, want %q", result, got, want)
		}
	}
}
