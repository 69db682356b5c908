package subprocess_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAMistypedFunctionIsSeenWithoutRunningItsFile(t *testing.T) {
	for _, c := range []struct{ file, source, fault string }{
		{"a.py", "def answers(x): pass", `did you mean "answers"`},
		{"a.py", "'''An answer.\n\nanswer'''\n# answer\ndef reply(x):\r\n\r\n    answer = 'x'\r\n    return answer\r\n", "reply"},
		{"a.py", "class Bot:\n    def answer(self): pass\n", `no function "answer"`},
		{"a.py", "async def answer(x): pass", ""},
		{"a.py", "def f():\n    return '''\ntext\n'''\n\nanswer = f", ""},
		{"a.py", "def f(\n    x,\n):\n    pass\nif f:\n    def answer(x): pass", ""},
		{"a.py", "s = 'it\\'s'; answer = str; t = '#'", ""},
		{"a.py", "from b import (\n    other,\n    answer,\n)", ""},
		{"a.py", "from b import *", ""},
		{"a.py", "def __getattr__(name): return str", ""},
		{"a.py", "def start():\n    global answer\n    answer = str\nstart()", ""},
		{"a.mjs", "export async function answers(x) {}", `did you mean "answers"`},
		{"a.cjs", "module.exports = { reply: (x) => x }", `no function "answer"`},
		{"a.mjs", "export { reply as answer } from './b.mjs'", ""},
		{"a.mjs", "export * from './b.mjs'", ""},
		{"a.mjs", "import Bot from './b.mjs'; export default new Bot()", ""},
		{"a.cjs", "module.exports = require('./b')", ""},
		{"a.cjs", "module.exports = { ...require('./b') }", ""},
		{"a.cjs", "Object.assign(exports, require('./b'))", ""},
	} {
		dir, spec := t.TempDir(), subprocess.Spec{JavaScript: c.file + ":answer"}
		if c.file == "a.py" {
			spec = subprocess.Spec{Python: "a:answer"}
		}
		testenv.WriteFile(t, dir, c.file, c.source)
		_, err := subprocess.NewPool(spec, subprocess.Target, dir, 1)
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q: got %v, want %q", c.source, err, c.fault)
		}
	}
}
