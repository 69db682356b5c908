package subprocess_test

import (
	"strings"
	"testing"
)

// forking gives a function whose two calls meet, and so are in two processes. Each says
// which process imported it, which one it is in, and what it has drawn.
const forking = `
import glob, os, random, time
importer = os.readlink('/proc/self')
def f(x):
 open(x + '.here', 'w').close()
 while len(glob.glob('*.here')) < 2: time.sleep(0.01)
 return f'{importer} {os.getpgrp()} {random.random()}'
`

func TestImportsAreForkedOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, imports string
		forked        bool
	}{
		{"libraries", "import asyncio, logging, tempfile, uuid", true},
		{"thread", "import threading, time\nthreading.Thread(target=time.sleep, args=[600], daemon=True).start()", false},
		{"socket", "import socket\nends = socket.socketpair()", false},
		{"database", "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('select * from sqlite_master')", false},
		{"shared memory", "import mmap\nmemory = mmap.mmap(-1, 8)", false},
		{"written file", "open('scratch', 'w').close()", false},
		{"name", "import uuid\nsession = uuid.uuid4()", false},
		{"generator", "import random\nown = random.Random()", false},
		{"seed", "import random\nrandom.seed(1)", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			got := callAll(t, open(t, function(t, dir, c.imports+forking), dir, 2), "a", "b")
			a, b := strings.Fields(got[0]), strings.Fields(got[1])
			if len(a) != 4 || len(b) != 4 || (a[1] == b[1]) != c.forked || a[2] == b[2] || (a[3] == b[3]) != (c.name == "seed") {
				t.Errorf("importer, process group and draw are %q", got)
			}
		})
	}
}

func TestAForkFailsAsAProcessDoes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	spec := function(t, dir, `import os, time
def f(x):
 print('last words')
 if x == 'exit': os._exit(3)
 if x == 'kill': os.kill(os.getpid(), 9)
 if x == 'template': os.kill(os.getppid(), 9); time.sleep(60)
 return x`)
	forked, fresh := open(t, spec, dir, 2), open(t, spec, dir, 1)
	for _, input := range []string{"exit", "kill", "fine"} {
		if got, want := outcome(forked.Call(t.Context(), input)), outcome(fresh.Call(t.Context(), input)); got != want {
			t.Errorf("a fork gave %q, and a fresh process %q", got, want)
		}
	}
	expect(t, forked, "template", "error", "forked from")
	expect(t, forked, "fine", "result", "fine")
}

func TestLaterForksHaveWhatLibrariesImportedLate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pool := open(t, function(t, dir, `import os, sys
importer = os.readlink('/proc/self')
def f(x):
 if x == 'exit': os._exit(3)
 had = [name for name in ('encodings.cp037', 'colorsys') if name in sys.modules]
 x.encode('cp037')
 import colorsys
 return f'{importer != str(os.getpid())} {had}'`), dir, 2)
	expect(t, pool, "", "result", "True []")
	expect(t, pool, "exit", "died", "exit status 3")
	expect(t, pool, "", "result", "True ['encodings.cp037']")
}
