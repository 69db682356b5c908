package subprocess_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// function writes a module whose function is f, and returns its spec.
func function(t *testing.T, dir, source string) subprocess.Spec {
	t.Helper()
	if strings.Contains(source, "export ") {
		testenv.WriteFile(t, dir, "a.mjs", source)
		return subprocess.Spec{JavaScript: "a.mjs:f", Timeout: yamlfile.Duration(time.Minute)}
	}
	testenv.WriteFile(t, dir, "a.py", source)
	return subprocess.Spec{Python: "a.py:f", Timeout: yamlfile.Duration(time.Minute)}
}

func openShared(t *testing.T, source string, size int) *subprocess.Pool {
	t.Helper()
	dir := t.TempDir()
	spec := function(t, dir, source)
	spec.Shared = true
	return open(t, spec, dir, size)
}

// callAll makes the calls at once, and returns their outcomes in order.
func callAll(t *testing.T, pool *subprocess.Pool, inputs ...string) []string {
	t.Helper()
	outcomes := make([]string, len(inputs))
	var callers sync.WaitGroup
	for i, input := range inputs {
		callers.Go(func() { outcomes[i] = outcome(pool.Call(t.Context(), input)) })
	}
	callers.Wait()
	return outcomes
}

// Each function answers only once three calls are in its process.
func TestSharedCallsMeetInOneProcess(t *testing.T) {
	t.Parallel()
	const meet = "import asyncio\nhere = []\nasync def meet(x):\n here.append(x)\n while len(here) < 3: await asyncio.sleep(0.01)\n if x == 'bad': raise KeyError(x)\n return x\n"
	for name, source := range map[string]string{
		"async":             meet + "f = meet",
		"async stream":      meet + "async def f(x):\n yield await meet(x)",
		"gives a coroutine": meet + "def f(x): return meet(x)",
		"plain":             "import threading\nall = threading.Barrier(3)\ndef f(x):\n all.wait()\n if x == 'bad': raise KeyError(x)\n return x",
		"JavaScript": `let here = 0; export async function f(x) { here++; while (here < 3) await new Promise((go) => setTimeout(go, 10));
			if (x === "bad") throw new Error("KeyError"); return x }`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := openShared(t, source, 3)
			got := callAll(t, pool, "a", "bad", "c")
			if got[0] != "result: a" || got[2] != "result: c" || !strings.HasPrefix(got[1], "raised: ") || !strings.Contains(got[1], "KeyError") {
				t.Errorf("got %q", got)
			}
			if events := pool.Census().Sharing; events != (subprocess.SharingEvents{}) {
				t.Errorf("the sharing was troubled: %+v", events)
			}
		})
	}
}

// In each function the input bad fails once good has begun, and good lasts until bad is called again.
func TestOnlyTheCallAtFaultFails(t *testing.T) {
	t.Parallel()
	const python = `import os, time
def wait(name):
 while not os.path.exists(name): time.sleep(0.01)
def f(x):
 if os.path.exists('bad') and x == 'bad': open('again', 'w').close()
 open(x, 'w').close()
 wait('good' if x == 'bad' else 'again')
 if x == 'bad': print('last words'); os._exit(3)
 return x`
	const javaScript = `import fs from "node:fs";
export async function f(x) {
  if (fs.existsSync("bad") && x === "bad") fs.writeFileSync("again", "");
  fs.writeFileSync(x, "");
  while (!fs.existsSync(x === "bad" ? "good" : "again")) await new Promise((go) => setTimeout(go, 10));
  if (x === "bad") { console.log("last words"); process.exit(3); }
  return x;
}`
	for _, source := range []string{python, javaScript} {
		pool := openShared(t, source, 2)
		got := callAll(t, pool, "good", "bad")
		if got[0] != "result: good" || got[1] != "died: the process ended without an answer (exit status 3)\nlast words" {
			t.Errorf("got %q", got)
		}
		if events := pool.Census().Sharing; events.Lost != 1 || events.Disturbed != 2 || events.Stopped != "" {
			t.Errorf("the events are %+v", events)
		}
	}
}

func TestAHangIsConfirmedAloneAndTargetsAreNotRunAgainUnasked(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	dir := t.TempDir()
	spec := function(t, dir, "async def f(x):\n while True: __import__('time').sleep(1)")
	spec.Shared, spec.Timeout = true, yamlfile.Duration(300*time.Millisecond)
	pool, err := subprocess.NewPool(spec, subprocess.Target, dir, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if _, err := pool.Call(t.Context(), ""); !errors.Is(err, subprocess.ErrDisturbed) {
		t.Errorf("shared, it gave %v", err)
	}
	if got := outcome(pool.Call(subprocess.Alone(t.Context()), "")); !strings.HasPrefix(got, "timed out: ") {
		t.Errorf("alone, it gave %s", got)
	}
}

func TestWhatBelongsToTheProcessEndsTheSharing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ source, reason string }{
		{"import os\ndef f(x):\n os.chdir('..'); return x", "working directory"},
		{"import os\ndef f(x):\n os.environ['CASE'] = x; return os.environ['CASE']", "variable CASE"},
		{"import os\ndef f(x):\n os.environ['MODE'] = 'on'; os.chdir('.'); return x", ""},
		{"import contextlib, io\ndef f(x):\n with contextlib.redirect_stdout(io.StringIO()) as out: print(x, end='')\n return out.getvalue()", "sys.stdout"},
		{"from random import seed\ndef f(x):\n seed(x); return x", "random.seed"},
		{"import sqlite3\ndb = sqlite3.connect(':memory:')\ndef f(x):\n try: return db.execute('select ?', [x]).fetchone()[0]\n except Exception: return 'sorry'", "SQLite"},
		{"import signal\ndef f(x):\n signal.signal(signal.SIGINT, print); return x", "signals"},
		{`export function f(x) { process.chdir(".."); return x }`, "working directory"},
		{`import { env } from "node:process"; export function f(x) { env.CASE = x; return process.env.CASE }`, "variable CASE"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			pool := openShared(t, c.source, 2)
			expect(t, pool, "one", "result", "one")
			expect(t, pool, "two", "result", "two")
			if stopped := pool.Census().Sharing.Stopped; !strings.Contains(stopped, c.reason) || c.reason == "" && stopped != "" {
				t.Errorf("the sharing stopped because it %q", stopped)
			}
		})
	}
}

func TestABlockedProcessGetsCompany(t *testing.T) {
	t.Parallel()
	pool := openShared(t, "import glob, time\nasync def f(x):\n open(x + '.here', 'w').close()\n while x != 'first' and len(glob.glob('*.here')) < 4: time.sleep(0.01)\n return 'met'", 3)
	expect(t, pool, "first", "result", "met")
	if got := fmt.Sprint(callAll(t, pool, "a", "b", "c")); got != "[result: met result: met result: met]" {
		t.Errorf("got %s", got)
	}
	if events := pool.Census().Sharing; events != (subprocess.SharingEvents{Grown: 3}) {
		t.Errorf("the events are %+v", events)
	}
}
