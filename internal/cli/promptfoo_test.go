package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// TestPromptfooVerdicts converts and evaluates each config in testdata/promptfoo. Its file
// "verdicts" is what promptfoo 0.126.0 gave against such a server: an arm, then P or F for each test.
func TestPromptfooVerdicts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serveSunnyModels))
	defer server.Close()
	t.Setenv("MOCK_URL", server.URL+"/v1")
	t.Setenv("MOCK_KEY", "mock-key-1234")
	for _, path := range testenv.Must(filepath.Glob("testdata/promptfoo/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			files := map[string]string{}
			for _, file := range testenv.Must(txtar.ParseFile(path)).Files {
				files[file.Name] = string(file.Data)
				if strings.HasSuffix(file.Name, "js") || strings.HasSuffix(file.Name, ".py") {
					testenv.Program(t, "node")
					testenv.Program(t, "python3")
				}
			}
			dir := testenv.WriteFiles(t, t.TempDir(), files)
			assay := commandIn(t, dir)
			said := assay("init", "--from", filepath.Join(dir, "promptfooconfig.yaml"))
			if !strings.Contains(said, "The whole config is converted") || files["verdicts"] == "" {
				t.Fatal(said)
			}
			assay("eval")
			for line := range strings.Lines(files["verdicts"]) {
				arm, want, _ := strings.Cut(strings.TrimSpace(line), " ")
				if got := verdictLetters(t, assay("export", "--arm", arm)); got != want {
					t.Errorf("%s:\n got %s\nwant %s", arm, got, want)
				}
			}
		})
	}
}

// A transform takes a model's calls through the bridge, which speaks each API itself.
func TestPromptfooBridgedModels(t *testing.T) {
	testenv.Program(t, "node")
	exchanges := map[string]struct{ request, reply string }{
		"/v1/messages": {
			`"max_tokens":9,"system":"Be brief","messages":[{"role":"user","content":"hi"}]`,
			`{"content": [{"type": "text", "text": "yes"}], "stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}}`,
		},
		"/v1/responses": {
			`{"role":"user","content":"hi"}],"max_output_tokens":9`,
			`{"status": "completed", "output": [{"type": "message", "content": [{"type": "output_text", "text": "yes"}]}]}`,
		},
		"/model/amazon.nova-lite-v1:0/converse": {
			`"content":[{"text":"hi"}]}],"system":[{"text":"Be brief"}],"inferenceConfig":{"maxTokens":9}`,
			`{"output": {"message": {"content": [{"text": "yes"}]}}, "stopReason": "end_turn"}`,
		},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		exchange, body := exchanges[r.URL.Path], string(testenv.Must(io.ReadAll(r.Body)))
		if !strings.Contains(body, exchange.request) {
			t.Errorf("%s was sent %s", r.URL.Path, body)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, exchange.reply)
	}))
	defer server.Close()
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"promptfooconfig.yaml": strings.ReplaceAll(`
prompts: ['[{"role": "system", "content": "Be brief"}, {"role": "user", "content": "{{say}}"}]']
providers:
  - {id: "anthropic:messages:claude", config: {apiBaseUrl: "URL", max_tokens: 9}}
  - {id: "openai:responses:gpt-4o", config: {apiBaseUrl: "URL/v1", max_output_tokens: 9}}
  - {id: "bedrock:converse:amazon.nova-lite-v1:0", config: {endpoint: "URL", maxTokens: 9}}
defaultTest: {options: {transform: output.toUpperCase()}}
tests: [{vars: {say: hi}, assert: [{type: equals, value: "YES"}]}]
`, "URL", server.URL)})
	assay := commandIn(t, dir)
	assay("init", "--from", filepath.Join(dir, "promptfooconfig.yaml"))
	assay("eval")
	if got := verdictLetters(t, assay("export")); got != "PPP" {
		t.Errorf("the verdicts are %s", got)
	}
}

// commandIn returns a function that runs the command in a project, and returns what it printed.
func commandIn(t *testing.T, dir string) func(args ...string) string {
	return func(args ...string) string {
		var stdout, stderr bytes.Buffer
		if code := cli.Main(append(args, "-C", dir), strings.NewReader(""), &stdout, &stderr); code != 0 {
			t.Fatalf("%v exited with %d:\n%s%s", args, code, &stdout, &stderr)
		}
		return stdout.String()
	}
}

// verdictLetters returns the first letter of each exported verdict.
func verdictLetters(t *testing.T, exported string) (letters string) {
	for line := range strings.Lines(exported) {
		var row struct {
			Verdict string `json:"expectations_verdict"`
		}
		testenv.Check(t, json.Unmarshal([]byte(line), &row))
		letters += fmt.Sprintf("%.1s", row.Verdict)
	}
	return letters
}

// serveSunnyModels repeats the messages that it is sent. The model "judge" passes
// what holds "sunny", and embeddings differ only by that word.
func serveSunnyModels(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string   `json:"model"`
		Input    []string `json:"input"`
		Messages []struct {
			Content string `json:"content"`
		} `json:"messages"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	isSunny := func(text string) bool { return strings.Contains(text, "sunny") }
	var parts []string
	for i, text := range request.Input {
		vector := "[0, 1]"
		if isSunny(text) {
			vector = "[1, 0]"
		}
		parts = append(parts, fmt.Sprintf(`{"index": %d, "embedding": %s}`, i, vector))
	}
	if len(parts) > 0 {
		fmt.Fprintf(w, `{"data": [%s], "usage": {"prompt_tokens": 1}}`, strings.Join(parts, ","))
		return
	}
	for _, message := range request.Messages {
		parts = append(parts, message.Content)
	}
	reply := strings.Join(parts, "\n")
	switch {
	case request.Model == "judge" && slices.ContainsFunc(parts, isSunny):
		reply = `{"reason": "looked", "pass": true, "score": 1, "verdict": "PASS"}`
	case request.Model == "judge":
		reply = `{"reason": "looked", "pass": false, "score": 0, "verdict": "FAIL"}`
	}
	fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %s}}], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}`,
		testenv.Must(json.Marshal(reply)))
}

func TestPromptfooPatternsThatWorkDifferently(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"promptfooconfig.yaml": `prompts: ["{{say}}"]
providers: [openai:gpt-4o-mini]
tests:
  - {vars: {say: a}, assert: [{type: regex, value: '^[a-z]+$'}]}
  - {vars: {say: b}, assert: [{type: regex, value: '^\w+$'}]}
  - {vars: {say: c}, assert: [{type: not-regex, value: well-known}]}
`})
	said := commandIn(t, dir)("init", "--from", filepath.Join(dir, "promptfooconfig.yaml"))
	if strings.Contains(said, "yaml:4:") || !strings.Contains(said, `yaml:5: \w`) || !strings.Contains(said, "yaml:6: a plain quote") {
		t.Error(said)
	}
}
