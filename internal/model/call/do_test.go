package call_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

// serve starts a server whose handler is told the number of the request, from 1.
func serve(t *testing.T, handle func(n int64, w http.ResponseWriter, r *http.Request)) (string, *atomic.Int64) {
	t.Helper()
	var seen atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(seen.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return server.URL, &seen
}

func newClient(t *testing.T, options call.Options) *call.Client {
	t.Helper()
	options.Backoff = time.Millisecond
	client := call.New(options)
	t.Cleanup(client.Close)
	return client
}

// class names the kind of a call's result.
func class(err error) string {
	if errors.As(err, new(*evidence.Failure)) && outage.In(err).Found() {
		return "outage"
	}
	if failure, ok := errors.AsType[*evidence.Failure](err); ok {
		return string(failure.Status)
	}
	switch apparatus, ok := errors.AsType[*evidence.ApparatusError](err); {
	case err == nil:
		return "reply"
	case !ok:
		return "untyped"
	case apparatus.Fatal:
		return "fatal"
	}
	return "error"
}

func TestWhatIsRetried(t *testing.T) {
	for _, c := range []struct {
		policy          call.Policy
		status, retries int
		header          string
		want            string
		tries           int64
	}{
		{call.Provider, 500, 2, "", "error", 3},
		{call.Provider, 529, 2, "", "error", 3},
		{call.Provider, 408, 2, "", "error", 3},
		{call.Provider, 429, 0, "", "error", 1},
		{call.Provider, 400, 2, "", "reply", 1},
		{call.Provider, 401, 2, "", "fatal", 1},
		{call.Provider, 503, 2, "X-Should-Retry=false", "error", 1},
		{call.Provider, 400, 2, "X-Should-Retry=true", "error", 3},
		{call.Provider, 400, 0, "X-Should-Retry=true", "error", 1},
		{call.Provider, 429, 2, "Retry-After=3600", "fatal", 1},
		{call.Application, 500, 2, "", "reply", 1},
		{call.Application, 500, 2, "X-Should-Retry=true", "reply", 1},
		{call.Application, 504, 2, "", "reply", 1},
		{call.Application, 429, 2, "", "error", 3},
		{call.Application, 502, 2, "", "error", 3},
		{call.Application, 503, 2, "", "error", 3},
	} {
		address, seen := serve(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
			if name, value, ok := strings.Cut(c.header, "="); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
		})
		_, err := newClient(t, call.Options{Retries: c.retries}).Do(t.Context(), call.Request{URL: address, Policy: c.policy})
		if class(err) != c.want || seen.Load() != c.tries {
			t.Errorf("%+v: %s after %d tries: %v", c, class(err), seen.Load(), err)
		}
	}
}

func TestUnfinishedReplies(t *testing.T) {
	hang := func(_ int64, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	breakOff := func(_ int64, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "half")
	}
	flood := func(_ int64, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, call.MaxReply+1)) }
	for name, c := range map[string]struct {
		handle  func(int64, http.ResponseWriter, *http.Request)
		policy  call.Policy
		timeout time.Duration
		want    string
		tries   int64
	}{
		"a provider hangs":          {hang, call.Provider, 300 * time.Millisecond, "error", 2},
		"an application hangs":      {hang, call.Application, 300 * time.Millisecond, "timed_out", 1},
		"a provider breaks off":     {breakOff, call.Provider, 0, "error", 2},
		"an application breaks off": {breakOff, call.Application, 0, "outage", 1},
		"a provider floods":         {flood, call.Provider, 0, "error", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, seen := serve(t, c.handle)
			ledger := call.NewLedger(0)
			_, err := newClient(t, call.Options{Retries: 1, Ledger: ledger}).Do(t.Context(), call.Request{URL: address, Policy: c.policy, Timeout: c.timeout, Reserve: 7})
			if class(err) != c.want || seen.Load() != c.tries {
				t.Errorf("%s after %d tries: %v", class(err), seen.Load(), err)
			}
			if got := ledger.Spent(); got != evidence.Microunits(7*c.tries) {
				t.Errorf("%d counted for %d tries that may have been billed", got, c.tries)
			}
		})
	}
}

func TestNoConnectionIsNeverBehaviour(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	_, err := newClient(t, call.Options{Retries: 2}).Do(t.Context(), call.Request{URL: server.URL + "?q=private", Policy: call.Application})
	if class(err) != "error" || !strings.Contains(err.Error(), "tried 3 times") || strings.Contains(err.Error(), "private") {
		t.Errorf("%s: %v", class(err), err)
	}
}

func TestPassingRateLimitGivesOneResult(t *testing.T) {
	address, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if n <= 2 {
			w.Header().Set("Retry-After", "0.05")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.Copy(w, r.Body)
	})
	outerCtx, outer := call.WithMeter(t.Context())
	ctx, inner := call.WithMeter(outerCtx)
	response, err := newClient(t, call.Options{Retries: 2}).Do(ctx, call.Request{URL: address, Body: []byte("again")})
	if err != nil || string(response.Body) != "again" {
		t.Fatalf("%q, %v", response.Body, err)
	}
	for _, meter := range []*call.Meter{inner, outer} {
		if meter.Usage() != (evidence.Usage{Calls: 1, Unmetered: 1}) || meter.Waited() < 100*time.Millisecond {
			t.Errorf("usage %+v, waited %s", meter.Usage(), meter.Waited())
		}
	}
}

func TestDrainEndsWaitsButNotCalls(t *testing.T) {
	client := newClient(t, call.Options{Retries: 5})
	address, seen := serve(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
		if n == 1 {
			time.AfterFunc(20*time.Millisecond, client.Drain)
			w.Header().Set("Retry-After", "100")
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	if _, err := client.Do(t.Context(), call.Request{URL: address}); !errors.Is(err, call.ErrDraining) {
		t.Errorf("the wait ended with %v", err)
	}
	if _, err := client.Do(t.Context(), call.Request{URL: address}); err != nil || seen.Load() != 2 {
		t.Errorf("%d calls, %v", seen.Load(), err)
	}
}

func TestCancellingIsNotATimeout(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address, _ := serve(t, func(_ int64, _ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	_, err := newClient(t, call.Options{Retries: 2}).Do(ctx, call.Request{URL: address, Policy: call.Application})
	if class(err) != "error" || !errors.Is(err, context.Canceled) {
		t.Errorf("%s: %v", class(err), err)
	}
}

// hammer makes calls from several callers, each of which stops at a fatal error,
// and counts the results by class.
func hammer(ctx context.Context, client *call.Client, request call.Request, callers, each int) map[string]int {
	var mu sync.Mutex
	var group sync.WaitGroup
	counts := map[string]int{}
	for range callers {
		group.Go(func() {
			for range each {
				_, err := client.Do(ctx, request)
				mu.Lock()
				counts[class(err)]++
				mu.Unlock()
				if class(err) == "fatal" {
					return
				}
			}
		})
	}
	group.Wait()
	return counts
}

func TestBrokenSetUpStopsEarly(t *testing.T) {
	address, seen := serve(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "model not loaded", http.StatusInternalServerError)
	})
	counts := hammer(t.Context(), newClient(t, call.Options{Concurrency: 4}), call.Request{URL: address}, 4, 250)
	if counts["fatal"] == 0 || seen.Load() > 16 {
		t.Errorf("%v after %d calls", counts, seen.Load())
	}
}

func TestScatteredFailuresDoNotStopARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen atomic.Int64
		request := server(func() (int, http.Header) {
			if seen.Add(1)%10 < 3 {
				return http.StatusInternalServerError, nil
			}
			time.Sleep(time.Second) // failures come back first
			return http.StatusOK, nil
		}).request()
		counts := hammer(t.Context(), newClient(t, call.Options{Concurrency: 50}), request, 50, 10)
		if counts["reply"] != 350 || counts["error"] != 150 {
			t.Errorf("%v", counts)
		}
	})
}

func TestEchoedSecretsAreScrubbed(t *testing.T) {
	t.Setenv("K", "sentinel/key+42")
	value, err := secret.ExpandHeader("Authorization", "Bearer ${K}")
	if err != nil {
		t.Fatal(err)
	}
	for _, status := range []int{200, 400, 401, 503} {
		address, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Echo", r.Header.Get("Authorization"))
			w.WriteHeader(status)
			fmt.Fprint(w, r.Header.Get("Authorization"), ` sentinel\/key\u002B42 sentinel%2Fkey%2b42`, "\x1b[2J")
		})
		response, err := newClient(t, call.Options{}).Do(t.Context(), call.Request{URL: address, Header: http.Header{"Authorization": {value}}})
		shown := fmt.Sprint(string(response.Body), response.Header, err)
		if strings.Contains(shown, "sentinel") || !strings.Contains(shown, "Bearer ${K} ${K} ${K}") || strings.Contains(fmt.Sprint(err), "\x1b") {
			t.Errorf("status %d shows %q", status, shown)
		}
	}
}

// maskDigits is a redactor that fails on the text "fail".
type maskDigits struct{}

func (maskDigits) ID() evidence.ID { return evidence.Hash("mask", nil) }

func (maskDigits) Redact(_ context.Context, texts []string) (masked []string, _ error) {
	for _, text := range texts {
		if text == "fail" {
			return nil, errors.New("out of order")
		}
		masked = append(masked, strings.ReplaceAll(text, "4111", `"#"`))
	}
	return masked, nil
}

func TestBodiesAreRedacted(t *testing.T) {
	address, seen := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	client := newClient(t, call.Options{Redactor: maskDigits{}})
	if _, err := client.Do(t.Context(), call.Request{URL: address, Body: []byte("fail")}); class(err) != "error" || seen.Load() != 0 {
		t.Errorf("a failed redaction made %d calls: %v", seen.Load(), err)
	}
	for body, want := range map[string]string{
		`card 4111`:                     `card "#"`,
		`{}`:                            `{}`,
		`{"4111":{"4111":1},"\"#\"":2}`: `{"\"#\" 2":{"\"#\"":1},"\"#\"":2}`,
		`{"k4111" : [ "a\u0034111", 4111, 7, {"b":", 4111"}], "c": null}`: `{"k\"#\"" : [ "a\"#\"", "\"#\"", 7, {"b":", \"#\""}], "c": null}`,
	} {
		response, err := client.Do(t.Context(), call.Request{URL: address, Body: []byte(body)})
		if string(response.Body) != want || err != nil {
			t.Errorf("%s was sent as %s, %v", body, response.Body, err)
		}
	}
}
