package model

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
)

// TestOfficialSDKs compares assay's requests with those of the providers' own libraries.
// They differ on purpose in Anthropic's version, and in the header that holds its key.
func TestOfficialSDKs(t *testing.T) {
	python := testenv.Program(t, "python3")
	const installed = `import importlib.util as u; assert u.find_spec("openai") and u.find_spec("anthropic")`
	if exec.Command(python, "-c", installed).Run() != nil {
		testenv.Missing(t, "Python lacks the openai and anthropic packages")
	}
	type sent struct{ path, key, body string }
	requests := make(chan sent, 32)
	mock := billing.New(billing.Prefix, func(billing.Call) string { return "ok" })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- sent{r.URL.RequestURI(), cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")), string(body)}
		r.Body = io.NopCloser(bytes.NewReader(body))
		mock.ServeHTTP(w, r)
	}))
	defer server.Close()

	const key = "key-for-the-mock"
	t.Setenv("MOCK_KEY", key)
	script := exec.Command(python, "testdata/official_sdks.py", server.URL, key)
	script.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	schema := value(t, `{"type":"object"}`)
	full := ask("hi")
	full.System, full.Schema, full.Logprobs, full.Tools = "Be brief.", schema, true, []Tool{{"find", "Finds.", schema}}
	full.Steps = append(full.Steps,
		evidence.Step{Kind: evidence.StepAttachment, Attachment: newFile("", "image/png", []byte("pixels"))},
		evidence.Step{Kind: evidence.StepAttachment, Attachment: newFile("a.pdf", "application/pdf", []byte("pages"))})
	cached := Request{Steps: append(ask("shared").Steps, ask("own").Steps...), OneMessage: true, CachePoints: []int{0}}
	calls := []struct {
		record  string
		request Request
	}{
		{"model: gpt-6-luna, params: {max_completion_tokens: 500, reasoning_effort: none, service_tier: flex}", full},
		{"model: gpt-6-luna, params: {max_tokens: 500, reasoning_effort: low, tool_choice: {type: function, function: {name: find}}}", full},
		{"model: claude-haiku-5-5, provider: anthropic", full},
		{"model: gpt-6-luna", cached},
		{"model: gpt-6-luna, api: responses", cached},
		{"model: claude-haiku-5-5, provider: anthropic", cached},
	}
	if len(requests) != len(calls) {
		t.Fatalf("the libraries made %d calls, want %d", len(requests), len(calls))
	}
	official := make([]sent, len(calls))
	for i := range official {
		official[i] = <-requests
	}
	for i, c := range calls {
		chat(t, open(t, server.URL+"/v1", c.record+", api_key_env: MOCK_KEY", call.Options{}), c.request)
		own := <-requests
		if own.path != official[i].path || own.key != official[i].key {
			t.Errorf("%s: sent %+v, want %+v", c.record, own, official[i])
		}
		wantJSON(t, own.body, official[i].body)
	}
}
