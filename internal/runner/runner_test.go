package runner_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/metric"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

const caseCount = 10

// Each answer of the server costs 120 microunits.
const judgedConfig = `
datasets: {qa: {path: cases.jsonl}}
models:
  app: {provider: openai, model: app, base_url: URL, price: {input: 1, output: 2}, params: {max_tokens: 10}}
  judge: {provider: openai, model: judge, base_url: URL, price: {input: 1, output: 2}}
arms: {v1: {model: app, prompt: "{{input}}"}}
criteria: {fine: {question: "Is it fine?", judge: {model: judge}}}
run: {concurrency: 1, retries: 0}
`

// fixture is a project whose application and judge are models on one server.
type fixture struct {
	t      *testing.T
	dir    string
	store  *store.Store
	server *testenv.ModelServer
	// intercept, if set, sees each call to the application, and returns its status.
	intercept atomic.Pointer[func(prompt string) int]
}

func newFixture(t *testing.T, config string) *fixture {
	f := &fixture{t: t, dir: t.TempDir()}
	f.server = testenv.NewModelServer(t, func(call testenv.ModelCall) (int, string) {
		if call.Model == "judge" {
			return http.StatusOK, `{"reason": "It is.", "verdict": "PASS"}`
		}
		if intercept := f.intercept.Load(); intercept != nil {
			return (*intercept)(call.Prompt), "answer to " + call.Prompt
		}
		return http.StatusOK, "answer to " + call.Prompt
	})
	testenv.WriteFile(t, f.dir, "assay.yaml", strings.ReplaceAll(config, "URL", f.server.URL))
	f.writeCases(caseCount)
	f.store = testenv.Must(store.OpenSQLite(t.Context(), f.dir))
	t.Cleanup(func() { f.store.Close() })
	return f
}

func (f *fixture) writeCases(n int) {
	testenv.WriteFile(f.t, f.dir, "cases.jsonl", testenv.Lines(n, `{"input": "question %d"}`))
}

func (f *fixture) runner(options runner.Options) (*runner.Runner, error) {
	return runner.New(testenv.Must(project.Load(f.dir)), f.store, options)
}

// try evaluates the one arm. The run is zero if none was made.
func (f *fixture) try(ctx context.Context, options runner.Options) (store.Run, error) {
	r := testenv.Must(f.runner(options))
	defer r.Close()
	runs, err := r.Run(ctx)
	if len(runs) == 0 {
		return store.Run{}, err
	}
	return runs[0], err
}

// complete evaluates the one arm, which must finish.
func (f *fixture) complete(options runner.Options) store.Run {
	f.t.Helper()
	run, err := f.try(f.t.Context(), options)
	if err != nil || run.State != store.RunComplete {
		f.t.Fatalf("the run is %q, with the error %v", run.State, err)
	}
	return run
}

func (f *fixture) forecast(options runner.Options) runner.Forecast {
	r := testenv.Must(f.runner(options))
	defer r.Close()
	return testenv.Must(r.Forecast(f.t.Context()))
}

// wantCalls checks how many calls have been answered so far.
func (f *fixture) wantCalls(app, judge int) {
	f.t.Helper()
	if gotApp, gotJudge := f.server.Calls("app"), f.server.Calls("judge"); gotApp != app || gotJudge != judge {
		f.t.Fatalf("the application answered %d calls and the judge %d, want %d and %d", gotApp, gotJudge, app, judge)
	}
}

func (f *fixture) table(run store.Run) *results.Table {
	return testenv.Must(sampling.NewStore(f.store, nil).Whole(f.t.Context(), run))
}

func TestAForecastCountsWhatIsLeftAndDoesNothing(t *testing.T) {
	f := newFixture(t, judgedConfig)
	if got := f.forecast(runner.Options{Repeats: 2}); got.Runs[0].Executions != 2*caseCount || got.CostUSD <= 0 {
		t.Errorf("before any run the forecast is %+v", got)
	}
	f.wantCalls(0, 0)
	if runs := testenv.Must(f.store.Runs(t.Context())); len(runs) > 0 {
		t.Errorf("a forecast stored %d runs", len(runs))
	}
	f.complete(runner.Options{Sample: 4})
	if got := f.forecast(runner.Options{}); got.Runs[0].Executions != caseCount-4 || got.Calls != 2*(caseCount-4) {
		t.Errorf("after a sample of 4 the forecast is %+v", got)
	}
}

func TestOnlyWhatIsNewIsPaidFor(t *testing.T) {
	f := newFixture(t, judgedConfig)
	f.complete(runner.Options{})
	f.wantCalls(10, 10)

	f.complete(runner.Options{})
	f.wantCalls(10, 10)

	f.writeCases(13)
	if grown := f.complete(runner.Options{}); grown.Reused != 10 || grown.Spent.Cost != 6*120 {
		t.Errorf("the grown run reused %d executions and spent %d", grown.Reused, grown.Spent.Cost)
	}
	f.wantCalls(13, 13)

	// A repeat gives an equal output, which is judged once.
	f.complete(runner.Options{Repeats: 2})
	f.wantCalls(26, 13)

	if fresh := f.complete(runner.Options{Fresh: true}); fresh.Reused != 0 {
		t.Errorf("a fresh run reused %d executions", fresh.Reused)
	}
	f.wantCalls(39, 26)
}

func TestEachStageCallsOnlyItsHalf(t *testing.T) {
	f := newFixture(t, judgedConfig)
	if _, err := f.try(t.Context(), runner.Options{Stage: runner.JudgeOnly}); notice.CodeOf(err) != notice.NotFound || notice.NextAfter(err).Code != notice.Run {
		t.Errorf("judging nothing gives %v", err)
	}
	ran := f.complete(runner.Options{Stage: runner.RunOnly})
	f.wantCalls(10, 0)
	judged := f.complete(runner.Options{Stage: runner.JudgeOnly, Stored: map[string][]store.Run{"v1": {ran}}})
	f.wantCalls(10, 10)
	if passes := f.table(judged).Answers()[evidence.Pass]; passes != caseCount {
		t.Errorf("%d passes, want %d", passes, caseCount)
	}
}

func TestACallThatNeverGotThroughIsPlannedAgain(t *testing.T) {
	f := newFixture(t, judgedConfig)
	f.intercept.Store(new(func(prompt string) int {
		if prompt == "question 3" {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	}))
	run, err := f.try(t.Context(), runner.Options{})
	if err != nil || run.State != store.RunIncomplete {
		t.Fatalf("the run is %q, with the error %v", run.State, err)
	}
	if answers := f.table(run).Answers(); answers[evidence.Pass] != 9 || answers[evidence.Fail] != 0 {
		t.Errorf("the answers are %v, and the error must be no failure", answers)
	}
	f.intercept.Store(nil)
	f.complete(runner.Options{})
	f.wantCalls(10, 10)
}

func TestARefusedKeyStopsTheRun(t *testing.T) {
	f := newFixture(t, judgedConfig)
	var tries atomic.Int64
	f.intercept.Store(new(func(string) int {
		tries.Add(1)
		return http.StatusUnauthorized
	}))
	run, err := f.try(t.Context(), runner.Options{})
	if _, stopped := errors.AsType[*runner.Stopped](err); !stopped || run.State != store.RunOpen || tries.Load() != 1 {
		t.Errorf("after %d tries the run is %q, with the error %v", tries.Load(), run.State, err)
	}
}

func TestTheCapStopsBeforeItIsPassed(t *testing.T) {
	f := newFixture(t, judgedConfig)
	const limit = 600
	run, err := f.try(t.Context(), runner.Options{Stage: runner.RunOnly, MaxCostUSD: evidence.Microunits(limit).USD()})
	stopped, early := errors.AsType[*runner.Stopped](err)
	if !early || stopped.NeedsResume || run.State != store.RunOpen {
		t.Fatalf("the run is %q, with the error %v", run.State, err)
	}
	if spent := run.Spent.Cost; spent == 0 || spent > limit || int(spent) != 120*f.server.Calls("app") {
		t.Errorf("%d calls spent %d, under a cap of %d", f.server.Calls("app"), spent, limit)
	}
	if rest := f.complete(runner.Options{Stage: runner.RunOnly}); rest.Name != run.Name {
		t.Errorf("run %s was made, and not %s continued", rest.Name, run.Name)
	}
	f.wantCalls(10, 0)
}

func TestAnInterruptionKeepsTheCallInFlight(t *testing.T) {
	f := newFixture(t, judgedConfig)
	ctx, interrupt := context.WithCancel(t.Context())
	var calls atomic.Int64
	f.intercept.Store(new(func(string) int {
		if calls.Add(1) == 4 {
			interrupt()
		}
		return http.StatusOK
	}))
	run, err := f.try(ctx, runner.Options{})
	if !errors.Is(err, context.Canceled) || run.State != store.RunOpen {
		t.Fatalf("the run is %q, with the error %v", run.State, err)
	}
	f.wantCalls(4, 3)
	if left := f.forecast(runner.Options{}).Runs[0].Executions; left != caseCount-4 {
		t.Errorf("%d executions are left, want %d", left, caseCount-4)
	}
	f.complete(runner.Options{})
	f.wantCalls(10, 10)
}

// onSend is what the unversioned target "echo" does beside answering.
var onSend atomic.Pointer[func()]

type echo struct{}

func (echo) Open(context.Context, evidence.Setup) (evidence.Session, error) { return echo{}, nil }
func (echo) Close() error                                                   { return nil }

func (echo) Send(context.Context, evidence.Message) ([]evidence.Step, error) {
	if do := onSend.Load(); do != nil {
		(*do)()
	}
	return []evidence.Step{{Kind: evidence.StepAssistant, Text: "ok"}}, nil
}

// debt is a metric whose values could be no probability. The first case has none.
type debt struct{}

func (debt) Needs() evidence.Fields { return evidence.Fields{Reads: evidence.FieldInput} }

func (debt) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	return -250, view.Input.String() != "question 1", nil
}

func init() {
	target.Register("echo", func(evidence.Value) (evidence.Target, error) { return echo{}, nil })
	metric.Register("debt", func(evidence.Value) (evidence.Metric, error) { return debt{}, nil })
}

const echoConfig = `
datasets: {qa: {path: cases.jsonl}}
arms: {v1: {adapter: echo}}
metrics: {debt: {adapter: debt}}
run: {concurrency: 1}
`

func TestUnversionedWorkGoesOnOnlyWhenAsked(t *testing.T) {
	f := newFixture(t, echoConfig)
	ctx, interrupt := context.WithCancel(t.Context())
	var sent atomic.Int64
	onSend.Store(new(func() {
		if sent.Add(1) == 4 {
			interrupt()
		}
	}))
	t.Cleanup(func() { onSend.Store(nil) })

	_, err := f.try(ctx, runner.Options{})
	if stopped, early := errors.AsType[*runner.Stopped](err); !early || !stopped.NeedsResume {
		t.Fatalf("got %v", err)
	}
	if _, err := f.try(t.Context(), runner.Options{}); notice.CodeOf(err) != notice.Ambiguous || sent.Load() != 4 {
		t.Fatalf("unasked, %d messages were sent, with the error %v", sent.Load(), err)
	}
	f.complete(runner.Options{Resume: true})
	if sent.Load() != caseCount {
		t.Errorf("%d messages were sent, want %d", sent.Load(), caseCount)
	}
}

func TestAMetricKeepsItsValueAndItsLackOfOne(t *testing.T) {
	f := newFixture(t, echoConfig)
	table := f.table(f.complete(runner.Options{}))
	var values []float64
	for row := range table.Rows {
		if value, ok := table.Metric("debt").Values.At(row); ok {
			values = append(values, value)
		}
	}
	if len(values) != caseCount-1 || values[0] != -250 {
		t.Errorf("the values are %v", values)
	}
}

func TestAnArmIsEvaluatedByOneRunnerAtATime(t *testing.T) {
	f := newFixture(t, judgedConfig)
	first := testenv.Must(f.runner(runner.Options{}))
	testenv.Must(first.Start(t.Context()))
	if _, err := f.try(t.Context(), runner.Options{}); notice.CodeOf(err) != notice.Locked {
		t.Errorf("got %v", err)
	}
	testenv.Check(t, first.Close())
	f.complete(runner.Options{})
}

func TestBadOptionsAreRefused(t *testing.T) {
	f := newFixture(t, judgedConfig)
	for _, options := range []runner.Options{
		{Resume: true, Fresh: true}, {Fresh: true, RedoFailed: true}, {Sample: -1}, {Repeats: -1}, {Concurrency: -1}, {MaxCostUSD: -1},
	} {
		if _, err := f.runner(options); notice.CodeOf(err) != notice.InvalidRequest {
			t.Errorf("%+v gives %v", options, err)
		}
	}
	if _, err := f.try(t.Context(), runner.Options{Arms: []string{"v9"}}); notice.CodeOf(err) != notice.NotFound {
		t.Errorf("an unknown arm gives %v", err)
	}
}
