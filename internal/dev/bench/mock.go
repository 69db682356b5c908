package main

import (
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// mock is an OpenAI-compatible server on loopback. The model "app" answers with
// 400 bytes that depend on the request, "reviewer" fails every trace with a note,
// and the others give a verdict.
type mock struct {
	*httptest.Server
	delay             time.Duration
	answers, verdicts atomic.Int64
}

// verdicts holds what each judge model says, in the form that its tool asks for.
var verdicts = map[string]string{
	"grader":           `{"reason": "The answer addresses the question.", "verdict": "PASS"}`,
	"promptfoo-grader": `{"reason": "The answer addresses the question.", "pass": true, "score": 1}`,
	"inspect-grader":   "The answer addresses the question.\nGRADE: C",
}

func newMock(delay time.Duration) *mock {
	m := &mock{delay: delay}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *mock) baseURL() string { return m.URL + "/v1" }

// ServeHTTP implements [http.Handler].
func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	due := time.Now().Add(m.delay)
	var request struct {
		Model string `json:"model"`
	}
	seed := fnv.New64a()
	if err := json.UnmarshalRead(io.TeeReader(r.Body, seed), &request); err != nil || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.Error(w, "not a chat completion", http.StatusBadRequest)
		return
	}
	text, judges := verdicts[request.Model]
	switch {
	case judges:
		m.verdicts.Add(1)
	case request.Model == "reviewer":
		text = fmt.Sprintf(`{"reason": %q, "step": 2, "quote": "ok", "verdict": "FAIL"}`, newWriter(seed.Sum64()).note())
	default:
		m.answers.Add(1)
		text = newWriter(seed.Sum64()).words(400)
	}
	content, _ := json.Marshal(text) // the text is valid UTF-8
	time.Sleep(time.Until(due))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":%q,"choices":[{"index":0,"finish_reason":"stop",`+
		`"message":{"role":"assistant","content":%s}}],"usage":{"prompt_tokens":100,"completion_tokens":100,"total_tokens":200}}`, request.Model, content)
}

// expect checks that there were n calls of each kind since it was last called.
func (m *mock) expect(n int) error {
	if answers, verdicts := m.answers.Swap(0), m.verdicts.Swap(0); answers != int64(n) || verdicts != int64(n) {
		return fmt.Errorf("the mock had %d target calls and %d judge calls, and should have had %d of each", answers, verdicts, n)
	}
	return nil
}
