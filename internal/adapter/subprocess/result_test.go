package subprocess_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestPythonResultsAreWhole(t *testing.T) {
	const source = `
import concurrent.futures, dataclasses, io
async def later(x): return x
async def words():
    yield "a"
    yield "b"
def broken():
    yield "a"
    raise KeyError("half")
@dataclasses.dataclass
class Result:
    output: object
    retrieved: object
def f(x): return eval(x)
`
	pool := open(t, subprocess.Spec{Python: "a.py:f"}, testenv.WriteFiles(t, t.TempDir(), map[string]string{"a.py": source}), 1)
	for _, c := range [][3]string{
		{`later(later("a"))`, "result", "a"},
		{`{"output": later("a"), "deep": [{"x": words()}]}`, "result", `{"deep":[{"x":"ab"}],"output":"a"}`},
		{`Result(words(), iter(["a", "b"]))`, "result", `{"output":"ab","retrieved":["a","b"]}`},
		{`{"output": io.BytesIO(b"ab"), "tool_calls": iter([])}`, "result", `{"output":"ab","tool_calls":[]}`},
		{`concurrent.futures.ThreadPoolExecutor().submit(str, "ab")`, "result", "ab"},
		{`{"output": "NaN", "scores": [float("nan"), -float("inf")]}`, "result", `{"output":"NaN","scores":[null,null]}`},
		{`{"error": KeyError("k")}`, "result", `KeyError: 'k'`},
		{`KeyError("lost")`, "raised", "lost"},
		{`{"output": later(KeyError("lost"))}`, "raised", "lost"},
		{`{"output": KeyError("lost")}`, "raised", "lost"},
		{`{"deep": [broken()]}`, "raised", "half"},
		{`{"output": iter([{}])}`, "result", `{"output":{"_events":[{}]}}`},
		{`float("nan")`, "raised", "NaN has no JSON form"},
	} {
		expect(t, pool, c[0], c[1], c[2])
	}
}

func TestJavaScriptResultsAreWhole(t *testing.T) {
	const source = `
import { Readable } from "node:stream";
async function* words() { yield "a"; yield "b"; }
async function* broken() { yield "a"; throw new Error("half"); }
class Hidden { #text = "a"; get text() { return this.#text; } }
export const f = (x) => eval("(" + x + ")");
`
	pool := open(t, subprocess.Spec{JavaScript: "a.mjs:f"}, testenv.WriteFiles(t, t.TempDir(), map[string]string{"a.mjs": source}), 1)
	for _, c := range [][3]string{
		{`{output: Promise.resolve("a"), deep: [new Map([["x", words()]])]}`, "result", `{"deep":[{"x":"ab"}],"output":"a"}`},
		{`{output: new Response("é").body, retrieved: words()}`, "result", `{"output":"é","retrieved":["a","b"]}`},
		{`Readable.from(["a", "b"])`, "result", "ab"},
		{`Response.json({output: "a"})`, "result", `{"output":"a"}`},
		{`{output: "a", score: NaN, at: new Date(0)}`, "result", `{"at":"1970-01-01T00:00:00.000Z","output":"a","score":null}`},
		{`{output: undefined}`, "result", `{"output":null}`},
		{`{error: new Error("lost")}`, "result", "Error: lost"},
		{`{a: new Promise(() => {}), b: Promise.reject(new Error("half"))}`, "raised", "half"},
		{`new Error("lost")`, "raised", "lost"},
		{`{output: new Error("lost")}`, "raised", "lost"},
		{`{output: "a", tool_calls: [{output: new Error("lost")}]}`, "result", "Error: lost"},
		{`{deep: [broken()]}`, "raised", "half"},
		{`new Response("no", {status: 500})`, "raised", "HTTP 500"},
		{`{output: new Hidden()}`, "raised", "a Hidden has no JSON form"},
		{`{output: words}`, "raised", "a function has no JSON form"},
		{`(() => { const a = {}; a.a = a; return a; })()`, "raised", "holds itself"},
	} {
		expect(t, pool, c[0], c[1], c[2])
	}
}

func TestACommandMayWriteNaN(t *testing.T) {
	const source = "import json, sys\nfor line in sys.stdin: print(json.dumps({'id': json.loads(line)['id'], 'result': ['a', float('nan')]}), flush=True)"
	expect(t, open(t, subprocess.Spec{Command: []string{"python3", "-c", source}}, t.TempDir(), 1), "", "result", `["a",null]`)
}
