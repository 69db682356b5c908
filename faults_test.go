package assay_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestEveryCaseEndsJudgedOrListedAsAnError(t *testing.T) {
	var mu sync.Mutex
	random, failing := rand.New(rand.NewPCG(1, 2)), 0.3
	w := newWorkbench(t, 200, func(call testenv.ModelCall) (int, string) {
		mu.Lock()
		defer mu.Unlock()
		if random.Float64() < failing {
			return http.StatusServiceUnavailable, "busy"
		}
		return answerAndJudge(call)
	})
	w.configure(twoModels + "run: {retries: 1}")
	run := w.refuses(assay.Options{}, "incomplete").Runs[0]
	listed := 0
	for _, cause := range run.ErrorMessages {
		listed += cause.Count
	}
	if judged := run.Criteria[0].Judged.N; run.Errors == 0 || listed != run.Errors || judged+run.Errors != 200 {
		t.Fatalf("%d judged, %d errors of which %d are listed; want 200 in all", judged, run.Errors, listed)
	}

	mu.Lock()
	failing = 0
	mu.Unlock()
	if rate := w.evaluate(assay.Options{}).Criteria[0].Judged; rate.Point != 0.9 || rate.N != 200 {
		t.Errorf("the next run gave %+v, want 0.9 of 200", rate)
	}
	w.wantCalls(200, 200)
}

func TestAJudgesOutageIsNeverAPass(t *testing.T) {
	w := newWorkbench(t, 3, func(call testenv.ModelCall) (int, string) {
		if call.Model == "grader" {
			return http.StatusServiceUnavailable, "down"
		}
		return answerAndJudge(call)
	})
	w.configure(strings.Replace(twoModels, "judge: {model: grader}", "judge: {not: {model: grader}}", 1) + "run: {retries: 0}")
	report, err := w.try(t.Context(), assay.Options{})
	if run := report.Runs[0]; err == nil || run.Errors != 3 || run.Criteria[0].Judged.N != 0 {
		t.Errorf("error %v, with %d errors and %d verdicts; want an error, 3 and 0", err, run.Errors, run.Criteria[0].Judged.N)
	}
}

func TestASpentQuotaStopsTheRunAndTotalsSurviveTheResume(t *testing.T) {
	var credit atomic.Int64
	credit.Store(8)
	w := newWorkbench(t, 10, func(call testenv.ModelCall) (int, string) {
		if credit.Add(-1) < 0 {
			return http.StatusTooManyRequests, `{"error": {"type": "insufficient_quota", "message": "no credit"}}`
		}
		return answerAndJudge(call)
	})
	stopped := w.refuses(assay.Options{Concurrency: 1}, "no credit").Runs[0]
	if credit.Load() != -1 || stopped.Traces != 4 {
		t.Fatalf("%d calls were refused and %d cases ran, want 1 and 4", -credit.Load(), stopped.Traces)
	}
	credit.Store(100)
	resumed := w.evaluate(assay.Options{})
	if resumed.ID != stopped.ID || resumed.Usage.InputTokens != 20*100 {
		t.Errorf("run %s went on as %s with %d tokens, want the same run and 2000", stopped.ID, resumed.ID, resumed.Usage.InputTokens)
	}
	w.wantCalls(10, 10)
}

func TestSpendingStaysUnderTheCap(t *testing.T) {
	w := newWorkbench(t, 500, answerAndJudge)
	const limit, inFlight, perCall = 12_000, 8, 120
	run := w.refuses(assay.Options{MaxCostUSD: limit / 1e6, Concurrency: inFlight}, "cap").Runs[0]
	paid := (w.Calls("app") + w.Calls("grader")) * perCall
	if paid < limit/2 || paid > limit+inFlight*perCall || int(run.Usage.Cost) != paid {
		t.Errorf("paid %d microunits and reported %d, under a cap of %d", paid, run.Usage.Cost, limit)
	}
}

func TestASecondEvaluationOfTheSameArmFindsItLocked(t *testing.T) {
	started, release := make(chan struct{}), make(chan struct{})
	var once sync.Once
	w := newWorkbench(t, 5, func(call testenv.ModelCall) (int, string) {
		once.Do(func() { close(started) })
		<-release
		return answerAndJudge(call)
	})
	first := make(chan error)
	go func() {
		_, err := w.try(t.Context(), assay.Options{})
		first <- err
	}()
	<-started
	_, second := w.try(t.Context(), assay.Options{Sample: 2})
	close(release)
	if err := <-first; err != nil || second == nil || !strings.Contains(second.Error(), "locked") {
		t.Fatalf("the first ended with %v and the second with %v", err, second)
	}
	w.wantCalls(5, 5)
}

// goArm is twoModels with a Go function as its arm.
func goArm(t *testing.T, keys string, answer func(context.Context, string) (string, error)) string {
	assay.RegisterFunc(t.Name(), answer)
	return strings.Replace(twoModels, `{model: app, prompt: "{{input}}"}`, "{adapter: "+t.Name()+keys+"}", 1)
}

func TestUnversionedWorkIsRedoneAndResumesOnlyWhenAsked(t *testing.T) {
	w := newWorkbench(t, 10, answerAndJudge)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var calls atomic.Int64
	w.configure(goArm(t, "", func(_ context.Context, input string) (string, error) {
		if calls.Add(1) == 4 {
			interrupt()
		}
		return input + ".", nil
	}))
	if _, err := w.try(ctx, assay.Options{Concurrency: 1}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run ended with %v", err)
	}
	w.refuses(assay.Options{}, "--resume")
	if w.evaluate(assay.Options{Resume: true}); calls.Load() != 10 {
		t.Fatalf("%d calls after resuming, want 10", calls.Load())
	}
	// With nothing cut short, resuming must not serve what old code made.
	if w.evaluate(assay.Options{Resume: true}); calls.Load() != 20 {
		t.Fatalf("%d calls after another evaluation, want 20", calls.Load())
	}
	w.wantCalls(0, 10)
}

func TestCrashingOnHardCasesScoresLower(t *testing.T) {
	w := newWorkbench(t, 0, answerAndJudge)
	w.write("cases.jsonl", testenv.Lines(60, `{"input": "hard %d"}`)+testenv.Lines(40, `{"input": "easy %d"}`))
	w.configure(goArm(t, "", func(_ context.Context, input string) (string, error) {
		if strings.HasPrefix(input, "hard") {
			return "", errors.New("too hard")
		}
		return input, nil
	}))
	run := w.evaluate(assay.Options{Concurrency: 2})
	if rate := run.Criteria[0].Judged; rate.Point != 0.4 || run.ApplicationFailures != 60 {
		t.Errorf("rate %v with %d failures, want 0.4 with 60", rate.Point, run.ApplicationFailures)
	}
	w.wantCalls(0, 40)
}

func TestABrokenSetUpStopsEarlyAndIsNotScoredOrCached(t *testing.T) {
	w := newWorkbench(t, 500, answerAndJudge)
	var calls atomic.Int64
	var mended atomic.Bool
	w.configure(goArm(t, ", version: one", func(_ context.Context, input string) (string, error) {
		if calls.Add(1); !mended.Load() {
			return "", errors.New("model not loaded")
		}
		return input + ".", nil
	}))
	run := w.refuses(assay.Options{Concurrency: 4}, "model not loaded").Runs[0]
	if calls.Load() > 40 || run.Criteria[0].Judged.N != 0 {
		t.Fatalf("%d calls and %d verdicts, want few and none", calls.Load(), run.Criteria[0].Judged.N)
	}
	mended.Store(true)
	if run := w.evaluate(assay.Options{}); run.Criteria[0].Judged.Point != 0.9 || run.ApplicationFailures != 0 {
		t.Errorf("once mended, the rate is %v with %d failures", run.Criteria[0].Judged.Point, run.ApplicationFailures)
	}
}

func TestAMissingTemplateVariableIsRefusedBeforeAnyCall(t *testing.T) {
	w := newWorkbench(t, 0, answerAndJudge)
	w.write("cases.jsonl", testenv.Lines(5, `{"input": {"plan": "p%d"}}`)+`{"input": {"plam": "x"}}`)
	w.configure(strings.Replace(twoModels, "{{input}}", "{{input.plan}}", 1))
	w.refuses(assay.Options{}, "cases.jsonl, line 6")
	w.wantCalls(0, 0)
}
