package model

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const okReply = `{"model":"m-1","choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":2}}`

// provider is a loopback server that keeps the requests it gets.
type provider struct {
	url string

	mu     sync.Mutex
	bodies []string
	last   *http.Request
}

func newProvider(t *testing.T, answer func(body string) (int, string)) *provider {
	t.Helper()
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		p.bodies, p.last = append(p.bodies, string(body)), r
		p.mu.Unlock()
		status, reply := answer(string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func always(t *testing.T, status int, reply string) *provider {
	t.Helper()
	return newProvider(t, func(string) (int, string) { return status, reply })
}

func (p *provider) lastBody() string { return p.bodies[len(p.bodies)-1] }

// open returns the model of a record in YAML, which by default is model m of provider openai at url.
func open(tb testing.TB, url, record string, options call.Options) *Model {
	tb.Helper()
	spec := parseSpec(tb, record)
	spec.Provider, spec.Model, spec.BaseURL = cmp.Or(spec.Provider, ProviderOpenAI), cmp.Or(spec.Model, "m"), cmp.Or(spec.BaseURL, url)
	options.Backoff = time.Millisecond
	calls := call.New(options)
	tb.Cleanup(calls.Close)
	model, err := NewModels(map[string]Spec{"small": spec}, ".", calls).Get("small")
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func parseSpec(tb testing.TB, record string) (spec Spec) {
	tb.Helper()
	if _, err := yamlfile.Parse("model.yaml", []byte("{"+record+"}"), &spec); err != nil {
		tb.Fatal(err)
	}
	return spec
}

func ask(text string) Request {
	return Request{Steps: []evidence.Step{{Kind: evidence.StepUser, Text: text}}}
}

func chat(t *testing.T, model *Model, request Request) Reply {
	t.Helper()
	reply, err := model.Chat(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func value(tb testing.TB, source string) evidence.Value {
	tb.Helper()
	v, err := evidence.ParseValue([]byte(source))
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

var sameValue = gocmp.Comparer(func(a, b evidence.Value) bool { return a == b })

func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	if diff := gocmp.Diff(value(t, want).Any(), value(t, got).Any()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func wantError(t *testing.T, err error, fatal bool, text string) {
	t.Helper()
	if apparatus, ok := errors.AsType[*evidence.ApparatusError](err); !ok || apparatus.Fatal != fatal || !strings.Contains(err.Error(), text) {
		t.Errorf("got %#v (%[1]v), want fatal=%t with %q", err, fatal, text)
	}
}

func wantNote(t *testing.T, model *Model, text string) {
	t.Helper()
	if notes := model.calls.Notes(); len(notes) != 1 || !strings.Contains(notes[0], text) {
		t.Errorf("notes %q, want one with %q", notes, text)
	}
}
