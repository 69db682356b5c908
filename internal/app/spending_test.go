package app_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/summary"
)

// billedProject has an arm and a judge whose replies are far from the length that a
// first forecast assumes. The prompts are long enough to be cached.
type billedProject struct {
	*rivals
	mock   *billing.Mock
	config string
}

var numberedQuestion = regexp.MustCompile(`(?m)^Question (\d+): `)

func newBilledProject(t *testing.T, rule billing.Rule, judge string) *billedProject {
	mock := billing.New(rule, func(call billing.Call) string {
		var answers []string
		for _, number := range numberedQuestion.FindAllStringSubmatch(call.Prompt, -1) {
			answers = append(answers, `{"question": `+number[1]+`, "reason": "Fine.", "verdict": "PASS"}`)
		}
		switch {
		case answers != nil:
			return strings.Join(answers, "\n")
		case strings.Contains(call.Prompt, "verdict"):
			return `{"reason": "Fine.", "verdict": "PASS"}`
		}
		return fmt.Sprint(len(call.Prompt), strings.Repeat(" answer", 400))
	})
	server := httptest.NewServer(mock.WithBatches())
	t.Cleanup(server.Close)
	var cases strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 16 {
		fmt.Fprintf(&cases, `{"id": "q%d", "input": "Question %[1]d%s", "tags": ["all"]}`+"\n", n, strings.Repeat(" text", 600+random.IntN(900)))
	}
	p := &billedProject{mock: mock, config: fmt.Sprintf(`datasets: {cases: {path: cases.jsonl}}
models: {m: %s}
arms:
  v1: {model: m, prompt: "Answer: {{input}}"}
judges: {grader: {%s}}
criteria:
  right: {question: "Is it right?", judge: grader}
  kind: {question: "Is it kind?", judge: grader}
  brief: {question: "Is it brief?", judge: grader}
`, rule.Record(server.URL), cmp.Or(judge, "model: m"))}
	p.rivals = &rivals{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{"assay.yaml": p.config, "cases.jsonl": cases.String()})}
	p.open()
	return p
}

func (p *billedProject) edit(from, to string) {
	p.config = strings.Replace(p.config, from, to, 1)
	testenv.WriteFile(p.t, p.dir, "assay.yaml", p.config)
	p.open()
}

// evaluate returns the report on a new run and what was billed for it, which must be what its items add up to.
func (p *billedProject) evaluate(request app.EvaluateRequest) (summary.RunReport, float64) {
	p.t.Helper()
	before := p.mock.Bill()
	run := testenv.Must(p.Evaluate(p.t.Context(), request)).Runs[0]
	bill := p.mock.Bill()
	bill.USD, bill.Calls = bill.USD-before.USD, bill.Calls-before.Calls
	var items float64
	for _, item := range run.Spending.Items {
		items += item.SpentUSD
	}
	if !bill.Matches(run.SpentUSD) || math.Abs(items-run.SpentUSD) > 1e-9 {
		p.t.Errorf("spent $%g in items of $%g, and the bill is $%g", run.SpentUSD, items, bill.USD)
	}
	return run, bill.USD
}

func wantDollars(t *testing.T, what string, want, got float64) {
	t.Helper()
	if math.Abs(want-got) > 1e-4 { // each call is rounded to a millionth
		t.Errorf("%s: got $%g, want $%g", what, got, want)
	}
}

func TestSavingsExplainTheBill(t *testing.T) {
	for _, rule := range []billing.Rule{billing.Prefix, billing.Anthropic, billing.OpenAI} {
		p := newBilledProject(t, rule, "")
		first, paid := p.evaluate(app.EvaluateRequest{Sample: 8})
		bill := p.mock.Bill()
		wantDollars(t, string(rule)+": the cache's saving", float64(bill.Input+4*bill.Output)/1e6-paid, first.Spending.Saved.CacheUSD)
		wantEqual(t, "items", 4, len(first.Spending.Items))
		wantEqual(t, "reuse at first", 0, first.Spending.Saved.ReuseUSD)

		whole, _ := p.evaluate(app.EvaluateRequest{})
		wantDollars(t, string(rule)+": reuse", paid, whole.Spending.Saved.ReuseUSD)
		wantEqual(t, "reported", whole.Spending, testenv.Must(p.Report(t.Context(), app.Selection{})).Runs[0].Spending)
		if part := testenv.Must(p.Report(t.Context(), app.Selection{Tags: []string{"all"}})); part.Runs[0].Spending != nil {
			t.Error("a report on part of a run divides the whole run's spending")
		}
	}
}

func TestCriteriaAskedTogetherShareABatchsPrice(t *testing.T) {
	run, paid := newBilledProject(t, billing.Anthropic, "model: m, together: true").evaluate(app.EvaluateRequest{Batch: true})
	wantDollars(t, "the batch's saving", paid, run.Spending.Saved.BatchUSD)
	wantEqual(t, "reuse", 0, run.Spending.Saved.ReuseUSD)
	for _, item := range run.Spending.Items[1:] {
		wantDollars(t, item.Name, (paid-run.Spending.Items[0].SpentUSD)/3, item.SpentUSD)
	}
}

func TestOneRunMakesAForecastGood(t *testing.T) {
	testenv.Long(t)
	for name, c := range map[string]struct {
		rule            billing.Rule
		judge, from, to string
		batch           bool
	}{
		"more cases":              {rule: billing.Prefix},
		"more cases at Anthropic": {rule: billing.Anthropic},
		"more cases at OpenAI":    {rule: billing.OpenAI},
		"together":                {rule: billing.Prefix, judge: "model: m, together: true"},
		"question first":          {rule: billing.Prefix, judge: "model: m, prompt_order: question_first"},
		"in a batch":              {rule: billing.Anthropic, batch: true},
		"a far longer prompt":     {rule: billing.Anthropic, from: "Answer:", to: strings.Repeat("Think. ", 2000)},
		"a reworded criterion":    {rule: billing.Anthropic, from: "Is it kind?", to: "Is it warm?"},
		"a judge that stops soon": {rule: billing.Anthropic, judge: "any: [{contains: answer}, {model: m}]"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newBilledProject(t, c.rule, c.judge)
			p.evaluate(app.EvaluateRequest{Sample: 4})
			p.edit(c.from, c.to)
			request := app.EvaluateRequest{Batch: c.batch}
			forecast := testenv.Must(p.ForecastEvaluation(t.Context(), request))
			_, paid := p.evaluate(request)
			t.Logf("off by %+.1f%%", 100*(forecast.CostUSD/paid-1))
			if math.Abs(forecast.CostUSD/paid-1) > 0.15 {
				t.Errorf("the forecast was $%g, and the bill $%g", forecast.CostUSD, paid)
			}
		})
	}
}

func TestAForecastNamesTheCheaperWay(t *testing.T) {
	p := newBilledProject(t, billing.Anthropic, "")
	p.evaluate(app.EvaluateRequest{Stage: app.RunOnly})
	for i := range 5 {
		p.edit("criteria:\n", fmt.Sprintf("criteria:\n  more%d: {question: \"Is it %[1]d?\", judge: grader}\n", i))
	}
	p.edit("grader: {model: m}", "grader: {model: m, params: {max_tokens: 20}}")
	// Eight criteria gain more from the cache than from a batch.
	direct := testenv.Must(p.ForecastEvaluation(t.Context(), app.EvaluateRequest{}))
	batched := testenv.Must(p.ForecastEvaluation(t.Context(), app.EvaluateRequest{Batch: true}))
	if !direct.Cheapest || batched.Cheaper == nil || batched.Cheaper.Batch || batched.Cheaper.CostUSD != direct.CostUSD {
		t.Errorf("directly %+v, and in a batch %+v", direct.Forecast, batched.Forecast)
	}
	p.edit("{model: m, params", "{model: m, together: true, params")
	if together := testenv.Must(p.ForecastEvaluation(t.Context(), app.EvaluateRequest{})); together.Cheaper == nil || !together.Cheaper.Batch {
		t.Errorf("together %+v", together.Forecast)
	}
}

func TestStoppingEarlySavesWhatTheRestCosts(t *testing.T) {
	r, ctx := writeRivals(t), t.Context()
	testenv.WriteFile(t, r.dir, "assay.yaml", strings.ReplaceAll(rivalsConfig, "provider: fake", "provider: fake, price: {input: 100, output: 0}"))
	request := app.SequentialRequest{Calls: app.Calls{Concurrency: 1}}
	request.Names = []string{"v1", "v2"}
	compared := testenv.Must(r.CompareSequentially(ctx, request))
	var reported, rest float64
	for _, arm := range []string{"v1", "v2"} {
		reported += testenv.Must(r.Report(ctx, app.Selection{Names: []string{arm}})).Runs[0].Spending.Saved.EarlyStopUSD
		whole := testenv.Must(r.Evaluate(ctx, app.EvaluateRequest{Arms: []string{arm}})).Runs[0]
		wantEqual(t, "saved by a whole run", 0, whole.Spending.Saved.EarlyStopUSD)
		rest += whole.SpentUSD
	}
	wantDollars(t, "in the reports", compared.SavedUSD, reported)
	if math.Abs(compared.SavedUSD/rest-1) > 0.15 {
		t.Errorf("it is said to have saved $%g, and the rest cost $%g", compared.SavedUSD, rest)
	}
}
