package assay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// age makes the store as the first release would have left it, after some statements.
func (w workbench) age(statements ...string) {
	s := testenv.Must(store.OpenSQLite(w.t.Context(), w.dir))
	defer s.Close()
	statements = append(statements, `DELETE FROM generations`, `DELETE FROM loaded_files`,
		`UPDATE gradings SET hash = randomblob(32)`, `INSERT INTO last_old_execution SELECT MAX(id) FROM executions`)
	for _, statement := range statements {
		testenv.Must(0, s.Write(func(tx *store.Tx) error { return tx.Exec(statement) }))
	}
}

func TestOldEmptyRepliesAreAskedAgain(t *testing.T) {
	w := newWorkbench(t, 5, answerAndJudge)
	w.evaluate(assay.Options{})
	w.age(`UPDATE verdicts SET body = '{"outcome":"UNKNOWN","reason":"the judge''s reply is empty"}' WHERE id = 1`,
		`UPDATE verdicts SET body = '{"outcome":"UNKNOWN","raw":"\n","reason":"the judge''s reply holds no verdict"}' WHERE id = 2`,
		`UPDATE verdicts SET body = '{"outcome":"UNKNOWN","raw":"hm","reason":"the judge''s reply holds no verdict"}' WHERE id = 3`)
	if run := w.evaluate(assay.Options{}); run.Criteria[0].Verdicts.Unknown != 1 || !run.Redone.IsZero() {
		t.Errorf("verdicts %+v, redone %+v", run.Criteria[0].Verdicts, run.Redone)
	}
	w.wantCalls(5, 7)
}

func TestOldOutagesAreRunAgain(t *testing.T) {
	w := newWorkbench(t, 4, answerAndJudge)
	var mended atomic.Bool
	calls := w.withService("{qa: {path: cases.jsonl}}", func(body string) bool {
		return !mended.Load() && (strings.Contains(body, "1?") || strings.Contains(body, "2?"))
	})
	w.evaluate(assay.Options{})
	w.age(`UPDATE trace_texts SET body = replace(body, 'KeyError', 'openai.RateLimitError: Error code: 429') WHERE CAST(body AS TEXT) LIKE '%1?%'`)
	mended.Store(true)
	for range 2 {
		if run := w.evaluate(assay.Options{}); run.ApplicationFailures != 1 || calls.Load() != 5 || !run.Redone.IsZero() {
			t.Errorf("%d failures after %d calls, with %+v redone; want 1 after 5", run.ApplicationFailures, calls.Load(), run.Redone)
		}
	}
}

func TestOldResultsAreNotReusedIfAModuleWasWrittenSince(t *testing.T) {
	testenv.Program(t, "python3")
	w := newWorkbench(t, 2, answerAndJudge)
	w.configure(fmt.Sprintf(functionProject, `python: "app.py:answer", sources: [app.py]`, containsGood, ""))
	testenv.WriteFiles(t, w.dir, map[string]string{"app.py": "import helper\ndef answer(q): return helper.TEXT", "helper.py": "TEXT = 'good'"})
	later := w.evaluate(assay.Options{}).Created.Add(time.Minute)
	w.age()
	w.write("helper.py", "TEXT = 'bad'")
	testenv.Must(0, os.Chtimes(filepath.Join(w.dir, "helper.py"), later, later))
	application := app.New(app.Options{Dir: w.dir})
	defer application.Close()
	if read := testenv.Must(application.Runs(t.Context(), app.RunsRequest{})); len(read.OutOfDate) != 1 {
		t.Errorf("out of date: %+v", read.OutOfDate)
	}
	if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 0 {
		t.Errorf("the rate is %v with %d reused", run.Criteria[0].Judged.Point, run.Reused)
	}
}

func TestOldResultsAreReusedUntilAModuleChanges(t *testing.T) {
	testenv.Program(t, "python3")
	w := newWorkbench(t, 2, answerAndJudge)
	w.configure(fmt.Sprintf(functionProject, `python: "app.py:answer", sources: [app.py]`, containsGood, ""))
	testenv.WriteFiles(t, w.dir, map[string]string{
		"app.py": "def answer(q):\n  import lib\n  return lib.TEXT", "lib/__init__.py": "from .deep import TEXT", "lib/deep.py": "TEXT = 'good'", "other.py": "",
	})
	w.evaluate(assay.Options{})
	w.age()
	for _, step := range []struct {
		edited string
		reused int
	}{{"notes.txt", 2}, {"other.py", 2}, {"lib/deep.py", 0}} {
		w.write(step.edited, "TEXT = 'bad'")
		if run := w.evaluate(assay.Options{}); run.Reused != step.reused {
			t.Errorf("after an edit to %s, %d were reused, want %d", step.edited, run.Reused, step.reused)
		}
	}
}
