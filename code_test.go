package assay_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// functionProject takes the arm's keys, the judge, and more lines.
const functionProject = "datasets: {qa: {path: cases.jsonl}}\narms: {v1: {%s}}\ncriteria: {ok: {judge: %s}}\nrun: {concurrency: 1}\n%s"

const containsGood = "{contains: good}"

func TestLoadedFilesCount(t *testing.T) {
	testenv.Long(t)
	const python, node = `python: "app.py:answer", sources: [app.py]`, `javascript: "app.cjs:answer", version: one`
	const module, echo = `javascript: "app.mjs:answer", sources: [app.mjs]`, "def answer(q): return 'good'\n"
	for name, test := range map[string]struct {
		program, arm, judge, more string
		files                     map[string]string
		// helper is the file to edit, and text its content around the word good or bad.
		helper, text string
	}{
		"python": {program: "python3", arm: python, helper: "helper.py", text: "TEXT = %q",
			files: map[string]string{"app.py": "import helper\ndef answer(q): return helper.TEXT"}},
		"python, lazily and in a package": {program: "python3", arm: python, helper: "lib/deep.py", text: "TEXT = %q",
			files: map[string]string{"app.py": "def answer(q):\n  from lib import TEXT\n  return TEXT", "lib/__init__.py": "from .deep import TEXT"}},
		"python, which then dies": {program: "python3", arm: python, helper: "helper.py", text: "import os\nif %q == 'bad': os._exit(3)",
			files: map[string]string{"app.py": "def answer(q):\n  import helper\n  return 'good'"}},
		"CommonJS, lazily": {program: "node", arm: node, helper: "helper.cjs", text: "exports.text = %q",
			files: map[string]string{"app.cjs": "exports.answer = () => require('./helper.cjs').text"}},
		"required JSON": {program: "node", arm: node, helper: "helper.json", text: "%q",
			files: map[string]string{"app.cjs": "const text = require('./helper.json'); exports.answer = () => text"}},
		"ES modules, lazily": {program: "node", arm: module, helper: "deep.mjs", text: "export const text = %q",
			files: map[string]string{"app.mjs": "export const answer = async () => (await import('./lib.mjs')).text", "lib.mjs": "export * from './deep.mjs'"}},
		"CommonJS from an ES module": {program: "node", arm: module, helper: "helper.cjs", text: "exports.text = %q",
			files: map[string]string{"app.mjs": "import helper from './helper.cjs'; export const answer = () => helper.text"}},
		"a prompt that python opens": {program: "python3", arm: python, helper: "prompts/a.txt", text: "%s",
			files: map[string]string{"app.py": "import pathlib\ntext = pathlib.Path('prompts/a.txt').read_text()\ndef answer(q): return text", "prompts/a.txt": ""}},
		"code that python runs by its path": {program: "python3", arm: python, helper: "helper.py", text: "TEXT = %q",
			files: map[string]string{"app.py": "import runpy\ndef answer(q): return runpy.run_path('helper.py')['TEXT']"}},
		"a prompt that node opens": {program: "node", arm: module, helper: "a.txt", text: "%s",
			files: map[string]string{"app.mjs": "import {readFile} from 'fs/promises'; export const answer = () => readFile(new URL('a.txt', import.meta.url), 'utf8')"}},
		"a stream that node opens": {program: "node", arm: node, helper: "a.txt", text: "%s",
			files: map[string]string{"app.cjs": "exports.answer = () => require('fs').createReadStream('a.txt')"}},
		"a module of a worker thread": {program: "node", arm: module, helper: "deep.mjs", text: "export const text = %q",
			files: map[string]string{
				"app.mjs":    "import {Worker} from 'worker_threads'; export const answer = () => new Promise(done => new Worker('./thread.mjs').on('message', done))",
				"thread.mjs": "import {parentPort} from 'worker_threads'; import {text} from './deep.mjs'; parentPort.postMessage(text)",
			}},
		"a judge within another": {program: "python3", arm: python, judge: `{all: [{contains: good}, {python: "grade.py:grade", version: one}]}`, helper: "helper.py", text: "TEXT = %q",
			files: map[string]string{"app.py": echo, "grade.py": "import helper\ndef grade(e): return e['output'] == helper.TEXT"}},
		"an environment's hook": {program: "python3", arm: python + ", environment: e", helper: "helper.py", text: "TEXT = %q",
			more: `environments: {e: {setup: {python: "hooks.py:setup"}, version: one}}`,
			files: map[string]string{
				"app.py":   "def answer(q, context): return open(context['workspace'] + '/word').read()",
				"hooks.py": "import helper\ndef setup(context): open(context['workspace'] + '/word', 'w').write(helper.TEXT)",
			}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Program(t, test.program)
			w := newWorkbench(t, 3, answerAndJudge)
			if test.judge == "" {
				test.judge = containsGood
			}
			w.configure(fmt.Sprintf(functionProject, test.arm, test.judge, test.more))
			testenv.WriteFiles(t, w.dir, test.files)
			for i, word := range []string{"good", "bad", "good", "bad"} {
				w.write(test.helper, fmt.Sprintf(test.text, word))
				w.write("unrelated.py", fmt.Sprint(i))
				run := w.evaluate(assay.Options{})
				if passed := run.Criteria[0].Judged.Point == 1; passed != (word == "good") {
					t.Fatalf("step %d, with %s: the rate is %v", i, word, run.Criteria[0].Judged.Point)
				}
				if i >= 2 && run.Usage.Calls > 0 {
					t.Errorf("step %d: going back made %d calls", i, run.Usage.Calls)
				}
			}
		})
	}
}

func TestAMetricsLoadedFilesCount(t *testing.T) {
	testenv.Program(t, "python3")
	w := newWorkbench(t, 2, answerAndJudge)
	w.configure(twoModels + `metrics: {score: {python: "score.py:score", version: one}}`)
	w.write("score.py", "import helper\ndef score(e): return helper.SCORE")
	for _, want := range []float64{1, 2} {
		w.write("helper.py", fmt.Sprint("SCORE = ", want))
		if run := w.evaluate(assay.Options{}); run.Metric("score").Mean.Point != want {
			t.Errorf("the score is %v, want %v", run.Metric("score").Mean.Point, want)
		}
	}
	w.wantCalls(2, 2)
}

func TestAModuleThatWasMissingCounts(t *testing.T) {
	for _, test := range []struct{ program, arm, file, code, helper, text string }{
		{"python3", "python", "app.py", "def answer(q):\n  import helper\n  return helper.TEXT", "helper.py", "TEXT = 'good'"},
		{"node", "javascript", "app.cjs", "exports.answer = () => require('./helper')", "helper.js", "module.exports = 'good'"},
		{"node", "javascript", "app.mjs", "export const answer = async () => (await import('./h.mjs')).default", "h.mjs", "export default 'good'"},
	} {
		t.Run(test.file, func(t *testing.T) {
			testenv.Program(t, test.program)
			w := newWorkbench(t, 2, answerAndJudge)
			w.configure(fmt.Sprintf(functionProject, fmt.Sprintf(`%s: "%s:answer", version: one`, test.arm, test.file), containsGood, ""))
			w.write(test.file, test.code)
			before := w.evaluate(assay.Options{})
			w.write(test.helper, test.text)
			if after := w.evaluate(assay.Options{}); before.ApplicationFailures != 2 || after.ApplicationFailures != 0 {
				t.Errorf("%d failures and then %d, want 2 and 0", before.ApplicationFailures, after.ApplicationFailures)
			}
		})
	}
}

// The judge's server makes each edit, once the first case has run.
func TestAnEditDuringARunPoisonsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		sources, code, edited string
		// named is what the error names, if that is not the edited file.
		named string
		// finishes is true if the process already holds the file.
		finishes bool
	}{
		"a prompt":                   {sources: "prompts", code: "def answer(q): return open('prompts/a.txt').read()", edited: "prompts/a.txt"},
		"a prompt that is no source": {sources: "app.py", code: "def answer(q): return open('prompts/a.txt').read()", edited: "prompts/a.txt"},
		"a file in a listed folder":  {sources: "app.py", code: "import glob\ndef answer(q): return open(max(glob.glob('prompts/*'))).read()", edited: "prompts/b.txt", named: "prompts/"},
		"a new file":                 {sources: "prompts", code: "import glob\ndef answer(q): return open(max(glob.glob('prompts/*'))).read()", edited: "prompts/b.txt"},
		"a source not yet imported":  {sources: "helper.py", code: "import sys\ndef answer(q, seen=[]):\n  seen.append(q)\n  return __import__('helper').TEXT if seen[1:] else 'good'", edited: "helper.py"},
		"a module loaded again":      {sources: "app.py", code: "import helper, importlib\ndef answer(q): return importlib.reload(helper).TEXT", edited: "helper.py"},
		"a module that is held":      {sources: "helper.py", code: "import helper\ndef answer(q): return helper.TEXT", edited: "helper.py", finishes: true},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Program(t, "python3")
			var w workbench
			var edit sync.Once
			w = newWorkbench(t, 4, func(call testenv.ModelCall) (int, string) {
				edit.Do(func() { w.write(test.edited, "TEXT = 'spoilt'") })
				return http.StatusOK, fmt.Sprintf("Verdict: %s", map[bool]string{true: "FAIL", false: "PASS"}[strings.Contains(call.Prompt, "spoilt")])
			})
			w.configure(strings.Replace(twoModels, `model: app, prompt: "{{input}}"`, `python: "app.py:answer", sources: [`+test.sources+"]", 1))
			files := map[string]string{"app.py": test.code, "helper.py": "TEXT = 'good'", "prompts/a.txt": "good"}
			testenv.WriteFiles(t, w.dir, files)
			report, err := w.try(t.Context(), assay.Options{Concurrency: 1})
			if (err == nil) != test.finishes || err != nil && !strings.Contains(report.Runs[0].ErrorMessages[0].Message, cmp.Or(test.named, test.edited)+" changed during the run") {
				t.Fatalf("got error %v, and the report %+v", err, report)
			}

			testenv.Must(0, os.Remove(filepath.Join(w.dir, test.edited)))
			testenv.WriteFiles(t, w.dir, files)
			if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 1 || run.Reused == 0 {
				t.Errorf("with the files as they were, the rate is %v with %d reused", run.Criteria[0].Judged.Point, run.Reused)
			}
		})
	}
}
