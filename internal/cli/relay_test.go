package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const relayedRoles = `
const ask = async (role) => {
  const body = JSON.stringify({ model: "own", messages: [{ role: "user", content: role }] });
  const reply = await fetch("%s/" + role + "/chat/completions", { method: "POST", body });
  return reply.ok ? (await reply.json()).choices[0].message.content : "FAIL";
};
export const target = () => ask("target");
export const judge = () => ask("judge");
export const participant = async ({ messages }) => (messages.length < 3 ? ask("participant") : null);
`

// Each function turns a failed call into FAIL, so only the relay can tell an outage.
func TestTargetsJudgesAndParticipantsAreRelayed(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "node")
	var down atomic.Value
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"PASS"},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`)
	}))
	defer provider.Close()
	p := &libraryProject{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"app.mjs":     fmt.Sprintf(relayedRoles, provider.URL),
		"cases.jsonl": `{"input": "Hello", "participant": {"goal": "Chat"}}`,
		"assay.yaml": fmt.Sprintf(`
datasets: {chats: {path: cases.jsonl, kind: agent}}
models: {own: {provider: openai, model: own, base_url: %q, price: {input: 1, output: 10}}}
environments: {desk: {participant: {javascript: "app.mjs:participant"}}}
arms: {bot: {javascript: "app.mjs:target", environment: desk}}
criteria: {good: {question: "Is it good?", judge: {javascript: "app.mjs:judge"}}}
run: {retries: 0}`, provider.URL),
	})}

	// The target takes two turns, and the participant and the judge each make one call.
	// The participant's last turn makes none and reports nothing, so it is unmetered.
	if run := p.evaluate(0); run.Spent != 0.0008 || run.Usage.Unmetered > 1 {
		t.Errorf("got %+v, want four calls at $0.0002", run)
	}
	for _, role := range []string{"target", "judge", "participant"} {
		down.Store("/" + role + "/chat/completions")
		if report := p.run(2, "eval", "--fresh"); !bytes.Contains(report, []byte("503")) {
			t.Errorf("with the model of the %s down:\n%s", role, report)
		}
	}
}

const handedOnInPython = `
import asyncio, queue, threading, requests
from concurrent.futures import Future, ThreadPoolExecutor

def ask(n):
    return requests.post("%s/chat/completions", json={"model": "own", "messages": [], "seed": int(n)}).json()["id"]

pool, jobs, workers = ThreadPoolExecutor(2), queue.Queue(), []

def in_thread(n):
    result = Future()
    thread = threading.Thread(target=lambda: result.set_result(ask(n)))
    thread.start()
    thread.join()
    return result.result()

async def in_pool(n):
    return await asyncio.get_running_loop().run_in_executor(pool, ask, n)

def work():
    for n, result in iter(jobs.get, None):
        result.set_result(ask(n))

def in_queue(n):
    if not workers:
        workers.append(threading.Thread(target=work, daemon=True))
        workers[0].start()
    result = Future()
    jobs.put((n, result))
    return result.result()
`

const handedOnInJavaScript = `
const ask = async (n) => {
  const body = JSON.stringify({ model: "own", messages: [], seed: Number(n) });
  return (await (await fetch("%s/chat/completions", { method: "POST", body })).json()).id;
};
const waiting = [];
let active = 0;
const next = () => {
  if (active >= 2 || waiting.length === 0) return;
  const [n, resolve] = waiting.shift();
  active++;
  ask(n).then((id) => { active--; next(); resolve(id); });
};
export const limited = (n) => new Promise((resolve) => { waiting.push([n, resolve]); next(); });
`

// Case n uses n tokens, so a call that is put down to another case shows in its cost.
func TestCallsOfASharedProcessAreNeverPutDownToAnotherCase(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Seed int `json:"seed"`
		}
		_ = json.UnmarshalRead(r.Body, &asked) // a bad request shows in the cost
		time.Sleep(20 * time.Millisecond)      // so that cases tend to overlap
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"%d","choices":[{"message":{"content":"."},"finish_reason":"stop"}],"usage":{"prompt_tokens":%[1]d,"completion_tokens":0}}`, asked.Seed)
	}))
	t.Cleanup(provider.Close)
	for _, target := range []string{"python: app.py:in_thread", "python: app.py:in_pool", "python: app.py:in_queue", "javascript: app.mjs:limited"} {
		t.Run(target[strings.LastIndex(target, ":")+1:], func(t *testing.T) {
			if strings.HasPrefix(target, "python") {
				needPythonModule(t, "requests")
			} else {
				testenv.Program(t, "node")
			}
			const cases = 12
			p := &libraryProject{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
				"app.py": fmt.Sprintf(handedOnInPython, provider.URL), "app.mjs": fmt.Sprintf(handedOnInJavaScript, provider.URL),
				"cases.jsonl": testenv.Lines(cases, `{"input": "1%d"}`),
				"assay.yaml": fmt.Sprintf(`
datasets: {numbers: {path: cases.jsonl}}
models: {own: {provider: openai, model: own, base_url: %q, price: {input: 1000000, output: 0}}}
arms: {app: {shared: true, %s}}
criteria: {said: {judge: {contains: "1"}}}
run: {concurrency: 4}`, provider.URL, target),
			})}
			p.evaluate(0)
			rows := 0
			for line := range bytes.Lines(p.run(0, "export", "--format", "jsonl")) {
				var row struct {
					Input  string  `json:"input"`
					Output string  `json:"output"`
					Cost   float64 `json:"cost_usd"`
				}
				testenv.Check(t, json.Unmarshal(line, &row))
				if row.Output != row.Input || fmt.Sprint(row.Cost) != row.Input {
					t.Errorf("got %+v", row)
				}
				rows++
			}
			if rows != cases {
				t.Errorf("%d cases have a trace, want %d", rows, cases)
			}
		})
	}
}

// In both modules the first case leaves work behind, which acts once the next has begun in its process.
const leftBehindInPython = `
import asyncio, threading, requests

def ask():
    requests.post("%s/chat/completions", json={"model": "own", "messages": []})

waiting = []

def thread(text):
    ask()
    for begun, left in waiting:
        begun.set()
        left.join()
    begun = threading.Event()
    waiting[:] = [(begun, threading.Thread(target=lambda: begun.wait() and ask(), daemon=True))]
    waiting[0][1].start()
    return text

async def later(begun):
    await begun.wait()
    ask()

async def task(text):
    ask()
    for begun, left in waiting:
        begun.set()
        await left
    begun = asyncio.Event()
    waiting[:] = [(begun, asyncio.create_task(later(begun)))]
    return text
`

const leftBehindInJavaScript = `
const ask = () => fetch("%s/chat/completions", { method: "POST", body: '{"model": "own", "messages": []}' });
let begin, left;
const leaving = (work) => async (text) => {
  await ask();
  begin?.();
  await left;
  left = new Promise((go) => (begin = go)).then(work);
  return text;
};
export const promise = leaving(ask);
export const exception = leaving(() => new Promise(() => setTimeout(() => { throw new Error("late"); })));
`

func TestWorkThatACaseLeftBehindIsNotPutDownToTheNext(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"a"},"finish_reason":"stop"}],"usage":{"prompt_tokens":1,"completion_tokens":0}}`)
	}))
	t.Cleanup(provider.Close)
	for _, target := range []string{"python: app.py:thread", "python: app.py:task", "javascript: app.mjs:promise", "javascript: app.mjs:exception"} {
		t.Run(target[strings.LastIndex(target, ":")+1:], func(t *testing.T) {
			if strings.HasPrefix(target, "python") {
				needPythonModule(t, "requests")
			} else {
				testenv.Program(t, "node")
			}
			p := &libraryProject{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
				"app.py": fmt.Sprintf(leftBehindInPython, provider.URL), "app.mjs": fmt.Sprintf(leftBehindInJavaScript, provider.URL),
				"cases.jsonl": testenv.Lines(3, `{"input": "%d"}`),
				"assay.yaml": fmt.Sprintf(`
datasets: {numbers: {path: cases.jsonl}}
models: {own: {provider: openai, model: own, base_url: %q, price: {input: 1000000, output: 0}}}
arms: {app: {%s}}
criteria: {one_call: {judge: {expr: cost_usd == 1}}}
run: {concurrency: 1}`, provider.URL, target),
			})}
			// The fourth call is that of the try that was disturbed.
			report := strings.Join(strings.Fields(string(p.run(0, "eval"))), " ")
			for _, want := range []string{`"one_call" in 100%`, "$4.00", "So 1 case had to start again"} {
				if !strings.Contains(report, want) || strings.Contains(report, "participant") {
					t.Errorf("the report lacks %q, or speaks of a participant:\n%s", want, report)
				}
			}
		})
	}
}
