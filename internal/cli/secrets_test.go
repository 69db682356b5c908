package cli_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const echoingProject = `
datasets: {d: {path: cases.jsonl}}
models:
  echo: {provider: openai, model: m, base_url: URL/chat, api_key_env: APP_KEY}
  broken: {provider: anthropic, model: m, base_url: URL/500, api_key_env: APP_KEY}
arms:
  model: {model: echo}
  refused: {model: broken}
  python: {python: "app.py:answer"}
  javascript: {javascript: "app.mjs:answer"}
  command: {command: [python3, -c, "import os; print('key=' + os.environ['APP_KEY'])"], plain: true}
  http: {http: {url: URL/chat, headers: {Authorization: "Bearer ${APP_KEY}"}}}
  crashing: {http: {url: URL/500, headers: {Authorization: "Bearer ${APP_KEY}"}}}
criteria:
  model: {question: "Is it right?", judge: {model: echo}}
  python: {judge: {python: "app.py:grade"}}
  javascript: {judge: {javascript: "app.mjs:grade"}}
run: {retries: 0}
`

func TestAnEchoedKeyIsInNoFileAndNoOutput(t *testing.T) {
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/500") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"You sent %s\nVerdict: PASS"}}]}`, r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"))
	}))
	t.Cleanup(server.Close)
	for _, key := range []string{"sk-sentinel-0123456789", "zq7x", "hunter"} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
				"assay.yaml":  strings.ReplaceAll(echoingProject, "URL", server.URL),
				"cases.jsonl": testenv.Lines(2, `{"input": "%d"}`),
				"app.py": `import os
KEY = os.environ["APP_KEY"]
def answer(x):
    if x == "1": raise ValueError(KEY)
    return "token=" + KEY
def grade(view): raise ValueError(KEY)`,
				"app.mjs": `const said = "Bearer " + process.env.APP_KEY
export const answer = () => said
export const grade = () => ({verdict: "FAIL", reason: said})`,
			})
			var seen []byte
			for _, command := range []string{"eval", "export", "report --json", "show python --all"} {
				cmd := exec.CommandContext(t.Context(), "assay", strings.Fields(command)...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "APP_KEY="+key)
				output, _ := cmd.CombinedOutput() // the broken arms make the runs incomplete
				seen = append(seen, output...)
			}
			if n := bytes.Count(seen, []byte("${APP_KEY}")); n < 20 {
				t.Fatalf("the key was echoed only %d times:\n%s", n, seen)
			}
			err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := os.ReadFile(path)
				seen = append(seen, content...)
				return err
			})
			if at := bytes.Index(seen, []byte(key)); err != nil || at >= 0 {
				t.Errorf("%v: the key is in %q", err, seen[max(at-200, 0):at+len(key)])
			}
		})
	}
}
