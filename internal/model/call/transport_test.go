package call_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/model/call"
)

func TestRedirects(t *testing.T) {
	elsewhere, leaked := serve(t, func(int64, http.ResponseWriter, *http.Request) {})
	address, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/here", http.StatusTemporaryRedirect)
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprint(w, r.Header.Get("X-Api-Key"), string(body))
		}
	})
	client := newClient(t, call.Options{Retries: 2})
	request := call.Request{URL: address + "/moved", Header: http.Header{"X-Api-Key": {"k"}}, Body: []byte("b")}
	if response, err := client.Do(t.Context(), request); string(response.Body) != "kb" {
		t.Errorf("on one host: %q, %v", response.Body, err)
	}
	request.URL = address + "/away"
	if _, err := client.Do(t.Context(), request); class(err) != "fatal" || leaked.Load() != 0 || !strings.Contains(err.Error(), elsewhere) {
		t.Errorf("%d requests reached the other host: %v", leaked.Load(), err)
	}
}

func TestTLSIsVerified(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	client := newClient(t, call.Options{Retries: 2})
	for path, want := range map[string]string{"": "fatal", bundle: "reply", bundle + ".missing": "fatal", "transport_test.go": "fatal"} {
		_, err := client.Do(t.Context(), call.Request{URL: server.URL, CABundle: path})
		if class(err) != want || err != nil && !strings.Contains(err.Error(), "ca_bundle") {
			t.Errorf("bundle %q: %s: %v", path, class(err), err)
		}
	}
}

func TestConnectionsAreKept(t *testing.T) {
	var peers sync.Map
	var rounds [10]sync.WaitGroup
	// Each round's calls are all in flight at once.
	address, _ := serve(t, func(n int64, _ http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		rounds[(n-1)/16].Done()
		rounds[(n-1)/16].Wait()
	})
	client := newClient(t, call.Options{Concurrency: 16})
	for round := range rounds {
		rounds[round].Add(16)
		hammer(t.Context(), client, call.Request{URL: address}, 16, 1)
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	if connections > 32 {
		t.Errorf("160 calls opened %d connections", connections)
	}
}

func TestEvents(t *testing.T) {
	for body, want := range map[string][]call.Event{
		"data: a\n\ndata:  b\n\n":                            {{Data: "a"}, {Data: " b"}},
		"\ufeffevent: delta\r\ndata:a\r\ndata: b\r\n\r\n":    {{Name: "delta", Data: "a\nb"}},
		": ping\r\revent: lone\r\rid: 1\rdata: {\"a\":1}":    {{Data: `{"a":1}`}},
		"data: a\n\ndata:\n\ndata: [DONE]\n\ndata: late\n\n": {{Data: "a"}, {}},
	} {
		if diff := cmp.Diff(want, slices.Collect(call.Response{Body: []byte(body)}.Events())); diff != "" {
			t.Errorf("%q:\n%s", body, diff)
		}
	}
}

func TestStreamLeftOpenEndsAtDone(t *testing.T) {
	address, _ := serve(t, func(_ int64, w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		fmt.Fprint(w, "data: a\n\ndata: [DONE]\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	response, err := newClient(t, call.Options{}).Do(t.Context(), call.Request{URL: address, Policy: call.Application, Timeout: 10 * time.Second})
	if events := slices.Collect(response.Events()); err != nil || len(events) != 1 {
		t.Errorf("%v, %v", events, err)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add("a\nb", "delta")
	f.Fuzz(func(t *testing.T, data, name string) {
		if strings.Contains(data, "\r") || strings.ContainsAny(name, "\r\n") || data == "[DONE]" {
			t.Skip("no stream can carry this")
		}
		body := "event: " + name + "\ndata: " + strings.ReplaceAll(data, "\n", "\r\ndata: ") + "\n\n"
		if got := slices.Collect(call.Response{Body: []byte(body)}.Events()); len(got) != 1 || got[0] != (call.Event{Name: name, Data: data}) {
			t.Errorf("%q gave %q", body, got)
		}
	})
}
