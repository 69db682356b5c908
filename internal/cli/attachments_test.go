package cli_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestStoredImagesReachJudgesAndReviewers(t *testing.T) {
	const picture = "\x89PNG\r\n\x1a\nnot much of a picture"
	var shown atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), base64.StdEncoding.EncodeToString([]byte(picture))) {
			shown.Add(1)
		}
		_, _ = io.WriteString(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "{\"verdict\": \"PASS\"}"}}]}`)
	}))
	defer server.Close()
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"bill.png":    picture,
		"cases.jsonl": `{"input": "Pay this", "attachments": ["bill.png"], "participant": ["Yes"]}`,
		"assay.yaml": `
datasets: {cases: {path: cases.jsonl, kind: agent}}
models: {app: {provider: fake}, eyes: {provider: openai, model: any, base_url: "` + server.URL + `"}}
arms: {app: {model: app}}
criteria: {right: {question: Is the bill read correctly, judge: {model: eyes}}}
bases: {policy: {text: Read bills correctly.}}`,
	})
	for want, command := range []string{"run", "judge", "review --model eyes"} {
		runIn(t, dir, strings.Fields(command)...)
		if got := int(shown.Load()); got != want {
			t.Errorf("after assay %s the picture was sent %d times, want %d", command, got, want)
		}
	}
}
