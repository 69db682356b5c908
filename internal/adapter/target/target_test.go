package target_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dev/manual"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const models = `m: {provider: fake, script: [{last: rude, refusal: "no"}, {last: pay, tool_call: {name: send, arguments: {to: Bo}}}]}`

// build makes an arm in a project that holds one file under several names, and redacts card numbers.
func build(tb testing.TB, arm, file string) (*target.Adapter, error) {
	tb.Helper()
	dir := tb.TempDir()
	for _, name := range []string{"app.py", "app.mjs", "p.txt"} {
		testenv.WriteFile(tb, dir, name, file)
	}
	var spec target.Spec
	var records map[string]model.Spec
	_, armErr := yamlfile.Parse("arm", []byte(arm), &spec)
	_, modelsErr := yamlfile.Parse("models", []byte(models), &records)
	redactor, err := redact.New(redact.Spec{Patterns: []string{`\d{4} \d{4}`}}, dir)
	if err := errors.Join(armErr, modelsErr, err); err != nil {
		tb.Fatal(err)
	}
	calls := call.New(call.Options{Redactor: redactor})
	return target.New(spec, target.Env{Dir: dir, Models: model.NewModels(records, dir, calls), Calls: calls, Concurrency: 64})
}

func mustBuild(tb testing.TB, arm, file string) *target.Adapter {
	tb.Helper()
	adapter, err := build(tb, arm, file)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = adapter.Close() })
	return adapter
}

// converse holds one execution, and returns its steps and errors on one line.
func converse(tb testing.TB, adapter *target.Adapter, turns ...string) string {
	tb.Helper()
	session, err := adapter.Open(tb.Context(), evidence.Setup{Namespace: "ns"})
	if err != nil {
		return err.Error()
	}
	defer func() { _ = session.Close() }()
	var events []string
	for _, turn := range turns {
		steps, err := session.Send(tb.Context(), evidence.Message{Content: evidence.Text(turn)})
		for _, step := range steps {
			events = append(events, fmt.Sprint(step.Kind, ":", step.Text, step.Arguments))
			for _, document := range step.Documents {
				events[len(events)-1] += document.ID
			}
		}
		if failure, ok := errors.AsType[*evidence.Failure](err); ok {
			events = append(events, string(failure.Status)+":"+failure.Message)
		} else if err != nil {
			events = append(events, "error:"+err.Error())
		}
	}
	return strings.Join(events, " | ")
}

// check compares a conversation with want, in which ... stands for any text.
func check(t *testing.T, adapter *target.Adapter, turns, want string) {
	t.Helper()
	for range 2 { // the second execution must inherit nothing from the first
		got := converse(t, adapter, strings.Split(turns, "|")...)
		start, end, loose := strings.Cut(want, "...")
		if got != want && (!loose || !strings.HasPrefix(got, start) || !strings.Contains(got, end)) {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}

func TestConversations(t *testing.T) {
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	const python = "python: app.py:f"
	for _, c := range []struct{ name, arm, file, turns, want string }{
		{"prompt", "{model: m, prompt_file: p.txt}", "Say {{input}}\r\n", "{{a}}|b", "assistant:Say {{a}} | assistant:b"},
		{"chat", "{model: m, prompt: [{role: system, content: Be brief}]}", "", "a", "assistant:a"},
		{"refusal", "model: m", "", "rude", "refused:no"},
		{"tools", `{model: m, tools: [{name: send, result: "sent to {{arguments.to}}"}]}`, "", "pay", `tool_call:{"to":"Bo"} | tool_result:sent to Bo | assistant:sent to Bo`},
		{"state", python, "def f(x, c):\n c['state']['all'] = c['state'].get('all', '') + x\n return c['state']['all'] + str(len(c['messages']))", "a|b", "assistant:a1 | assistant:ab3"},
		{"returned state", "javascript: app.mjs", "export default (x, c) => ({output: c.state.last ?? c.namespace, state: {last: x}})", "a|b", "assistant:ns | assistant:a"},
		{"echoed messages", python, "def f(x, c): return {'output': 'ok', 'retrieved': ['d1'], 'messages': c['messages'] + [{'role': 'assistant', 'content': 'ok'}]}", "a|a", "retrieval:d1 | assistant:ok | retrieval:d1 | assistant:ok"},
		{"structured", python, "def f(x): return {'label': x}", "a", `assistant:{"label":"a"}`},
		{"exception", python, "def f(x): return 1 / 0", "a", `crashed:Traceback...File "app.py", line 1`},
		{"nothing", python, "def f(x): pass", "a", "crashed:the application returned no answer"},
		{"hang", "{python: 'app.py:f', timeout: 100ms}", "import time\ndef f(x): time.sleep(60)", "a", "timed_out:...100ms"},
		{"import", python, "from absent import f", "a", "error:cannot use app.py:f...absent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			check(t, mustBuild(t, c.arm, c.file), c.turns, c.want)
		})
	}
}

func serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	reply := string(body)
	switch r.URL.Path {
	case "/query":
		reply = r.URL.Query().Get("q") + r.Header.Get("Authorization")
	case "/cookie":
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1", Secure: false, HttpOnly: true})
		reply = "got " + r.Header.Get("Cookie")
	case "/stream":
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: {\"d\":\"a \"}\n\ndata: {\"d\":\"b\"}\n\ndata: {\"calls\":[{\"name\":\"t\",\"args\":1}]}\n\n"
	case "/hang":
		<-r.Context().Done()
	case "/500":
		w.WriteHeader(http.StatusInternalServerError)
	case "/503":
		w.WriteHeader(http.StatusServiceUnavailable)
	case "/404":
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, reply)
}

func TestHTTP(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()
	t.Setenv("APP_KEY", "sentinel-98765")
	const awkward = "a\"\\\n&b=${APP_KEY} {{seed}}#"
	for _, c := range []struct{ name, path, keys, turns, want string }{
		{"by value", "/", `body: {q: "{{input}}", s: [d1]}, answer_path: $.q, contexts_path: "$.s[*]"`, awkward, "retrieval:d1 | assistant:" + awkward},
		{"JSON in a string", "/", `body: '{"q":"{{input}}"}', answer_path: q`, awkward, "assistant:" + awkward},
		{"query", "/query?q={{input}}", "", awkward, "assistant:" + awkward},
		{"echoed key", "/query", `headers: {Authorization: "Bearer ${APP_KEY}"}`, "a", "assistant:Bearer ${APP_KEY}"},
		{"redacted", "/query?q={{input}}", "", "card 1234 5678", "assistant:card [REDACTED]"},
		{"messages", "/", `body: {m: "{{messages}}"}, answer_path: "$.m[0].content"`, "1234 5678|b", "assistant:[REDACTED] | assistant:[REDACTED]"},
		{"cookies", "/cookie", "", "a|b", "assistant:got  | assistant:got seen=1"},
		{"stream", "/stream", "answer_path: $.d, tool_calls_path: $.calls", "a", "tool_call:1 | assistant:a b"},
		{"wrong path", "/", "answer_path: $.answer", "a", "error:...which is {input: text}"},
		{"its own fault", "/500", "", "a", "crashed:HTTP 500..."},
		{"timeout", "/hang", "timeout: 300ms", "a", "timed_out:...300ms"},
		{"unavailable", "/503", "", "a", "error:...HTTP 503"},
		{"wrong address", "/404", "", "a", "error:...check the url"},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, mustBuild(t, fmt.Sprintf("http: {url: %q, %s}", server.URL+c.path, c.keys), ""), c.turns, c.want)
		})
	}
}

type panicky struct{ io.Closer }

func (panicky) Open(context.Context, evidence.Setup) (evidence.Session, error) {
	return panicky{io.NopCloser(nil)}, nil
}
func (panicky) Send(context.Context, evidence.Message) ([]evidence.Step, error) { panic("oops") }

func TestPanicInRegisteredAdapterIsItsFailure(t *testing.T) {
	target.Register("panicky", func(evidence.Value) (evidence.Target, error) { return panicky{io.NopCloser(nil)}, nil })
	check(t, mustBuild(t, "adapter: panicky", ""), "a", "crashed:panic: oops")
}

type parrot struct{ io.Closer }

func (p parrot) Open(context.Context, evidence.Setup) (evidence.Session, error) { return p, nil }
func (parrot) Send(_ context.Context, m evidence.Message) ([]evidence.Step, error) {
	return []evidence.Step{{Kind: evidence.StepAssistant, Text: m.Content.String()}}, nil
}

func TestARegisteredAdapterIsGivenRedactedText(t *testing.T) {
	target.Register("parrot", func(evidence.Value) (evidence.Target, error) { return parrot{io.NopCloser(nil)}, nil })
	check(t, mustBuild(t, "adapter: parrot", ""), "card 1234 5678", "assistant:card [REDACTED]")
	check(t, mustBuild(t, "{adapter: parrot, unredacted: true}", ""), "card 1234 5678", "assistant:card 1234 5678")
}

func TestMistakes(t *testing.T) {
	for arm, want := range map[string]string{
		`{model: m, prompt: "{{inptu}}"}`:     `did you mean "input"`,
		`{model: m, prompt: "{{reference}}"}`: "sees only the case",
		`{model: m, python: "app.py:f"}`:      "calls one thing",
		`{python: "app.py:f", prompt: x}`:     "goes with model",
		`python: ap.py:f`:                     "no file ap.py",
		`http: {url: "http://{{input}}/"}`:    "after the host",
	} {
		if _, err := build(t, arm, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arm, err, want)
		}
	}
	if mustBuild(t, `{model: m, prompt: "{{input.plan}}"}`, "").Check(evidence.Case{Input: evidence.Text("a")}) == nil {
		t.Error("a case without the variable passed the check")
	}
}

func TestBehaviourIDs(t *testing.T) {
	for want, arms := range map[string][]string{
		"87d9a7aeaffa": {`{model: m, prompt: "Say {{input}}"}`, "{model: m, prompt_file: p.txt}"},
		"7a18555f0740": {"python: app.py:f", `{python: "app.py:f", timeout: 1s}`},
		"63ae9daf4d1e": {`{python: "app.py:f", unredacted: true}`},
		"0d57b794e846": {`http: {url: "http://localhost/a"}`, `http: {url: "http://localhost/a", method: post, timeout: 1s}`},
	} {
		for _, arm := range arms {
			file := "Say {{input}}\n"
			if strings.Contains(arm, "python") {
				file = "def f(x): pass\n"
			}
			if got := mustBuild(t, arm, file).Behaviour.Short(); got != want {
				t.Errorf("%s: got %s, want %s", arm, got, want)
			}
		}
	}
}

func TestManualExamples(t *testing.T) {
	testenv.Program(t, "python3")
	programs := manual.Read(t, "docs/connect.md").Code("python")
	check(t, mustBuild(t, "python: app.py:answer", programs[1]), "a|b", "retrieval:faq-3 | assistant:Question 1: a | retrieval:faq-3 | assistant:Question 2: b")
	check(t, mustBuild(t, "command: [python3, app.py]", programs[2]), "a|b", "assistant:A | assistant:B")
}

func BenchmarkTrivialPython(b *testing.B) {
	testenv.Program(b, "python3")
	adapter := mustBuild(b, "python: app.py:f", "import os\ndef f(x): return str(os.getpid())")
	var processes sync.Map
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			processes.Store(converse(b, adapter, "hello"), true)
		}
	})
	count := 0.0
	for range processes.Range {
		count++
	}
	b.ReportMetric(count, "processes")
}
