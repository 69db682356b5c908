package assay_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAListedFolderCounts(t *testing.T) {
	for program, app := range map[string]struct{ arm, file, code string }{
		"python3": {`python: "app.py:answer"`, "app.py", "import os\ndef answer(q): return min(os.listdir('words'))"},
		"node":    {`javascript: "app.cjs:answer"`, "app.cjs", "exports.answer = () => require('fs').readdirSync('words').sort()[0]"},
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			w := newWorkbench(t, 2, answerAndJudge)
			w.configure(fmt.Sprintf(functionProject, app.arm+", version: one", containsGood, ""))
			testenv.WriteFiles(t, w.dir, map[string]string{app.file: app.code, "words/good": ""})
			w.evaluate(assay.Options{})
			w.write("words/bad", "")
			if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 0 {
				t.Errorf("with a new file the rate is %v", run.Criteria[0].Judged.Point)
			}
			testenv.Check(t, os.Remove(filepath.Join(w.dir, "words/bad")))
			if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 1 || run.Reused != 2 {
				t.Errorf("without it the rate is %v, with %d reused", run.Criteria[0].Judged.Point, run.Reused)
			}
		})
	}
}

func TestAnApplicationsOwnFilesDoNotCount(t *testing.T) {
	const python = `import glob, itertools, os, subprocess
calls = itertools.count()
def answer(q):
    for name in ["cases.jsonl", "assay.yaml", ".env", ".cache/model", "theirs.txt", "tally", *glob.glob("notes/*")]:
        open(name).read()
    if next(calls) > 0:  # the first call only reads
        open("tally.new", "w").write(q)
        os.replace("tally.new", "tally")
        open(f"notes/{os.urandom(4).hex()}", "w").write(q)
    subprocess.run("echo $$ > made.txt", shell=True)
    return "good " + open("made.txt").read()
`
	const node = `const fs = require("fs");
let calls = 0;
exports.answer = async (q) => {
  for (const name of ["cases.jsonl", "assay.yaml", ".env", ".cache/model", "theirs.txt", "tally"]) fs.readFileSync(name);
  fs.readdirSync("notes");
  if (calls++ > 0) await Promise.all([fs.promises.appendFile("tally", q), fs.promises.writeFile("notes/" + Math.random(), q)]);
  return "good";
};`
	for program, arm := range map[string]string{"python3": `python: "app.py:answer"`, "node": `javascript: "app.cjs:answer"`} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			w := newWorkbench(t, 3, answerAndJudge)
			testenv.WriteFiles(t, w.dir, map[string]string{"app.py": python, "app.cjs": node, "notes/first": ""})
			for i, reused := range []int{0, 2} {
				text := fmt.Sprint("# ", i)
				w.configure(fmt.Sprintf(functionProject, arm+`, sources: [app.*, "!theirs.txt"]`, containsGood, text))
				w.write("cases.jsonl", easyAndHard(2+i, 0))
				testenv.WriteFiles(t, w.dir, map[string]string{".env": text, ".cache/model": text, "theirs.txt": text, "tally": text})
				if run := w.evaluate(assay.Options{}); run.Reused != reused || run.ApplicationFailures > 0 {
					t.Errorf("eval %d reused %d, and %d failed", i, run.Reused, run.ApplicationFailures)
				}
			}
		})
	}
}

func TestAnEditThatIsUndoneWithinACallPoisonsNothing(t *testing.T) {
	w := newWorkbench(t, 2, answerAndJudge)
	prompt, kept := filepath.Join(w.dir, "prompt.txt"), filepath.Join(w.dir, "kept.txt")
	var edit sync.Once
	service := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		text := testenv.Must(os.ReadFile(prompt))
		edit.Do(func() {
			testenv.Must(0, os.Rename(prompt, kept))
			w.write("prompt.txt", "bad")
			text = testenv.Must(os.ReadFile(prompt))
			w.write("prompt.txt", "good")
		})
		_, _ = reply.Write(text)
	}))
	defer service.Close()
	w.write("prompt.txt", "good")
	w.configure(fmt.Sprintf(functionProject, "http: {url: '"+service.URL+"'}, sources: [prompt.txt]", containsGood, ""))
	if _, err := w.try(t.Context(), assay.Options{}); err == nil {
		t.Error("the run with the edit is complete")
	}
	if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 1 {
		t.Errorf("the rate is %v", run.Criteria[0].Judged.Point)
	}
}

func TestResultsBelongToTheirInterpreter(t *testing.T) {
	python := testenv.Program(t, "python3")
	w := newWorkbench(t, 0, answerAndJudge)
	if output, err := exec.CommandContext(t.Context(), python, "-m", "venv", "--without-pip", filepath.Join(w.dir, "other")).CombinedOutput(); err != nil {
		t.Skipf("no virtual environment can be made: %s", output)
	}
	w.write("cases.jsonl", easyAndHard(2, 1))
	w.write("app.py", "def answer(question):\n    assert 'hard' not in question\n    return 'ok'\n")
	for _, step := range []struct {
		interpreter string
		reused      int
	}{
		{"python3", 0}, {python, 3}, {"other/bin/python", 0}, {"./other/bin/python3", 3}, {"python3", 3},
	} {
		w.configure("datasets: {qa: {path: cases.jsonl}}\narms: {a: {python: 'app.py:answer', version: '1', interpreter: '" + step.interpreter + "'}}")
		if run := w.evaluate(assay.Options{}); run.Reused != step.reused {
			t.Errorf("%+v: %d reused", step, run.Reused)
		}
	}
}
