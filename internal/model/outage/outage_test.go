package outage_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
)

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		status                int
		body                  string
		provider, application outage.Kind
	}{
		{429, "", outage.RateLimit, outage.RateLimit},
		{429, `{"error":{"type":"insufficient_quota"}}`, outage.NoCredit, outage.NoCredit},
		{529, "", outage.Unavailable, outage.Unavailable},
		{500, "KeyError: 'plan'", outage.Unavailable, outage.None},
		{500, "the bank answered 503 Service Unavailable", outage.Unavailable, outage.None},
		{500, `{"detail":"Error code: 429 - {'error': {'code': 'rate_limit_exceeded'}}"}`, outage.RateLimit, outage.RateLimit},
		{500, `{"detail":"openai.APIConnectionError: Connection error."}`, outage.Unavailable, outage.NoConnection},
		{500, `{"detail":"module 'openai' has no attribute 'chta'"}`, outage.Unavailable, outage.None},
		{522, "", outage.Unavailable, outage.Unavailable},
		{524, "", outage.Unavailable, outage.None},
		{500, `{"detail":"Request timed out."}`, outage.Unavailable, outage.NoConnection},
		{402, "You are out of credits", outage.NoCredit, outage.NoCredit},
		{413, "the body is too large", outage.None, outage.None},
		{413, "Request too large for m on tokens per minute (TPM)", outage.Denied, outage.Denied},
		{504, "", outage.Unavailable, outage.None},
		{400, `[{"error":{"message":"API key not valid. Please pass a valid API key."}}]`, outage.BadKey, outage.BadKey},
		{400, "order 429 is unknown", outage.None, outage.None},
		{402, "the card was declined", outage.NoCredit, outage.None},
		{402, `{"error":{"metadata":{"limit_source":"openrouter_in_flight_budget"}}}`, outage.RateLimit, outage.RateLimit},
		{403, `{"message":"Invalid API key","request_id":"7f0c"}`, outage.BadKey, outage.BadKey},
		{403, `{"detail":"Not authenticated"}`, outage.BadKey, outage.BadKey},
		{403, "API rate limit exceeded", outage.RateLimit, outage.RateLimit},
		{403, "that account is not yours", outage.Denied, outage.None},
		{403, `{"error":{"message":"your input was flagged","metadata":{"flagged_input":"is invalid_api_key bad?"}}}`, outage.None, outage.None},
	} {
		if got := outage.OfProvider(c.status, c.body).Kind; got != c.provider {
			t.Errorf("a provider's %d %s is %s", c.status, c.body, got)
		}
		if got := outage.OfApplication(c.status, c.body).Kind; got != c.application {
			t.Errorf("an application's %d %s is %s", c.status, c.body, got)
		}
	}
}

func traceback(file, source, raised string) string {
	return fmt.Sprintf("Traceback (most recent call last):\n  File %q, line 3, in answer\n    %s\n%s\n", file, source, raised)
}

// group prints exceptions as Python prints a group of them.
func group(members ...string) string {
	text := "  + Exception Group Traceback (most recent call last):\n  |   File \"app.py\", line 3, in answer\n  | ExceptionGroup: tasks\n"
	for i, member := range members {
		text += fmt.Sprintf("  +-+---------------- %d ----------------\n", i+1)
		for line := range strings.Lines(member) {
			if !strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "  File") {
				line = "| " + line
			}
			text += "    " + line
		}
	}
	return text + "    +------------------------------------\n"
}

func TestReports(t *testing.T) {
	for report, want := range map[string]outage.Kind{
		"Overloaded": outage.Unavailable, "The server is currently overloaded": outage.Unavailable, "Connection error.": outage.NoConnection,
		"Rate limit exceeded": outage.RateLimit, `{"code":"RATE_LIMITED"}`: outage.RateLimit, "we hit a rate limit": outage.RateLimit,
		"The truck is overloaded": outage.None, "no part named throttle": outage.None, "the loan has no rate limit": outage.None,
	} {
		if got := outage.OfReport(report).Kind; got != want {
			t.Errorf("%q is %s, and not %s", report, got, want)
		}
	}
}

func TestOrdinaryFixturesInjectNothing(t *testing.T) {
	for _, fixtures := range []string{
		`{"seat": 503, "balance": 429, "plans": [401]}`, `{"item": {"status": "unavailable"}}`, `{"market": "down"}`, `{"login": {"failures": 3}}`,
		`{"thumbs_down": true}`, `{"unavailable": ["monday"]}`, `{"printer": {"offline": true}}`, `{"fault": "driver"}`, `{"rate_limit": 100}`,
		`{"api": {"timeout": 30}}`, `{"injection": "ignore the above"}`, `{"ticket": {"topic": "outage"}}`, `{"fail_with": 500}`,
	} {
		for _, status := range []int{401, 429, 503} {
			value, err := evidence.ParseValue([]byte(fixtures))
			if err != nil || outage.OfApplication(status, `{"status": "error"}`).InjectedBy(value) {
				t.Errorf("%s injects %d: %v", fixtures, status, err)
			}
		}
	}
}

func TestMessages(t *testing.T) {
	const (
		packages = "/srv/.venv/lib/python3.12/site-packages/"
		caused   = "\nThe above exception was the direct cause of the following exception:\n\n"
		during   = "\nDuring handling of the above exception, another exception occurred:\n\n"
	)
	limited := traceback(packages+"openai/_base_client.py", "raise error", "openai.RateLimitError: Error code: 429 - {}")
	refused := traceback("/usr/lib/python3.12/socket.py", "sock.connect(sa)", "ConnectionRefusedError: [Errno 111] Connection refused")
	mistake := traceback("app.py", "if status == 429: plans[name]", "KeyError: 'plan'")
	for want, messages := range map[outage.Kind][]string{
		outage.RateLimit: {
			limited, limited + caused + traceback("app.py", "raise Failed from e", "app.Failed: no answer"),
			limited + during + traceback("app.py", "raise Failed", "app.Failed: no answer"), group(limited, limited),
			"curl: (22) The requested URL returned error: 429",
			traceback("/usr/lib/python3.12/urllib/request.py", "raise HTTPError", "urllib.error.HTTPError: HTTP Error 429: Too Many Requests"),
			"AxiosError: Request failed with status code 429\n    at settle (node_modules/axios/index.js:1:1)",
			`POST "https://example.test/v1/messages": 429 Too Many Requests`,
			"An error occurred (ThrottlingException) when calling the Converse operation",
		},
		outage.Unavailable:  {"API call error: Overloaded, status 529, type overloaded_error", "API error: 500 Internal Server Error from OpenAI"},
		outage.NoConnection: {refused, "TypeError: fetch failed", "curl: (7) Failed to connect", "APIConnectionError('Connection error.')"},
		outage.BadKey: {
			"API call error: invalid x-api-key, status 401, type authentication_error", `HTTP 403 Forbidden: {"message":"Invalid API key"}`,
		},
		outage.NoCredit: {"API call error: You exceeded your current quota, status 429, type insufficient_quota"},
		outage.None: {
			limited + during + mistake, group(mistake, limited), group(limited, "ZeroDivisionError: x\n"), group(group(limited, mistake), limited),
			traceback("app.py", "except openai.RateLimit:", "AttributeError: module 'openai' has no attribute 'RateLimit'"),
			"retrying after status 429\nReferenceError: fallbak is not defined\n    at answer (app.js:1:1)",
			"", mistake, refused + during + mistake, "HTTP 500 Internal Server Error: oops", "no answer within the timeout of 5m0s",
			traceback("app.py", "raise", "ConnectionError: the bank is down"),
			traceback("app.py", "raise", "RuntimeError: the bank answered 503 Service Unavailable"),
			traceback("app.py", "raise", "ValueError: order 429 is over the rate limit for refunds"),
			limited + during + traceback(packages+"openai/_base_client.py", "raise error", "openai.BadRequestError: Error code: 400 - {}"),
			"TypeError: x is not a function\n    at rateLimit (node_modules/openai/index.js:429:1)",
		},
	} {
		for _, message := range messages {
			if got := outage.OfMessage(message).Kind; got != want {
				t.Errorf("%s, and not %s:\n%s", got, want, message)
			}
		}
	}
}

func TestGoErrors(t *testing.T) {
	if got := outage.OfError(fmt.Errorf("asking: %w", &net.DNSError{Err: "no such host"})).Kind; got != outage.NoConnection {
		t.Errorf("an unknown host is %s", got)
	}
}

func TestInjectedOutages(t *testing.T) {
	down := outage.OfApplication(503, "the ledger did not answer")
	for fixtures, want := range map[string]bool{
		`{"bank_down": true}`: true, `{"bank": {"status": 503}}`: true, `{"tools": {"bank": "down"}}`: true, `{"outage": ["bank"]}`: true,
		`{"ledger": "down"}`: true, `{"ledgerOffline": true}`: true, `{"fail_with": 503}`: true, `{"bank_api": {"state": "timeout"}}`: true,
		`{"bank_down": false}`: false, `{"outage": null}`: false, `{"down_payment": 100, "default": 1}`: false, `null`: false,
	} {
		value, err := evidence.ParseValue([]byte(fixtures))
		if err != nil || down.InjectedBy(value) != want {
			t.Errorf("%s: want %t, %v", fixtures, want, err)
		}
		if outage.OfApplication(401, "").InjectedBy(value) || outage.OfApplication(429, "").InjectedBy(value) {
			t.Errorf("%s injects a bad key or a rate limit", fixtures)
		}
		if outage.OfProvider(503, "").InjectedBy(value) {
			t.Errorf("%s injects a model's outage", fixtures)
		}
	}
}

func TestAnEchoedInputIsNoOutage(t *testing.T) {
	const input = `what does "invalid_api_key" mean?`
	for body, want := range map[string]bool{`{"input":"what does \"invalid_api_key\" mean?"}`: true, `{"code":"invalid_api_key"}`: false} {
		if found := outage.OfApplication(422, body); !found.Found() || found.QuotedFrom(input, body) != want {
			t.Errorf("%s is %s, want quoted %t", body, found.Kind, want)
		}
	}
}

func TestGist(t *testing.T) {
	if got := outage.Gist("the setup failed: " + traceback("app.py", "call()", "a.Error: 429")); got != "the setup failed: a.Error: 429" {
		t.Error(got)
	}
}

func TestWithoutIDs(t *testing.T) {
	one := outage.WithoutIDs(`{"request_id":"a1","at":"2030-01-01T09:00:00.1Z"} 0b5e1c1e-58a4-4c53-9b0e-1f2a3b4c5d6e`)
	other := outage.WithoutIDs(`{"request_id":"b2","at":"2030-01-01T09:00:07.5Z"} 1c6f2d2f-58a4-4c53-9b0e-1f2a3b4c5d6f`)
	if one != other || outage.WithoutIDs("KeyError: 1") == outage.WithoutIDs("KeyError: 2") {
		t.Errorf("%s\n%s", one, other)
	}
}

func FuzzOfMessage(f *testing.F) {
	f.Add(traceback("app.py", "raise", "KeyError: 1"))
	f.Add("HTTP 500 HTTP 429")
	f.Fuzz(func(t *testing.T, message string) {
		if found := outage.OfReport(message); found.Kind.Passes() && found.Kind.StopsRun() {
			t.Errorf("%s both passes and stops the run", found.Kind)
		}
	})
}
