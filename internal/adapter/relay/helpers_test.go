package relay_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	chatPath   = "/v1/chat/completions"
	chatBody   = `{"model": "m",  "messages":[{"role":"user","content":"hé"}]}`
	streamBody = `{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}] }`
	chatReply  = `{"model":"m","choices":[{"message":{"content":"yes"},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`
	firstEvent = `data: {"choices":[{"delta":{"content":"y"}}]}` + "\n\n"
	lastEvent  = `data: {"choices":[{"delta":{"content":"es"},"finish_reason":"stop"}]}` + "\n\n"
	usageEvent = `data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10}}` + "\n\n"
	doneEvent  = "data: [DONE]\n\n"
)

// oneCall is what chatReply costs.
var oneCall = evidence.Usage{Calls: 1, InputTokens: 100, OutputTokens: 10, Cost: 200}

// job is the input of the applications in testdata.
type job struct {
	Client  string            `json:"client"`
	URL     string            `json:"url"`
	Body    string            `json:"body"`
	Headers map[string]string `json:"headers"`
	Timeout float64           `json:"timeout"`
	CA      string            `json:"ca"`
	Proxy   string            `json:"proxy"`
	Heard   string            `json:"heard"`
	Local   bool              `json:"local"`
	Times   int               `json:"times"`
}

func newCalls(options call.Options) *call.Client {
	options.Backoff = time.Millisecond
	options.Price = func(model string, tokens call.Tokens) (evidence.Microunits, bool) {
		return evidence.Microunits(tokens.Input + 10*tokens.Output), model == "m"
	}
	return call.New(options)
}

// application is one HTTP client in a process of its own.
type application struct {
	client            string
	relayed, directly *subprocess.Pool
}

// result is what came of one execution.
type result struct {
	output    string
	err       error
	usage     evidence.Usage
	waited    time.Duration
	exchanges []relay.Call
}

func newPool(t *testing.T, spec subprocess.Spec) *subprocess.Pool {
	t.Helper()
	pool := testenv.Must(subprocess.NewPool(spec, subprocess.Target, "testdata", 1))
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func execute(ctx context.Context, pool *subprocess.Pool, calls *call.Client, input job) (r result) {
	ctx, meter := call.WithMeter(ctx)
	tape := relay.NewTape(ctx, false)
	ctx = relay.WithTape(ctx, tape)
	r.err = calls.Spender("app").Spend(ctx, evidence.Usage{Calls: 1, Unmetered: 1}, func(ctx context.Context) error {
		output, err := pool.Call(ctx, input, struct{}{})
		r.output = output.String()
		return err
	})
	r.usage, r.waited, r.exchanges = meter.Usage(), meter.Waited(), tape.EndTurn(ctx, false).Calls
	return r
}

func (a application) run(t *testing.T, calls *call.Client, input job) result {
	t.Helper()
	if input.Client == "" {
		input.Client = a.client
	}
	return execute(t.Context(), a.relayed, calls, input)
}

func (a application) runDirectly(t *testing.T, input job) result {
	t.Helper()
	input.Client = a.client
	return execute(t.Context(), a.directly, newCalls(call.Options{}), input)
}

// needPackages skips a test unless Python has every client.
func needPackages(t *testing.T) {
	t.Helper()
	const script = "import importlib.util as u; assert all(map(u.find_spec, ['httpx', 'httpx2', 'requests', 'aiohttp']))"
	if exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "-c", script).Run() != nil {
		testenv.Missing(t, "Python lacks one of httpx, httpx2, requests and aiohttp")
	}
}

// received is a request as a provider got it.
type received struct {
	target, host, body string
	header             http.Header
}

// provider records its requests. Its handler is told how many came before.
type provider struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

func unstartedProvider(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, earlier int)) *provider {
	t.Helper()
	p := new(provider)
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Header.Del("Connection")
		p.mu.Lock()
		earlier := len(p.requests)
		p.requests = append(p.requests, received{r.RequestURI, r.Host, string(body), r.Header})
		p.mu.Unlock()
		w.Header().Set("X-Request-Id", "r1")
		w.Header().Set("Content-Type", "application/json")
		answer(w, r, earlier)
	}))
	t.Cleanup(p.Close)
	return p
}

func newProvider(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, earlier int)) *provider {
	t.Helper()
	p := unstartedProvider(t, answer)
	p.Start()
	return p
}

func (p *provider) got() []received {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests
}

func (p *provider) chat() job { return job{URL: p.URL + chatPath, Body: chatBody} }

func answerChat(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, chatReply) }

func sendEvents(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, events)
	_ = http.NewResponseController(w).Flush()
}
