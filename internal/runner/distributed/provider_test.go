package distributed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// provider is a model server that knows what it has billed: a cent a call. Each
// reply ends in the number of times that its prompt has been sent.
type provider struct {
	url string
	// before, if set, is called with a call's number, from 1. It returns a status
	// to fail with, or 0.
	before func(call int) int

	mu    sync.Mutex
	sent  map[string]int
	times []time.Time
}

func newProvider(tb testing.TB, before func(call int) int) *provider {
	p := &provider{before: before, sent: map[string]int{}}
	server := httptest.NewServer(p)
	tb.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func taking(delay time.Duration) func(int) int {
	return func(int) int { time.Sleep(delay); return 0 }
}

// model returns a model record with any further keys.
func (p *provider) model(keys string) string {
	return fmt.Sprintf("{provider: openai, model: m, base_url: %q, params: {max_tokens: 10}, price: {input: 0, output: 1000}, %s}", p.url, keys)
}

// config returns a project with one arm that calls the provider.
func (p *provider) config(modelKeys string) string {
	return "models: {app: " + p.model(modelKeys) + "}\narms: {v1: {model: app, prompt: '{{input}}'}}\ncriteria: {ok: {judge: {contains: q1}}}\n"
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct {
			Content string `json:"content"`
		} `json:"messages"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	prompt := request.Messages[len(request.Messages)-1].Content
	p.mu.Lock()
	p.sent[prompt]++
	p.times = append(p.times, time.Now())
	call, reply := len(p.times), fmt.Sprint(prompt, " ", p.sent[prompt])
	p.mu.Unlock()
	if p.before != nil {
		if status := p.before(call); status != 0 {
			http.Error(w, "no", status)
			return
		}
	}
	if len(prompt) > 20 { // only a judge's is so long
		reply = `{"reason": "fine", "verdict": "PASS"}`
	}
	fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %q}, "finish_reason": "stop"}],
		"usage": {"prompt_tokens": 1, "completion_tokens": 10}}`, reply)
}

func (p *provider) calls() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.times)
}

// span returns the time from the first call to the last.
func (p *provider) span() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.times[len(p.times)-1].Sub(p.times[0])
}

func (p *provider) reach(tb testing.TB, calls int) {
	tb.Helper()
	until(tb, fmt.Sprint(calls, " calls are made"), func() bool { return p.calls() >= calls })
}

func (p *provider) wantCalls(tb testing.TB, least, most int) {
	tb.Helper()
	if calls := p.calls(); calls < least || calls > most {
		tb.Errorf("%d calls were made, want %d to %d", calls, least, most)
	}
}
