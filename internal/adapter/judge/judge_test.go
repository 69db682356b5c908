package judge_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var correct = evidence.Criterion{Name: "correct", Question: "Is the answer correct?"}

func fromYAML[T any](tb testing.TB, source string) (into T) {
	tb.Helper()
	if _, err := yamlfile.Parse("test.yaml", []byte(source), &into); err != nil {
		tb.Fatal(err)
	}
	return into
}

func build(tb testing.TB, source string, env judge.Env) *judge.Adapter {
	tb.Helper()
	a, err := judge.New(tb.Context(), fromYAML[judge.Spec](tb, source), correct, env)
	if err != nil {
		tb.Fatalf("%s: %v", source, err)
	}
	tb.Cleanup(func() {
		if err := a.Close(); err != nil {
			tb.Error(err)
		}
	})
	return a
}

func verdictOf(ctx context.Context, tb testing.TB, a *judge.Adapter, view evidence.View) evidence.Verdict {
	tb.Helper()
	verdict, err := a.Judge(ctx, correct, view)
	if err != nil {
		tb.Fatal(err)
	}
	return verdict
}

// example is a judge and a view, both in YAML, and how the verdict starts when
// written as its outcome, a space and its reason.
type example struct{ judge, view, want string }

func checkExamples(t *testing.T, env judge.Env, examples []example) {
	t.Helper()
	for _, e := range examples {
		verdict := verdictOf(t.Context(), t, build(t, e.judge, env), fromYAML[evidence.View](t, e.view))
		if got := written(verdict); !strings.HasPrefix(got, e.want) {
			t.Errorf("%s on %s\n got %s\nwant %s", e.judge, e.view, got, e.want)
		}
	}
}

func written(verdict evidence.Verdict) string { return verdict.Outcome.String() + " " + verdict.Reason }

// server is a model on loopback that keeps the requests it gets.
type server struct {
	mu       sync.Mutex
	requests []string
}

// serve returns an Env whose default model m, and another named big, are one handler.
func serve(tb testing.TB, handler http.Handler) (judge.Env, *server) {
	tb.Helper()
	s := new(server)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, string(body))
		s.mu.Unlock()
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		handler.ServeHTTP(w, r)
	}))
	tb.Cleanup(listener.Close)
	return envWith(tb, map[string]model.Spec{
		"m":   {Provider: model.ProviderOpenAI, Model: "m", BaseURL: listener.URL, Params: map[string]evidence.Value{"seed": fromYAML[evidence.Value](tb, "7")}},
		"big": {Provider: model.ProviderOpenAI, Model: "big", BaseURL: listener.URL},
	}), s
}

func envWith(tb testing.TB, models map[string]model.Spec) judge.Env {
	tb.Helper()
	dir, calls := tb.TempDir(), call.New(call.Options{Concurrency: 1})
	tb.Cleanup(calls.Close)
	return judge.Env{Dir: dir, Calls: calls, Models: model.NewModels(models, dir, calls), DefaultModel: "m", Concurrency: 1}
}

// scripted serves the fake model with rules in YAML.
func scripted(tb testing.TB, script string) (judge.Env, *server) {
	tb.Helper()
	fake, err := model.NewFake(fromYAML[[]model.Rule](tb, script))
	if err != nil {
		tb.Fatal(err)
	}
	return serve(tb, fake)
}

func (s *server) calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests)
}

func (s *server) lastRequest() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[len(s.requests)-1]
}

// lastPrompt returns the text of the last request's messages.
func (s *server) lastPrompt(tb testing.TB) string {
	tb.Helper()
	var request struct {
		Messages []model.Message `json:"messages"`
	}
	if err := json.Unmarshal([]byte(s.lastRequest()), &request); err != nil {
		tb.Fatal(err)
	}
	var text strings.Builder
	for _, message := range request.Messages {
		text.WriteString(message.Content.Text + "\n")
	}
	return text.String()
}

func wantText(t *testing.T, text string, present, absent []string) {
	t.Helper()
	for _, part := range present {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

type memoryCache map[evidence.ID]evidence.Verdict

func (c memoryCache) Through(ctx context.Context, lookup judge.Lookup, decide func(context.Context) ([]evidence.Verdict, error)) (evidence.Verdict, error) {
	if verdict, ok := c[lookup.Key()]; ok {
		return verdict, nil
	}
	if lookup.Former != nil && c[lookup.Former()].Outcome.Valid() {
		return c[lookup.Former()], nil
	}
	verdicts, err := decide(ctx)
	if err != nil {
		return evidence.Verdict{}, err
	}
	for i, key := range lookup.Keys {
		c[key] = verdicts[i]
	}
	return verdicts[lookup.Wanted], nil
}

func (c memoryCache) Has(_ context.Context, lookup judge.Lookup) bool {
	_, ok := c[lookup.Key()]
	return ok
}
