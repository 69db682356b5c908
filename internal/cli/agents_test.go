package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// basketService is a chat service that keeps a basket for each namespace. It
// answers no message until two have been waiting at once.
type basketService struct {
	mu       sync.Mutex
	baskets  map[string][]string
	messages int
	together chan struct{}
}

func (s *basketService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost && !s.meet() {
		http.Error(w, "the executions are not run in parallel", http.StatusInternalServerError)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	basket, exists := s.baskets[r.URL.Path]
	switch {
	case exists == (r.Method == http.MethodPut):
		w.WriteHeader(http.StatusConflict)
	case r.Method == http.MethodPut:
		s.baskets[r.URL.Path] = nil
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodDelete:
		delete(s.baskets, r.URL.Path)
	case r.Method == http.MethodGet:
		_ = json.MarshalWrite(w, map[string][]string{"items": basket})
	default:
		var message map[string]string
		_ = json.UnmarshalRead(r.Body, &message)
		s.baskets[r.URL.Path] = append(basket, message["say"])
		fmt.Fprintf(w, `{"reply": "It holds %d"}`, len(basket)+1)
	}
}

func (s *basketService) meet() bool {
	s.mu.Lock()
	if s.messages++; s.messages == 2 {
		close(s.together)
	}
	s.mu.Unlock()
	select {
	case <-s.together:
		return true
	case <-time.After(30 * time.Second):
		return false
	}
}

func TestParallelConversationsShareNoState(t *testing.T) {
	service := &basketService{baskets: map[string][]string{}, together: make(chan struct{})}
	server := httptest.NewServer(service)
	t.Cleanup(func() {
		server.Close()
		if len(service.baskets) > 0 {
			t.Errorf("the teardown left %d baskets", len(service.baskets))
		}
	})
	params := scriptParams(t)
	setup := params.Setup
	params.Dir = "testdata/service"
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("SERVICE_URL", server.URL)
		return setup(env)
	}
	testscript.Run(t, params)
}

// BenchmarkFiveTurns evaluates 10,000 conversations of five turns, from the file to the report.
func BenchmarkFiveTurns(b *testing.B) {
	const executions = 10_000
	for name, participant := range map[string]string{
		"fixed":    `["Tell me more", "And then?", "Why is that?", "Thanks"]`,
		"adaptive": `{"model": "user", "goal": "Learn", "max_turns": 5}`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runIn(b, testenv.WriteFiles(b, b.TempDir(), map[string]string{
					"cases.jsonl": testenv.Lines(executions, `{"input": "Question %d", "participant": `+participant+`}`),
					"assay.yaml": `
datasets: {cases: {path: cases.jsonl, kind: agent}}
models: {app: {provider: fake}, user: {provider: fake, script: [{reply: Tell me more}]}}
arms: {app: {model: app}}
criteria: {pays_nobody: {judge: {never: pay}}}`,
				}), "eval")
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*executions), "ms/execution")
		})
	}
}

// runIn runs a command in a project, and fails the test unless it exits 0.
func runIn(tb testing.TB, dir string, args ...string) {
	tb.Helper()
	var stderr bytes.Buffer
	if code := cli.Main(append([]string{"-C", dir}, args...), nil, io.Discard, &stderr); code != 0 {
		tb.Fatalf("assay %s exited %d: %s", strings.Join(args, " "), code, &stderr)
	}
}
