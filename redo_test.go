package assay_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// judgeSaying is answerAndJudge, but for the cases that reply gives a text for.
func judgeSaying(reply func(prompt string) (text string, given bool)) func(testenv.ModelCall) (int, string) {
	return func(call testenv.ModelCall) (int, string) {
		if text, given := reply(call.Prompt); given && call.Model == "grader" {
			return http.StatusOK, text
		}
		return answerAndJudge(call)
	}
}

// stored reads an earlier run again.
func (w workbench) stored(run assay.RunReport) assay.RunReport {
	project := testenv.Must(assay.Open(w.t.Context(), w.dir))
	defer project.Close()
	return testenv.Must(project.Report(w.t.Context(), run.ID)).Runs[0]
}

func TestAnEmptyReplyIsAnError(t *testing.T) {
	for _, empty := range []string{"", " \n"} {
		t.Run(fmt.Sprintf("%q", empty), func(t *testing.T) {
			var mended atomic.Bool
			w := newWorkbench(t, 4, judgeSaying(func(string) (string, bool) { return empty, !mended.Load() }))
			if run := w.refuses(assay.Options{}, "incomplete").Runs[0]; run.Errors != 4 || run.Criteria[0].Verdicts.Unknown != 0 {
				t.Errorf("%d errors and verdicts %+v, want 4 errors alone", run.Errors, run.Criteria[0].Verdicts)
			}
			mended.Store(true)
			if run := w.evaluate(assay.Options{}); run.Criteria[0].Verdicts.Unknown != 0 || !run.Redone.IsZero() {
				t.Errorf("verdicts %+v, redone %+v", run.Criteria[0].Verdicts, run.Redone)
			}
			w.wantCalls(4, 8)
		})
	}
}

func TestUnreadableVerdictsAreRedoneOnRequest(t *testing.T) {
	var mended atomic.Bool
	w := newWorkbench(t, 6, judgeSaying(func(prompt string) (string, bool) {
		switch {
		case strings.Contains(prompt, "1?."):
			return `{"reason": "cannot tell", "verdict": "UNKNOWN"}`, true
		case strings.Contains(prompt, "2?."):
			return "always garbled", true
		}
		return "garbled", strings.Contains(prompt, "3?.") && !mended.Load()
	}))
	w.configure(strings.Replace(twoModels, "judge: {model: grader}", "judge: {all: [{contains: answer}, {model: grader}]}", 1))
	first := w.evaluate(assay.Options{Repeats: 2})
	mended.Store(true)
	w.evaluate(assay.Options{Repeats: 2})
	w.wantCalls(12, 6)

	for _, options := range []assay.Options{{Repeats: 2, RedoUnknown: true}, {Repeats: 2}} {
		run := w.evaluate(options)
		w.wantCalls(12, 8)
		if run.Criteria[0].Verdicts.Unknown != 4 || run.Redone != (evidence.Redone{Verdicts: 4}) || !strings.Contains(run.Notes[0], "--redo unknown") {
			t.Errorf("with %+v: verdicts %+v, redone %+v, notes %q", options, run.Criteria[0].Verdicts, run.Redone, run.Notes)
		}
	}
	if kept := w.stored(first); kept.Criteria[0].Verdicts.Unknown != 6 || !kept.Redone.IsZero() {
		t.Errorf("the first run now has %+v, and %+v redone", kept.Criteria[0].Verdicts, kept.Redone)
	}
}

func TestFreshJudgingGoesOnAfterErrorsAndLeavesEarlierRuns(t *testing.T) {
	var phase atomic.Int64
	w := newWorkbench(t, 0, judgeSaying(func(prompt string) (string, bool) {
		if phase.Load() == 1 && strings.Contains(prompt, "b.") {
			return "", true
		}
		return `{"reason": "stricter", "verdict": "FAIL"}`, phase.Load() > 0
	}))
	w.write("cases.jsonl", `{"input": "x", "output": "answer a."}`+"\n"+`{"input": "y", "output": "answer b."}`)
	w.configure(strings.Replace(twoModels, `{model: app, prompt: "{{input}}"}`, "{recorded: {path: cases.jsonl}}", 1))
	first := w.evaluate(assay.Options{})
	phase.Store(1)
	w.refuses(assay.Options{Fresh: true}, "incomplete")
	phase.Store(2)
	for range 2 {
		if got := w.evaluate(assay.Options{}).Criteria[0].Judged.Point; got != 0 {
			t.Errorf("the rate after judging afresh is %v, want 0", got)
		}
	}
	w.wantCalls(0, 5)
	if got := w.stored(first).Criteria[0].Judged.Point; got != 1 {
		t.Errorf("the first run's rate is now %v, want 1", got)
	}
}

// withService points the arm at a versioned service that crashes when told to, and counts its calls.
func (w workbench) withService(datasets string, crashes func(body string) bool) *atomic.Int64 {
	calls := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if crashes(string(testenv.Must(io.ReadAll(r.Body)))) {
			http.Error(out, "KeyError", http.StatusInternalServerError)
			return
		}
		fmt.Fprint(out, `{"answer": "ok"}`)
	}))
	w.t.Cleanup(server.Close)
	w.configure(fmt.Sprintf("datasets: %s\narms: {v1: {version: one, http: {url: %q, answer_path: $.answer}}}\ncriteria: {ok: {judge: {contains: ok}}}", datasets, server.URL))
	return calls
}

func TestRedoneFailuresAreSaidByEveryRunThatReusesThem(t *testing.T) {
	w := newWorkbench(t, 6, answerAndJudge)
	var mended atomic.Bool
	calls := w.withService("{qa: {path: cases.jsonl}}", func(body string) bool {
		return strings.Contains(body, "1?") || strings.Contains(body, "2?") && !mended.Load()
	})
	first := w.evaluate(assay.Options{})
	mended.Store(true)
	for _, step := range []struct {
		options       assay.Options
		calls, failed int
		redone        evidence.Redone
	}{
		{assay.Options{}, 0, 2, evidence.Redone{}},
		{assay.Options{RedoFailed: true}, 2, 1, evidence.Redone{Executions: 2, Failures: 2}},
		{assay.Options{}, 0, 1, evidence.Redone{Executions: 2, Failures: 2}},
		{assay.Options{RedoFailed: true}, 1, 1, evidence.Redone{Executions: 2, Failures: 3}},
		{assay.Options{Fresh: true}, 6, 1, evidence.Redone{}},
	} {
		calls.Store(0)
		run := w.evaluate(step.options)
		if int(calls.Load()) != step.calls || run.ApplicationFailures != step.failed || run.Redone != step.redone {
			t.Fatalf("%d calls, %d failures and %+v redone; want %+v", calls.Load(), run.ApplicationFailures, run.Redone, step)
		}
	}
	if kept := w.stored(first); kept.ApplicationFailures != 2 || !kept.Redone.IsZero() {
		t.Errorf("the first run now has %d failures, and %+v redone", kept.ApplicationFailures, kept.Redone)
	}
}

func TestStoredCrashesDoNotHideABreakdown(t *testing.T) {
	w := newWorkbench(t, 6, answerAndJudge)
	w.withService("{qa: {path: cases.jsonl}}", func(string) bool { return true })
	w.evaluate(assay.Options{Sample: 3})
	w.refuses(assay.Options{}, "set-up is broken")
}

func TestABreakdownInOneDatasetKeepsTheOthers(t *testing.T) {
	w := newWorkbench(t, 10, answerAndJudge)
	w.write("edge.jsonl", testenv.Lines(6, `{"input": "edge %d"}`))
	calls := w.withService("{qa: {path: cases.jsonl}, edge: {path: edge.jsonl}}", func(body string) bool { return strings.Contains(body, "edge") })
	for _, want := range []int64{16, 6} {
		calls.Store(0)
		w.refuses(assay.Options{}, "set-up is broken")
		if calls.Load() != want {
			t.Errorf("%d calls, want %d", calls.Load(), want)
		}
	}
}
