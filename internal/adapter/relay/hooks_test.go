package relay_test

import (
	"compress/gzip"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var everyClient = map[string]func(*testing.T, application){
	"alters nothing": altersNothing, "streams": streams, "retries": retries, "outage": outageIsAnError, "cap": stopsAtTheCap,
	"timeout": keepsTheTimeout, "redirect": followsARedirect, "other services": leavesOtherServices, "authority": trustsTheAuthority,
}

func TestPython(t *testing.T) {
	t.Parallel()
	needPackages(t)
	relayed := newPool(t, subprocess.Spec{Python: "app.py:ask"})
	directly := newPool(t, subprocess.Spec{Python: "app.py:ask", Relay: new(false)})
	for _, client := range []string{"httpx2", "async", "requests", "aiohttp"} {
		app := application{client, relayed, directly}
		for name, test := range everyClient {
			t.Run(client+"/"+name, func(t *testing.T) { test(t, app) })
		}
		t.Run(client+"/proxy", func(t *testing.T) { usesTheProxy(t, app) })
	}
	app := application{"httpx", relayed, directly}
	t.Run("unhooked client", func(t *testing.T) { saysWhatItMissed(t, app) })
	t.Run("client certificate", func(t *testing.T) { handsBackAClientCertificate(t, app) })
	t.Run("in-process transport", func(t *testing.T) {
		p := newProvider(t, answerChat)
		input := p.chat()
		input.Local = true
		if got := app.run(t, newCalls(call.Options{}), input); !strings.HasSuffix(got.output, " local") || len(p.got()) > 0 {
			t.Errorf("got %+v after %d requests", got, len(p.got()))
		}
	})
}

func TestJavaScript(t *testing.T) {
	testenv.Program(t, "node")
	t.Setenv("NODE_EXTRA_CA_CERTS", authorityFile(t, newSecureProvider(t, tls.NoClientCert)))
	app := application{
		"fetch", newPool(t, subprocess.Spec{JavaScript: "app.mjs:ask"}), newPool(t, subprocess.Spec{JavaScript: "app.mjs:ask", Relay: new(false)}),
	}
	for name, test := range everyClient {
		t.Run(name, func(t *testing.T) { test(t, app) })
	}
	t.Run("unhooked client", func(t *testing.T) { saysWhatItMissed(t, app) })
}

func wantAnswer(t *testing.T, got result, usage evidence.Usage) {
	t.Helper()
	if got.err != nil || !strings.HasSuffix(got.output, chatReply) || got.usage != usage {
		t.Errorf("got %q, %v and %+v, want the reply and %+v", got.output, got.err, got.usage, usage)
	}
}

func altersNothing(t *testing.T, app application) {
	p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, chatReply)
		_ = packed.Close()
	})
	input := job{URL: p.URL + chatPath + "?api-version=a%20b", Body: chatBody, Headers: map[string]string{"Authorization": "Bearer any", "X-Own": "a, b"}}
	direct, relayed := app.runDirectly(t, input), app.run(t, newCalls(call.Options{}), input)
	wantAnswer(t, direct, evidence.Usage{Calls: 1, Unmetered: 1})
	wantAnswer(t, relayed, oneCall)
	if requests := p.got(); len(requests) != 2 || !reflect.DeepEqual(requests[0], requests[1]) || direct.output != relayed.output {
		t.Errorf("the provider got %+v\nthe application got %q and %q", requests, direct.output, relayed.output)
	}
	if len(relayed.exchanges) != 1 || relayed.exchanges[0].Text != "yes" || len(direct.exchanges) > 0 {
		t.Errorf("the exchanges are %+v and %+v", relayed.exchanges, direct.exchanges)
	}
}

// streams holds back the end of a reply until the application has had its start.
func streams(t *testing.T, app application) {
	heard := make(chan struct{})
	hear := sync.OnceFunc(func() { close(heard) })
	listener := newProvider(t, func(http.ResponseWriter, *http.Request, int) { hear() })
	p := newProvider(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		sendEvents(w, firstEvent)
		select {
		case <-heard:
		case <-r.Context().Done():
		}
		sendEvents(w, lastEvent+usageEvent[:20])
		sendEvents(w, usageEvent[20:]+doneEvent)
	})
	got := app.run(t, newCalls(call.Options{}), job{URL: p.URL + chatPath, Body: streamBody, Heard: listener.URL, Timeout: 60})
	if !strings.HasSuffix(got.output, " r1 "+firstEvent+lastEvent+doneEvent) || got.usage != oneCall {
		t.Errorf("got %+v", got)
	}
	if want := strings.TrimSuffix(streamBody, " }") + `,"stream_options":{"include_usage":true} }`; p.got()[0].body != want {
		t.Errorf("the provider got %s, want %s", p.got()[0].body, want)
	}
}

func retries(t *testing.T, app application) {
	p := newProvider(t, func(w http.ResponseWriter, r *http.Request, earlier int) {
		switch earlier {
		case 0:
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			panic(http.ErrAbortHandler)
		default:
			answerChat(w, r, earlier)
		}
	})
	wantAnswer(t, app.run(t, newCalls(call.Options{Retries: 2}), p.chat()), oneCall)
}

// outageIsAnError has the application catch the failure and try again by itself.
func outageIsAnError(t *testing.T, app application) {
	p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(http.StatusServiceUnavailable) })
	input := p.chat()
	input.Times = 3
	got := app.run(t, newCalls(call.Options{Retries: 1}), input)
	if !errors.As(got.err, new(*evidence.ApparatusError)) || len(p.got()) != 2 {
		t.Errorf("got %+v after %d requests, want an error after 2", got, len(p.got()))
	}
}

func stopsAtTheCap(t *testing.T, app application) {
	p, ledger := newProvider(t, answerChat), call.NewLedger(500)
	input := p.chat()
	input.Times = 4
	got := app.run(t, newCalls(call.Options{Ledger: ledger}), input)
	if !errors.Is(got.err, call.ErrBudget) || len(p.got()) != 2 || ledger.Spent() != 400 || got.usage.Cost != 400 {
		t.Errorf("got %+v after %d requests, with %d spent", got, len(p.got()), ledger.Spent())
	}
}

func keepsTheTimeout(t *testing.T, app application) {
	p := newProvider(t, func(_ http.ResponseWriter, r *http.Request, _ int) { <-r.Context().Done() })
	input := p.chat()
	input.Timeout = 0.3
	if got := app.run(t, newCalls(call.Options{Retries: 9}), input); got.err != nil || got.output != "caught a timeout" {
		t.Errorf("got %+v", got)
	}
}

func followsARedirect(t *testing.T, app application) {
	to := newProvider(t, answerChat)
	from := newProvider(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		http.Redirect(w, r, to.URL+chatPath, http.StatusTemporaryRedirect)
	})
	got := app.run(t, newCalls(call.Options{}), from.chat())
	wantAnswer(t, got, oneCall)
	if !strings.HasPrefix(got.output, "200 "+to.URL) {
		t.Errorf("got %s", got.output)
	}
}

// leavesOtherServices posts to a chat service, whose path is like a model's.
func leavesOtherServices(t *testing.T, app application) {
	p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
		http.Error(w, "down", http.StatusServiceUnavailable)
	})
	calls := newCalls(call.Options{Retries: 3})
	got := app.run(t, calls, job{URL: p.URL + "/v1/messages", Body: `{"to":"ops","text":"hello"}`})
	if got.err != nil || !strings.HasPrefix(got.output, "503 ") || len(p.got()) != 1 || len(got.exchanges)+len(calls.Notes()) > 0 {
		t.Errorf("got %+v after %d requests, with notes %q", got, len(p.got()), calls.Notes())
	}
}

func newSecureProvider(t *testing.T, clients tls.ClientAuthType) *provider {
	t.Helper()
	p := unstartedProvider(t, answerChat)
	p.TLS, p.Config.ErrorLog = &tls.Config{ClientAuth: clients}, log.New(io.Discard, "", 0)
	p.StartTLS()
	return p
}

func authorityFile(t *testing.T, p *provider) string {
	t.Helper()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})))
	return filepath.Join(dir, "ca.pem")
}

func trustsTheAuthority(t *testing.T, app application) {
	p := newSecureProvider(t, tls.NoClientCert)
	input := p.chat()
	input.CA, input.Times = authorityFile(t, p), 2
	wantAnswer(t, app.run(t, newCalls(call.Options{}), input), oneCall.Plus(oneCall))
}

func usesTheProxy(t *testing.T, app application) {
	behind, proxy := newProvider(t, answerChat), newProvider(t, answerChat)
	input := behind.chat()
	input.Proxy = strings.Replace(proxy.URL, "//", "//user:pass@", 1)
	wantAnswer(t, app.run(t, newCalls(call.Options{}), input), oneCall)
	got := proxy.got()
	if len(got) != 1 || got[0].target != input.URL || got[0].header.Get("Proxy-Authorization") != "Basic dXNlcjpwYXNz" || len(behind.got()) > 0 {
		t.Errorf("the proxy got %+v, and the provider %+v", got, behind.got())
	}
}

func wantUnrelayed(t *testing.T, app application, input job, reason string) {
	t.Helper()
	calls := newCalls(call.Options{})
	got := app.run(t, calls, input)
	wantAnswer(t, got, evidence.Usage{Calls: 1, Unmetered: 1})
	if notes := calls.Notes(); len(notes) != 1 || !strings.Contains(notes[0], reason) || len(got.exchanges) != 1 || !got.exchanges[0].Unread {
		t.Errorf("the notes are %q, and the exchanges %+v", notes, got.exchanges)
	}
}

func saysWhatItMissed(t *testing.T, app application) {
	input := newProvider(t, answerChat).chat()
	input.Client = "other"
	wantUnrelayed(t, app, input, "an HTTP client other than")
}

func handsBackAClientCertificate(t *testing.T, app application) {
	p := newSecureProvider(t, tls.RequestClientCert)
	input := p.chat()
	input.CA = authorityFile(t, p)
	wantUnrelayed(t, app, input, "client certificate")
}

// The wait outlasts both the function's timeout and that of its HTTP client.
func TestAWaitIsNeitherLatencyNorTimeout(t *testing.T) {
	t.Parallel()
	const limit = 4 * time.Second
	for client, spec := range map[string]subprocess.Spec{"aiohttp": {Python: "app.py:ask"}, "fetch": {JavaScript: "app.mjs:ask"}} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			if client == "fetch" {
				testenv.Program(t, "node")
			} else {
				needPackages(t)
			}
			p := newProvider(t, func(w http.ResponseWriter, r *http.Request, earlier int) {
				if earlier > 0 {
					answerChat(w, r, earlier)
					return
				}
				w.Header().Set("Retry-After", "4")
				w.WriteHeader(http.StatusTooManyRequests)
			})
			spec.Timeout = yamlfile.Duration(limit)
			input := p.chat()
			input.Timeout = 3
			got := application{client: client, relayed: newPool(t, spec)}.run(t, newCalls(call.Options{Retries: 1}), input)
			wantAnswer(t, got, oneCall)
			if got.waited < limit {
				t.Errorf("only %s is taken off the latency", got.waited)
			}
		})
	}
}
