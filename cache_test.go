package assay_test

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestSecondEvaluationCallsAndSpendsNothing(t *testing.T) {
	w := newWorkbench(t, 20, answerAndJudge)
	first := w.evaluate(assay.Options{})
	second := w.evaluate(assay.Options{})
	w.wantCalls(20, 20)
	if first.Usage.Cost != 40*120 || second.Usage.Cost != 0 || second.Reused != 20 {
		t.Errorf("spent %d then %d, reusing %d; want 4800, 0 and 20", first.Usage.Cost, second.Usage.Cost, second.Reused)
	}
	if got := second.Criteria[0].Judged; got.Point != 0.9 || got != first.Criteria[0].Judged {
		t.Errorf("the cached rate is %+v, and the first was %+v", got, first.Criteria[0].Judged)
	}
}

func TestOnlyWhatChangedIsPaidFor(t *testing.T) {
	w := newWorkbench(t, 10, answerAndJudge)
	w.evaluate(assay.Options{})

	w.write("cases.jsonl", testenv.Lines(10, `{"input": "question %d?", "reference": "corrected"}`))
	w.evaluate(assay.Options{})
	w.wantCalls(10, 20)

	w.write("cases.jsonl", testenv.Lines(12, `{"input": "question %d?", "reference": "corrected", "tags": ["new"]}`))
	w.evaluate(assay.Options{})
	w.wantCalls(12, 22)

	w.configure(strings.Replace(twoModels, "Is it right?", "Is it true?", 1))
	if run := w.evaluate(assay.Options{}); run.Criteria[0].Version != 2 {
		t.Errorf("the edited criterion is version %d, want 2", run.Criteria[0].Version)
	}
	w.wantCalls(12, 34)

	w.evaluate(assay.Options{Fresh: true})
	w.wantCalls(24, 46)
}

func TestAnotherModelIsCalled(t *testing.T) {
	w := newWorkbench(t, 5, answerAndJudge)
	w.evaluate(assay.Options{})
	w.configure(strings.Replace(twoModels, "model: app, base", "model: newer, base", 1))
	w.evaluate(assay.Options{})
	if got := w.Calls("newer"); got != 5 {
		t.Errorf("the new model got %d calls, want 5", got)
	}
}

func TestRepeatsAreSeparateExecutions(t *testing.T) {
	var served atomic.Int64
	w := newWorkbench(t, 1, func(call testenv.ModelCall) (int, string) {
		if call.Model == "app" {
			return http.StatusOK, "variant " + strconv.FormatInt(served.Add(1), 10) + "!"
		}
		return answerAndJudge(call)
	})
	w.evaluate(assay.Options{Repeats: 3})
	w.evaluate(assay.Options{Repeats: 3})
	w.wantCalls(3, 3)
	if run := w.evaluate(assay.Options{Repeats: 4}); run.Traces != 4 || run.Cases != 1 {
		t.Errorf("%d traces of %d cases, want 4 of 1", run.Traces, run.Cases)
	}
	w.wantCalls(4, 4)
}

func TestEqualOutputsAreJudgedOnce(t *testing.T) {
	w := newWorkbench(t, 5, answerAndJudge)
	w.evaluate(assay.Options{Repeats: 8})
	w.wantCalls(40, 5)
}

func TestEqualArmsAndItemsShareExecutions(t *testing.T) {
	w := newWorkbench(t, 0, answerAndJudge)
	w.write("cases.jsonl", testenv.Lines(30, `{"input": "question %d?", "reference": "a"}`)+testenv.Lines(30, `{"input": "question %d?", "reference": "b"}`))
	w.configure(strings.Replace(twoModels, "arms:\n", "arms:\n  twin: {model: app, prompt: \"{{input}}\"}\n", 1))
	w.evaluate(assay.Options{})
	w.wantCalls(30, 60)
}

func TestALargerSampleHoldsASmallerOne(t *testing.T) {
	w := newWorkbench(t, 100, answerAndJudge)
	w.evaluate(assay.Options{Sample: 10})
	if run := w.evaluate(assay.Options{Sample: 25}); run.Cases != 25 || run.Reused != 10 {
		t.Errorf("%d cases with %d reused, want 25 with 10", run.Cases, run.Reused)
	}
	w.wantCalls(25, 25)
}

func TestASampleDoesNotDependOnTheFilesOrder(t *testing.T) {
	w := newWorkbench(t, 0, answerAndJudge)
	head, tail := testenv.Lines(30, `{"input": "a%d"}`), testenv.Lines(30, `{"input": "b%d"}`)
	for _, cases := range []string{head + tail, tail + head} {
		w.dir = t.TempDir()
		w.configure(twoModels)
		w.write("cases.jsonl", cases)
		w.evaluate(assay.Options{Sample: 7})
	}
	for call, times := range w.Answers() {
		if times != 2 {
			t.Errorf("only one of the two projects drew %q", call.Prompt)
		}
	}
}
