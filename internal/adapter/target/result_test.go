package target_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestWhatAFunctionReturnsIsRead(t *testing.T) {
	testenv.Program(t, "python3")
	const source = `
def chat(finish="stop", **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": None, **message}}
    return {"object": "chat.completion", "choices": [choice]}
def chunk(text, finish=None):
    return {"object": "chat.completion.chunk", "choices": [{"delta": {"content": text}, "finish_reason": finish}]}
def said(kind, text, **more):
    return {"type": kind, "content": text, "response_metadata": {}, **more}
direct = [said("human", "q"), said("ai", "Let me see.", tool_calls=[{"id": "1", "name": "find", "args": {}}]), said("tool", "a", tool_call_id="1")]
item = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [{"type": "output_text", "text": "a"}]}
def f(x): return eval(x)
`
	for keys, cases := range map[string][][2]string{
		"": {
			{`chat(content="a")`, "assistant:a"},
			{`{"output": chat(content="a"), "retrieved": ["d1"]}`, "retrieval:d1 | assistant:a"},
			{`chat(tool_calls=[{"id": "1", "function": {"name": "pay", "arguments": "{}"}}])`, "tool_call:{}"},
			{`chat("content_filter", content="a")`, "assistant:a | refused:...refused"},
			{`iter([chunk("a"), chunk("b", "stop")])`, "assistant:ab"},
			{`{**chat(content="a")["choices"][0], "index": 0}`, "assistant:a"},
			{`[{"type": "reasoning", "id": "r", "summary": []}, item]`, "assistant:a"},
			{`[{"type": "phone_call", "id": "1"}]`, `assistant:[{"id":"1","type":"phone_call"}]`},
			{`[said("human", "q"), said("ai", "a")]`, "assistant:a"},
			{`{"messages": direct}`, "assistant:Let me see. | tool_call:{} | tool_result:a | assistant:a"},
			{`iter([{"node": {"messages": [m]}} for m in direct])`, "assistant:a"},
			{`iter(direct + [said("ai", "b")])`, "assistant:b"},
			{`iter([chunk("a")])`, "assistant:a | crashed:the reply was cut short"},
			{`iter([{"t": "a"}])`, "crashed:a generator must yield text...answer_path"},
			{`{"output": iter([{"t": "a"}])}`, "crashed:a generator must yield text...answer_path"},
			{`{"text": "a", "content": "b"}`, `assistant:{"content":"b","text":"a"}`},
			{`{"role": "assistant", "content": "a", "sure": 1}`, `assistant:{"content":"a","role":"assistant","sure":1}`},
			{`[{"type": "text", "text": "a", "page": 1}]`, `assistant:[{"page":1,"text":"a","type":"text"}]`},
		},
		", answer_path: $.t, contexts_path: '$.docs[*]'": {
			{`{"t": "a", "docs": [{"id": "d1"}], "state": 3}`, "retrieval:d1 | assistant:a"},
			{`{"t": "a", "docs": []}`, "retrieval: | assistant:a"},
			{`{"t": "a", "output": "b"}`, "assistant:a"},
			{`{"t": "a", "tool_calls": [{"name": "pay", "arguments": {}}]}`, "tool_call:{} | assistant:a"},
			{`{"t": "a", "tool_calls": 2, "usage": "much"}`, "assistant:a"},
			{`{"t": chat(content="a")}`, "assistant:a"},
			{`{"t": iter([chunk("a"), chunk("b", "stop")])}`, "assistant:ab"},
			{`'{"t": "a"}'`, "assistant:a"},
			{`iter([{"t": "a"}, {"step": 1}, {"t": "b"}])`, "assistant:ab"},
			{`{"t": "a", "error": "boom"}`, "assistant:a | crashed:boom"},
			{`{"error": "boom"}`, "crashed:boom"},
			{`{"answer": "a"}`, "error:...the answer_path $.t matches nothing in the reply, which is {answer: text}"},
		},
	} {
		adapter := mustBuild(t, "{python: 'app.py:f'"+keys+"}", source)
		for _, c := range cases {
			check(t, adapter, c[0], c[1])
		}
	}
}

func TestAReplyAloneDoesNotShowThatNoToolWasCalled(t *testing.T) {
	testenv.Program(t, "python3")
	const source = `def f(x): return {"role": "assistant", "content": "a", "tool_calls": []}`
	session := testenv.Must(mustBuild(t, "python: app.py:f", source).Open(t.Context(), evidence.Setup{}))
	testenv.Must(session.Send(t.Context(), evidence.Message{Content: evidence.Text("q")}))
	if session.(evidence.Reporter).Reported().ToolCalls {
		t.Error("one message was taken for all the tool calls")
	}
}

func TestOptionsAndSecondParameters(t *testing.T) {
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	const (
		python, javaScript = "python: 'app.py:f'", "javascript: app.mjs"
		tone               = ", options: {tone: dry}"
		misfit             = "error:cannot use...would be given the context"
	)
	for _, c := range [][3]string{
		{python + tone, "def f(x, tone, context): return tone + context['namespace']", "assistant:dryns"},
		{python + tone, "def f(x, c, **more): return more['tone'] + c['namespace']", "assistant:dryns"},
		{python + tone, "def f(x, tune='a'): pass", "error:cannot use...no option tone. Its parameters after the first are: tune"},
		{python + tone, "def f(x, tone, k): pass", "error:cannot use...nothing gives its parameter k a value"},
		{python, "def f(x, chat_history): pass", misfit},
		{python, "def f(x, context: 'list[str] | None'): pass", misfit},
		{python, "def f(x, context: str = 'own'): return context", "assistant:own"},
		{python, "def f(x, user: dict): return user['namespace']", "assistant:ns"},
		{javaScript + tone, "export default (x, {tone, namespace} = {}, all) => tone + namespace + all.tone", "assistant:drynsdry"},
		{javaScript + tone, "export default (x, tone = 'a') => tone", "error:cannot use...no parameter for options"},
		{javaScript, "export default async function (x /* a, b) */, topK) {}", misfit},
	} {
		t.Run(c[1], func(t *testing.T) {
			t.Parallel()
			check(t, mustBuild(t, "{"+c[0]+"}", c[1]), "q", c[2])
		})
	}
}

func TestMisplacedKeysOfFunctions(t *testing.T) {
	for arm, want := range map[string]string{
		`{model: m, options: {a: 1}}`:                  "options apply only",
		`{python: "app.py:f", options: [1]}`:           "give each option a name",
		`{python: "app.py:f", answer_path: "$.["}`:     "write a path",
		`{http: {url: "http://a/"}, answer_path: $.a}`: "inside http",
		`{model: m, env_file: .env}`:                   "applies only to a function",
		`{python: "app.py:f", env_file: .env}`:         "there is no file .env",
	} {
		if _, err := build(t, arm, "def f(x): pass"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arm, err, want)
		}
	}
}
