package target_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// service returns the http keys that reach a server which always gives one reply.
func service(t *testing.T, contentType, reply, keys string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply, "FORM", r.PostFormValue("q")))
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf("http: {url: %q, %s}", server.URL, keys)
}

// send gives an arm one message, and returns its steps and what they used.
func send(t *testing.T, arm, file string, setup evidence.Setup, message evidence.Message) ([]evidence.Step, evidence.Usage) {
	t.Helper()
	ctx, meter := call.WithMeter(t.Context())
	session, err := mustBuild(t, arm, file).Open(ctx, setup)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	steps, err := session.Send(ctx, message)
	if err != nil {
		t.Fatal(err)
	}
	return steps, meter.Usage()
}

var hello = evidence.Message{Content: evidence.Text("hello")}

func TestFormsOfRequestAndReply(t *testing.T) {
	const awkward = "a&q=b+c%20"
	const messages = `{"m":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"t","arguments":"{}"}}]},` +
		`{"role":"tool","tool_call_id":"1","content":"r"},{"role":"assistant","content":"done"}]}`
	for _, c := range []struct{ name, contentType, reply, keys, want string }{
		{"form", "text/plain", "FORM", `headers: {Content-Type: application/x-www-form-urlencoded}, body: {q: "{{input}}"}`, "assistant:" + awkward},
		{"NDJSON", "application/x-ndjson", "{\"d\":\"a\"}\r\n\n{\"d\":\" 10\"}\n{\"done\":true}", "answer_path: $.d", "assistant:a 10"},
		{"messages", "application/json", messages, "messages_path: $.m", "tool_call:{} | tool_result:r | assistant:done"},
		{"documents", "application/json", `{"a":"x","s":[7,{"doc_id":8,"score":"0.5"}]}`, "answer_path: $.a, contexts_path: $.s", "retrieval:78 | assistant:x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, mustBuild(t, service(t, c.contentType, c.reply, c.keys), ""), awkward, c.want)
		})
	}
}

func TestAPrivateAuthorityIsTrustedOnlyWhenNamed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	check(t, mustBuild(t, fmt.Sprintf("http: {url: %q, answer_path: input, ca_bundle: %q}", server.URL, bundle), ""), "a", "assistant:a")
	check(t, mustBuild(t, fmt.Sprintf("http: {url: %q}", server.URL), ""), "a", "error:...ca_bundle")
}

func TestReportedUsageIsMetered(t *testing.T) {
	testenv.Program(t, "python3")
	priced := evidence.Usage{Calls: 1, InputTokens: 7, OutputTokens: 3, Cost: 250_000}
	for arm, want := range map[string]evidence.Usage{
		service(t, "application/json", `{"a":"x","u":{"input_tokens":7,"output_tokens":3,"cost_usd":0.25}}`, "answer_path: a, usage_path: u"): priced,
		service(t, "application/json", `{"a":"x","u":{"prompt_tokens":7}}`, "answer_path: a, usage_path: u"):                                  {Calls: 1, Unmetered: 1, InputTokens: 7},
		"python: app.py:f": priced,
	} {
		const file = "def f(x): return {'output': x, 'usage': {'input_tokens': 7, 'output_tokens': 3, 'cost_usd': 0.25}}"
		if _, got := send(t, arm, file, evidence.Setup{}, hello); got != want {
			t.Errorf("%s used %+v, want %+v", arm, got, want)
		}
	}
}

func TestHistoryAndAttachmentsReachTheApplication(t *testing.T) {
	testenv.Program(t, "python3")
	setup := evidence.Setup{History: []evidence.Step{{Kind: evidence.StepUser, Text: "earlier"}, {Kind: evidence.StepAssistant, Text: "reply"}}}
	message := hello
	message.Attachments = []evidence.Attachment{{Name: "a.txt", MediaType: "text/plain", Content: []byte("attached")}}

	const file = "def f(x, c): return {'output': ' '.join(m['content'] for m in c['history']), 'attachments': c['attachments']}"
	steps, _ := send(t, "python: app.py:f", file, setup, message)
	if len(steps) != 2 || steps[0].Text != "earlier reply" || steps[1].Attachment.Digest != evidence.HashBytes([]byte("attached")) {
		t.Errorf("the function gave %+v", steps)
	}
	// The fake model echoes the last message.
	if steps, _ = send(t, `{model: m, prompt: "{{history}} {{input}}"}`, "", setup, message); !strings.Contains(steps[0].Text, "earlier") || !strings.Contains(steps[0].Text, "attached") {
		t.Errorf("the model saw %q", steps[0].Text)
	}
}

func TestEndlessToolCallsAreTheModelsFailure(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Each call is signed with the number of signatures that came back.
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"tool_calls":[{"id":"a","extra_content":"signed","function":{"name":"t","arguments":"%d"}}]}}]}`,
			strings.Count(string(body), "signed"))
	}))
	defer server.Close()
	var spec target.Spec
	if _, err := yamlfile.Parse("arm", []byte("{model: m, max_tool_rounds: 2, tools: [{name: t, result: r}]}"), &spec); err != nil {
		t.Fatal(err)
	}
	calls := call.New(call.Options{})
	records := map[string]model.Spec{"m": {Provider: model.ProviderOpenAI, Model: "m", BaseURL: server.URL}}
	adapter, err := target.New(spec, target.Env{Models: model.NewModels(records, "", calls), Calls: calls})
	if err != nil {
		t.Fatal(err)
	}
	check(t, adapter, "a", "tool_call:0 | tool_result:r | tool_call:1 | tool_result:r | tool_call:2 | timed_out:...max_tool_rounds")
}

func TestForecastCoversEveryTurn(t *testing.T) {
	one := evidence.Case{Input: evidence.Text(strings.Repeat("word ", 80))}
	three := one
	three.Participant = &evidence.Participant{Turns: []string{"b", "c"}}
	model := mustBuild(t, "model: m", "")
	if first, all := model.Forecast(one), model.Forecast(three); first.Calls != 1 || first.InputTokens < 100 || all.Calls != 3 || all.InputTokens < 3*first.InputTokens {
		t.Errorf("one turn: %+v; three: %+v", first, all)
	}
	if got := mustBuild(t, "python: app.py:f", "def f(x): pass").Forecast(three); got != (evidence.Usage{Calls: 3, Unmetered: 3}) {
		t.Errorf("a function's forecast is %+v", got)
	}
}
