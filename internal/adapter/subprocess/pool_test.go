package subprocess_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func open(tb testing.TB, spec subprocess.Spec, dir string, size int) *subprocess.Pool {
	tb.Helper()
	testenv.Program(tb, "python3")
	if spec.JavaScript != "" {
		testenv.Program(tb, "node")
	}
	pool, err := subprocess.NewPool(spec, subprocess.Function, dir, size)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = pool.Close() })
	return pool
}

// outcome puts a call's result in one line, to compare by its start and a part.
func outcome(value evidence.Value, err error) string {
	if died, ok := errors.AsType[*subprocess.Died](err); ok && died.TimedOut {
		return "timed out: " + err.Error()
	} else if ok {
		return "died: " + err.Error()
	}
	if fault, ok := errors.AsType[*evidence.ApparatusError](err); ok && fault.Fatal {
		return "fatal: " + err.Error()
	}
	if errors.As(err, new(*subprocess.Raised)) {
		return "raised: " + err.Error()
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return "result: " + value.String()
}

func expect(t *testing.T, pool *subprocess.Pool, input, kind, part string) {
	t.Helper()
	got := outcome(pool.Call(t.Context(), input, "second"))
	if !strings.HasPrefix(got, kind+": ") || !strings.Contains(got, part) {
		t.Errorf("%q gave %.600s\nwant %s with %q", input, got, kind, part)
	}
}

func TestFunctions(t *testing.T) {
	t.Setenv("CHILD_KEY", "sentinel-12345")
	for _, c := range []struct{ name, file, source, kind, part string }{
		{"one argument", "a.py", "def f(x, n=2): return x * n", "result", "hihi"},
		{"two arguments", "a.py", "async def f(x, y): return x + y", "result", "hisecond"},
		{"named context", "a.py", "def f(x, n=1, context=None): return context", "result", "second"},
		{"generator", "a.py", "async def f(x):\n yield x\n yield '!'", "result", "hi!"},
		{"dataclass", "a.py", "import dataclasses\n@dataclasses.dataclass\nclass R: a: str\ndef f(x): return R(x)", "result", `{"a":"hi"}`},
		{"model", "a.py", "class R:\n def model_dump(self, mode): return [mode]\ndef f(x): return R()", "result", `["json"]`},
		{"stray output", "a.py", "import os\nprint('up')\ndef f(x):\n os.write(1, b'{\"id\":1,\"result\":0}\\n'); os.system('sort && echo x'); return x", "result", "hi"},
		{"named like the standard library", "json.py", "def f(x): return x", "result", "hi"},
		{"named like a module imported late", "traceback.py", "def f(x): raise KeyError(x)", "raised", "KeyError: 'hi'"},
		{"decorated", "a.py", "import functools\ndef g(x, y): return x + y\n@functools.wraps(g)\ndef f(*args): return g(*args)", "result", "hisecond"},
		{"keyword-only context", "a.py", "def f(x, *, context): return context", "result", "second"},
		{"any arguments", "a.py", "def f(*args): return args", "result", `["hi"]`},
		{"secret", "a.py", "import os\ndef f(x): return os.environ['CHILD_KEY']", "result", "${CHILD_KEY}"},
		{"exception", "a.py", "import os\ndef f(x): raise KeyError(os.environ['CHILD_KEY'])", "raised", "KeyError: '${CHILD_KEY}'"},
		{"too large", "a.py", "def f(x): return 'x' * (33 << 20)", "raised", "32 MiB"},
		{"bad import", "a.py", "from absent_module import f", "fatal", "absent_module"},
		{"no such function", "a.py", "from math import *\ndef g(x): pass", "fatal", "Its functions are: g"},
		{"too many parameters", "a.py", "def f(x, y, z): pass", "fatal", "needs 3 arguments"},
		{"ESM", "a.mjs", "export async function f(x, y) { console.log('{'); return x + y }", "result", "hisecond"},
		{"CommonJS", "a.cjs", "const all = {f: (x, n = 2) => x.repeat(n)}; module.exports = all", "result", "hihi"},
		{"thrown", "a.mjs", "export function f(x) { throw new Error('no') }", "raised", "f (a.mjs:1"},
		{"exit", "a.mjs", "export function f(x) { process.exit(3) }", "died", "exit status 3"},
		{"syntax error", "a.mjs", "export function f(", "fatal", "SyntaxError"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir, spec := t.TempDir(), subprocess.Spec{JavaScript: c.file + ":f"}
			if strings.HasSuffix(c.file, ".py") {
				spec = subprocess.Spec{Python: c.file + ":f"}
			}
			testenv.WriteFile(t, dir, c.file, c.source)
			expect(t, open(t, spec, dir, 1), "hi", c.kind, c.part)
		})
	}
}

func TestCrashedAndHungChildrenAreReplaced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.py", "import os, time\ndef f(x):\n if x == 'crash': os._exit(3)\n if x == 'hang': print('stuck'); time.sleep(60)\n return x")
	pool := open(t, subprocess.Spec{Python: "a:f", Timeout: yamlfile.Duration(time.Second)}, dir, 1)
	expect(t, pool, "crash", "died", "exit status 3")
	expect(t, pool, "hang", "timed out", "stuck")
	expect(t, pool, "fine", "result", "fine")
}

func TestStaleBytecodeIsIgnored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.py", "import b\ndef f(x): return b.WORD")
	edit := func(source string) {
		testenv.WriteFile(t, dir, "b.py", source)
		if err := os.Chtimes(filepath.Join(dir, "b.py"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	edit("WORD = 'old'")
	if err := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "-m", "compileall", dir).Run(); err != nil {
		t.Fatal(err)
	}
	edit("WORD = 'new'")
	expect(t, open(t, subprocess.Spec{Python: "a.py:f"}, dir, 1), "", "result", "new")
}

func TestCommands(t *testing.T) {
	t.Parallel()
	const speaker = "import json, sys\nfor line in sys.stdin:\n r = json.loads(line); print('noise'); assert r['args'][0] != 'crash'\n print(json.dumps({'id': r['id'], 'result': r['args'][0]}))"
	const ordinary = "import sys\nprint(sys.stdin.read().upper())"
	command := func(source string, plain bool) *subprocess.Pool {
		return open(t, subprocess.Spec{Command: []string{"python3", "-c", source}, Plain: plain}, t.TempDir(), 1)
	}
	pool := command(speaker, false)
	expect(t, pool, "crash", "died", "AssertionError")
	for _, input := range []string{"one", "two", "three"} {
		expect(t, pool, input, "result", input)
	}
	expect(t, command(ordinary, false), "hi", "fatal", "plain: true")
	expect(t, command("import absent_module", false), "hi", "fatal", "absent_module")
	expect(t, command(ordinary, true), "hi", "result", "HI")
	expect(t, command("raise SystemExit('bad')", true), "hi", "died", "bad")
}

func TestEntryPoint(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "acme-1.dist-info"), 0o700); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "acme-1.dist-info/entry_points.txt", "[assay.adapters]\nacme = acme:f\n")
	testenv.WriteFile(t, dir, "acme.py", "def f(x, tone): return x + tone")
	options, _ := evidence.ParseValue([]byte(`{"tone":"!"}`))
	expect(t, open(t, subprocess.Spec{EntryPoint: "acme", Options: subprocess.Options{Value: options}}, dir, 1), "hi", "result", "hi!")
	expect(t, open(t, subprocess.Spec{EntryPoint: "acne"}, dir, 1), "hi", "fatal", "acme")
}

func TestSlowCallsReachFullConcurrency(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.py", "import glob, time\ndef f(x):\n open(x + '.here', 'w').close()\n while len(glob.glob('*.here')) < 6: time.sleep(0.01)\n return 'met'")
	pool := open(t, subprocess.Spec{Python: "a.py:f", Timeout: yamlfile.Duration(time.Minute)}, dir, 6)
	var callers sync.WaitGroup
	for name := range strings.FieldsSeq("a b c d e f") {
		callers.Go(func() { expect(t, pool, name, "result", "met") })
	}
	callers.Wait()
}

func TestIdentityFollowsTheCode(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bare, declared := subprocess.Spec{Python: "a:f"}, subprocess.Spec{Python: "a:f", Sources: []string{"**/*.py"}}
	identity := func(spec subprocess.Spec) evidence.ID {
		id, versioned := open(t, spec, dir, 1).Identity()
		if versioned != (spec.Sources != nil) {
			t.Errorf("versioned is %v for %v", versioned, spec)
		}
		return id
	}
	testenv.WriteFile(t, dir, "a.py", "f = 1")
	first, firstDeclared := identity(bare), identity(declared)
	testenv.WriteFile(t, dir, "b.py", "1")
	if identity(bare) != first || identity(declared) == firstDeclared {
		t.Error("another file must change the ID only through sources")
	}
	testenv.WriteFile(t, dir, "a.py", "f = 2")
	if identity(bare) == first {
		t.Error("the function's own file must change the ID")
	}
	if _, err := (subprocess.Spec{Sources: []string{"*.pyy"}}).Revision(dir); err == nil {
		t.Error("a glob that matches nothing was accepted")
	}
}

func TestProjectEnvironmentIsUsed(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.py", "import sys\ndef f(x): return sys.prefix")
	if err := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).Run(); err != nil {
		t.Fatal(err)
	}
	expect(t, open(t, subprocess.Spec{Python: "a.py:f"}, dir, 1), "", "result", filepath.Join(filepath.Base(dir), ".venv"))
}
