package assay_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// costlyTarget pays 10 microunits to open, 100 for a message and 40 to close.
type costlyTarget struct{}

type costlySession struct{ report func(evidence.Usage) }

func (costlyTarget) Open(ctx context.Context, _ evidence.Setup) (evidence.Session, error) {
	assay.ReportUsage(ctx, evidence.Usage{Cost: 10})
	return costlySession{func(usage evidence.Usage) { assay.ReportUsage(ctx, usage) }}, nil
}

func (costlySession) Send(ctx context.Context, _ evidence.Message) ([]evidence.Step, error) {
	assay.ReportUsage(ctx, evidence.Usage{Cost: 100})
	return []evidence.Step{{Kind: evidence.StepAssistant, Text: "ok"}}, nil
}

func (s costlySession) Close() error {
	s.report(evidence.Usage{Cost: 40})
	return nil
}

type costlyMetric struct{ length }

func (costlyMetric) Measure(ctx context.Context, _ evidence.View) (float64, bool, error) {
	assay.ReportModelUsage(ctx, "m", evidence.Usage{InputTokens: 100, OutputTokens: 25})
	return 1, true, nil
}

func init() {
	assay.RegisterTarget("costly", func(evidence.Value) (evidence.Target, error) { return costlyTarget{}, nil })
	assay.RegisterMetric("costly", func(evidence.Value) (evidence.Metric, error) { return costlyMetric{}, nil })
}

const payingCode = `
USAGE = {"model": "m", "prompt_tokens": 100, "completion_tokens": 25}
def answer(question): return {"output": "ok", "usage": USAGE}
def beside(question): return {"output": "ok", "model": "m", "usage": {"input_tokens": 100, "output_tokens": 25}}
def tokens(question): return {"output": "ok", "usage": {"input_tokens": 100}}
def grade(seen): return {"verdict": True, "usage": USAGE}
def size(seen): return {"value": 1, "usage": USAGE}
def user(seen): return {"done": True, "usage": USAGE}
def garbled(question): return {"output": "ok", "tool_calls": 7, "usage": USAGE}
`

// payingProject prices 100 tokens in and 25 out of the model m at 150 microunits.
const payingProject = `
datasets: {qa: {path: cases.jsonl}}
models: {m: {provider: openai, model: m, base_url: URL, price: {input: 1, output: 2}}}
`

func TestTheCapHoldsEveryAdapter(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"answer": "ok", "model": "m", "usage": {"prompt_tokens": 100, "completion_tokens": 25}}`)
	}))
	t.Cleanup(service.Close)
	const silent = "arms: {a: {adapter: silent}}\n"
	for name, config := range map[string]string{
		"a Go session":       "arms: {a: {adapter: costly}}",
		"a Go metric":        silent + "metrics: {x: {adapter: costly}}",
		"a service":          "arms: {a: {http: {url: '" + service.URL + "', answer_path: $.answer, usage_path: $.usage}}}",
		"a function":         "arms: {a: {python: 'app.py:answer'}}",
		"a model beside":     "arms: {a: {python: 'app.py:beside'}}",
		"an answer gone bad": "arms: {a: {python: 'app.py:garbled'}}",
		"a judge":            silent + "criteria: {x: {judge: {python: 'app.py:grade'}}}",
		"a metric":           silent + "metrics: {x: {python: 'app.py:size'}}",
		"a participant":      "arms: {a: {adapter: silent, environment: e}}\nenvironments: {e: {participant: {python: 'app.py:user'}}}",
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(config, "python") {
				testenv.Program(t, "python3")
			}
			w := newWorkbench(t, 50, answerAndJudge)
			w.write("app.py", payingCode)
			whole := payingProject + config
			if name == "a participant" {
				whole = strings.Replace(whole, "path:", "kind: agent, path:", 1)
				w.write("cases.jsonl", testenv.Lines(50, `{"input": "question %d?", "participant": {"goal": "leave"}}`))
			}
			w.configure(whole)
			options, least := assay.Options{MaxCostUSD: 0.001}, evidence.Microunits(900)
			if name == "a Go session" {
				options.Concurrency = 1 // nothing can be reserved for a Close
			}
			if name == "an answer gone bad" {
				least = 450
			}
			if cost := w.refuses(options, "stopped early").Runs[0].Usage.Cost; cost < least || cost > 900 {
				t.Errorf("spent %d microunits at 150 a case, under a cap of 1000", cost)
			}
		})
	}
}

func TestTheCapSaysWhatItDidNotCover(t *testing.T) {
	testenv.Program(t, "python3")
	w := newWorkbench(t, 3, answerAndJudge)
	w.write("app.py", payingCode)
	w.configure(payingProject + "arms: {a: {python: 'app.py:tokens'}}")
	notes := w.evaluate(assay.Options{MaxCostUSD: 1}).Notes
	if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, "did not cover calls of app.py:tokens") }) {
		t.Errorf("the notes are %q", notes)
	}
}

func TestTheCapProjectsFromStoredCalls(t *testing.T) {
	w := newWorkbench(t, 10, answerAndJudge)
	w.configure(payingProject + "arms: {a: {adapter: metered, version: '1'}}")
	w.evaluate(assay.Options{Sample: 2})
	if usage := w.refuses(assay.Options{MaxCostUSD: 0.0002}, "cap").Runs[0].Usage; usage.Cost != 0 {
		t.Errorf("spent %d microunits under a cap of 200, on calls known to cost 250", usage.Cost)
	}
}

func TestOptionsTakeNoValueThatTheirKeysRefuse(t *testing.T) {
	w := newWorkbench(t, 1, answerAndJudge)
	for _, c := range []struct {
		options assay.Options
		want    string
	}{
		{assay.Options{MaxCostUSD: math.NaN()}, "spending cap must be"},
		{assay.Options{MaxCostUSD: math.Inf(1)}, "spending cap must be"},
		{assay.Options{MaxCostUSD: -1}, "spending cap must be"},
		{assay.Options{MaxCostUSD: 1e-9}, "spending cap must be"},
		{assay.Options{Concurrency: 5000}, "concurrency must be"},
		{assay.Options{Repeats: 10_001}, "repeats must be"},
		{assay.Options{Sample: -1}, "negative"},
		{assay.Options{Split: "holdout"}, "holdout"},
	} {
		w.refuses(c.options, c.want)
	}
	w.wantCalls(0, 0)
}
