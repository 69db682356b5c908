package archive_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
	"github.com/assay-eval/assay/internal/dataset/ingest/langfuse"
	"github.com/assay-eval/assay/internal/dataset/ingest/otlp"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
)

func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func TestReceiverKeepsRedactedSpansBeforeItAnswers(t *testing.T) {
	dir := t.TempDir()
	redactor, _ := redact.New(redact.Spec{Patterns: []string{`\w+@\w+`}}, dir)
	intake := archive.Intake{Path: filepath.Join(dir, "a.jsonl"), Redactor: call.New(call.Options{Redactor: redactor}), Progress: func(archive.Result) {}}
	listener, err := otlp.Listen("localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { _, err := intake.Listen(ctx, listener); done <- err }()
	post := func(body string, want int) {
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		fmt.Fprint(packer, body)
		packer.Close()
		request, _ := http.NewRequest(http.MethodPost, "http://"+listener.Addr().String()+"/v1/traces", &packed)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {"gzip"}}
		if response, err := http.DefaultClient.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != want {
			t.Fatalf("%v, %v; want %d", response, err, want)
		}
	}
	const request = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"1","spanId":%q,"parentSpanId":%q,"attributes":[{"key":%q,"value":{"stringValue":%q}}]}]}]}]}`
	child := fmt.Sprintf(request, "2", "1", "output.value", "Hello")
	post(child, http.StatusOK)
	post(child, http.StatusOK)
	post(fmt.Sprintf(request, "1", "", "input.value", "I am ann@example"), http.StatusOK)
	post(child[:20], http.StatusBadRequest)
	spooled := contentOf(filepath.Join(dir, ".a.jsonl.received"))
	if !strings.Contains(spooled, "I am [REDACTED]") {
		t.Errorf("on disk: %s", spooled)
	}
	post(strings.Repeat(" ", otlp.MaxRequest+1), http.StatusRequestEntityTooLarge)
	stop()
	err = <-done
	kept := contentOf(intake.Path)
	if err != nil || strings.Count(kept, "\n") != 1 || !strings.Contains(kept, `"spans":2`) || !strings.Contains(kept, `"output":"Hello"`) {
		t.Fatalf("%v: %s", err, kept)
	}

	// A receiver that was killed leaves its spans, the last perhaps cut short.
	intake.Path = filepath.Join(dir, "b.jsonl")
	testenv.WriteFile(t, dir, ".b.jsonl.received", spooled+`{"trace":`)
	listener, _ = otlp.Listen("localhost:0")
	if _, err := intake.Listen(ctx, listener); err != nil || contentOf(intake.Path) != kept {
		t.Errorf("recovered %s, %v", contentOf(intake.Path), err)
	}
}

const (
	stamps      = `"projectId":"p","environment":"default","timestamp":"2026-01-02T00:00:00Z","createdAt":"2026-01-02T00:00:00Z","updatedAt":"2026-01-02T00:00:00Z"`
	observation = `{"id":"o","traceId":%q,"projectId":"p","type":"GENERATION","startTime":"2026-01-02T00:00:00Z","endTime":"2026-01-02T00:00:01Z","input":"Hi","output":"Hello","promptName":"greet","promptVersion":3}`
)

// servers give each generation's replies, by path and then cursor or page.
var servers = map[string]map[string]string{
	"new": {
		"v2/observations":   `{"data":[` + fmt.Sprintf(observation, "a") + `],"meta":{"cursor":"x"}}`,
		"v2/observations x": `{"data":[],"meta":{"cursor":"2"}}`,
		"v2/observations 2": `{"data":[` + fmt.Sprintf(observation, "b") + `],"meta":{"cursor":null}}`,
		"v3/scores":         `{"data":[{"id":"s","name":"good","source":"API","dataType":"BOOLEAN","value":true,"subject":{"kind":"trace","id":"b"},` + stamps + `}],"meta":{"limit":100}}`,
	},
	"old": {
		"traces 1": `{"data":[{"id":"a"}],"meta":{"totalPages":2}}`,
		"traces 2": `{"data":[{"id":"a"},{"id":"b"}],"meta":{"totalPages":2}}`,
		"traces/a": `{"id":"a","observations":[` + fmt.Sprintf(observation, "a") + `]}`,
		"traces/b": `{"id":"b","observations":[` + fmt.Sprintf(observation, "b") + `],"scores":[{"name":"good","traceId":"b","dataType":"BOOLEAN","value":1}]}`,
	},
}

// download is cut short once, at the page named 2, and returns the requests made.
func download(t *testing.T, replies map[string]string) (requests []string) {
	failed, asked := false, map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := r.FormValue("cursor") + r.FormValue("page")
		name := strings.TrimSpace(strings.TrimPrefix(r.URL.Path, "/api/public/") + " " + page)
		requests = append(requests, r.URL.String())
		asked[name]++
		switch user, password, _ := r.BasicAuth(); {
		case user != "pk" || password != "sk":
			w.WriteHeader(http.StatusUnauthorized)
		case page == "2" && !failed:
			failed = true
			w.WriteHeader(http.StatusBadRequest)
		case replies[name] == "":
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, replies[name])
		}
	}))
	defer server.Close()
	intake := archive.Intake{Path: filepath.Join(t.TempDir(), "a.jsonl")}
	client := &langfuse.Client{Calls: call.New(call.Options{}), Host: server.URL, PublicKey: "pk", SecretKey: "sk"}
	at := langfuse.Position{From: time.Unix(1, 0), To: time.Now()}
	if _, err := intake.Download(t.Context(), client, at); err == nil {
		t.Fatal("the failed page went unnoticed")
	}
	result, err := intake.Download(t.Context(), client, at)
	kept := contentOf(intake.Path)
	if err != nil || result.Added != 2 || asked["v2/observations"] != 1 || asked["traces 1"] > 1 ||
		!strings.Contains(kept, `"prompt_version":"3","scores":{"good":true}`) {
		t.Fatalf("%+v, %v, asked %v: %s", result, err, asked, kept)
	}
	return requests
}

func TestLangfuseDownloadResumes(t *testing.T) {
	for name, replies := range servers {
		t.Run(name, func(t *testing.T) { download(t, replies) })
	}
}

func TestLangfuseRequestsAndRepliesAreThoseOfItsOwnClient(t *testing.T) {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import langfuse.api.scores.types.get_scores_v3response").Run() != nil {
		testenv.Missing(t, "the langfuse package is not installed: see .ci/requirements-test.txt")
	}
	replies := servers["new"]
	args := append([]string{"testdata/langfuse_client.py", replies["v2/observations"], replies["v3/scores"]}, download(t, replies)...)
	if output, err := exec.Command(python, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
