package subprocess_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/outage"
)

// failingServer answers /429/... with that status, and hangs up on any other path.
func failingServer(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		status, err := strconv.Atoi(strings.Split(r.URL.Path, "/")[1])
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, `{"error": {"message": "no"}}`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheExceptionsOfRealClients(t *testing.T) {
	t.Setenv("NO_PROXY", "127.0.0.1")
	address := failingServer(t)
	closed := httptest.NewServer(nil)
	closed.Close()
	python, node := subprocess.Spec{Python: "clients.py:call"}, subprocess.Spec{JavaScript: "clients.cjs:call"}
	for _, c := range []struct {
		spec          subprocess.Spec
		client, needs string
		model         bool
	}{
		{python, "urllib", "urllib", false}, {python, "requests", "requests", false}, {python, "httpx", "httpx", false},
		{python, "aiohttp", "aiohttp", false}, {python, "tenacity", "tenacity", false}, {python, "requests_unchecked", "requests", true},
		{python, "openai", "openai", true}, {python, "openai_wrapped", "openai", true}, {python, "openai_grouped", "openai", true},
		{python, "anthropic", "anthropic", true}, {python, "google", "google.genai", true}, {python, "litellm", "litellm", true},
		{python, "langchain", "langchain_openai", true}, {python, "botocore", "botocore", true},
		{node, "fetch", "http", false}, {node, "fetch_unchecked", "http", true}, {node, "axios", "axios", false},
		{node, "openai", "openai", true}, {node, "anthropic", "@anthropic-ai/sdk", true}, {node, "google", "@google/genai", true},
		{node, "ai", "ai", true}, {node, "ai_streamed", "ai", true},
	} {
		t.Run(c.spec.Kind()+" "+c.client, func(t *testing.T) {
			pool := open(t, c.spec, "testdata/clients", 1)
			wants := map[string]outage.Kind{
				address + "/429": outage.RateLimit, address + "/503": outage.Unavailable, address + "/401": outage.BadKey,
				address + "/400": outage.None, address + "/500": outage.None,
				address + "/lost": outage.NoConnection, closed.URL: outage.NoConnection,
			}
			if c.model {
				wants[address+"/500"] = outage.Unavailable
			}
			if c.client == "litellm" { // it gives a connection that failed the status 500
				wants[address+"/lost"], wants[closed.URL] = outage.Unavailable, outage.Unavailable
			}
			for url, want := range wants {
				result, err := pool.Call(t.Context(), fmt.Sprintf("[%q, %q, %q]", c.client, c.needs, url))
				if result.String() == "not installed" {
					t.Skip(c.needs + " is not installed")
				}
				if got := outage.In(err).Kind; err == nil || got != want {
					t.Errorf("%s is %s, and not %s: %v", url, got, want, err)
				}
			}
		})
	}
}

func TestOwnExceptionsAreNoOutage(t *testing.T) {
	const source = `
import asyncio, json, urllib.error
class HTTPException(Exception):
    status_code = 401
class RateLimitError(Exception): pass
class Unprintable(Exception):
    def __str__(self): raise self
def fail(error): raise error
def limited(): return urllib.error.HTTPError("/v1/chat/completions", 429, "Too Many Requests", {}, None)
def misparse(): return int("x")
def when_limited(fallback):
    try: raise limited()
    except OSError: return fallback()
def f(x): return eval(x)
`
	pool := open(t, subprocess.Spec{Python: "a.py:f"}, testenv.WriteFiles(t, t.TempDir(), map[string]string{"a.py": source}), 1)
	for _, code := range []string{
		`fail(ConnectionError("the bank is down"))`, `fail(TimeoutError())`, `fail(HTTPException())`, `fail(RateLimitError("three refunds a day"))`,
		`fail(Unprintable())`, `fail(SystemExit(429))`, `int("HTTP 503 Service Unavailable")`, `asyncio.wait_for(asyncio.sleep(9), 0)`, `json.loads("")`,
		`when_limited(lambda: misspelt)`, `when_limited(misparse)`, `when_limited(lambda: {}["x"])`, `when_limited(lambda: json.loads(""))`,
		`fail(ExceptionGroup("tasks", [limited(), ValueError()]))`,
	} {
		_, err := pool.Call(t.Context(), code)
		if got := outcome(pool.Call(t.Context(), code)); !strings.HasPrefix(got, "raised") || outage.In(err).Found() {
			t.Errorf("%s is %s: %s", code, outage.In(err).Kind, got)
		}
	}
}
